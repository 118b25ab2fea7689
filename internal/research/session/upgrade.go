package session

import (
	"bytes"
	"compress/flate"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
)

// SealCredentials is the migration step that takes credentials out of stored addresses, and masks them
// wherever a run repeated them. It works on text, so that later changes to the types do not alter it.
func SealCredentials(ctx context.Context, tx *store.Tx, openBox func(context.Context, *store.Tx) (*secret.Box, error)) error {
	type oldRun struct {
		Run
		plan, progress string
	}
	type use struct {
		op.Space
		crawl.Credential
	}
	maskedInRecords := map[use]bool{} // every check of a monitor has the same ones
	for after := int64(0); ; {
		runs, err := store.All(ctx, tx, func(r *oldRun) []any { return []any{&r.Number, &r.ID, &r.Space, &r.plan, &r.progress} },
			`SELECT id, name, space, plan, progress FROM runs WHERE id > $1 ORDER BY id LIMIT $2`, after, ScanBatch)
		if err != nil {
			return err
		}
		if len(runs) == 0 {
			return maskRecipes(ctx, tx)
		}
		after = runs[len(runs)-1].Number
		for _, r := range runs {
			var credentials crawl.Credentials
			credentials.TakeFromText(gjson.Get(r.plan, "query").Str)
			for _, address := range slices.Concat(gjson.Get(r.progress, "aims.#.urls|@flatten").Array(), gjson.Get(r.progress, "sources.#.url").Array()) {
				credentials.Take(address.Str)
			}
			if len(credentials) == 0 {
				continue
			}
			box, err := openBox(ctx, tx)
			if err != nil {
				return err
			}
			if err := r.sealAndMask(ctx, tx, box, credentials); err != nil {
				return err
			}
			for _, c := range credentials {
				if maskedInRecords[use{r.Space, c}] {
					continue
				}
				maskedInRecords[use{r.Space, c}] = true
				if err := maskRecordSources(ctx, tx, r.Space, c); err != nil {
					return err
				}
			}
		}
	}
}

func (r *Run) sealAndMask(ctx context.Context, tx *store.Tx, box *secret.Box, credentials crawl.Credentials) error {
	if err := r.SetCredentials(box, credentials); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE runs SET credentials = $1 WHERE id = $2`, r.SealedCredentials, r.Number); err != nil {
		return err
	}
	for _, place := range []struct {
		table, column, where string
		args                 []any
	}{
		{"runs", "plan", "id = $1", []any{r.Number}},
		{"runs", "progress", "id = $1", []any{r.Number}},
		{"run_rows", "data", "run = $1", []any{r.Number}},
		{"changes", "data", "id >= $1 AND id < $2", []any{BaseID(r.Number), BaseID(r.Number + 1)}},
		{"pages", "url", "run = $1", []any{r.Number}},
		{"pages", "reply", "run = $1", []any{r.Number}},
		{"monitors", "title", "baseline = $1", []any{r.ID}},
		{"monitor_checks", "reason", "run = $1", []any{r.ID}},
		{"monitor_checks", "diff", "run = $1 AND diff IS NOT NULL", []any{r.ID}},
		{"webhook_deliveries", "body", "space = $1 AND body LIKE $2", []any{r.Space, "%" + r.ID + "%"}},
	} {
		if err := rewrite(ctx, tx, place.table, place.column, place.where, place.args, func(text string) (string, error) { return credentials.Hide(text), nil }); err != nil {
			return err
		}
	}
	return rewrite(ctx, tx, "pages", "body", "run = $1", []any{r.Number}, func(deflated []byte) ([]byte, error) {
		body, err := io.ReadAll(flate.NewReader(bytes.NewReader(deflated)))
		return deflate(credentials.HideBytes(body)), err
	})
}

// maskRecordSources masks a credential where proposed rows took their source's address along: on cards, and in the history of records.
func maskRecordSources(ctx context.Context, tx *store.Tx, space op.Space, c crawl.Credential) error {
	hide := func(text string) (string, error) { return crawl.Credentials{c}.Hide(text), nil }
	for _, place := range []struct{ table, column, where string }{
		{"approvals", "items", `items LIKE '%"source_url":%'`},
		{"approvals", "payload", `items LIKE '%"source_url":%'`}, // a function's card has none, and may need the same key
		{"record_history", "event", `event LIKE '%"source_url":%'`},
	} {
		where := fmt.Sprintf("space = $1 AND %s AND %s LIKE $2", place.where, place.column)
		if err := rewrite(ctx, tx, place.table, place.column, where, []any{space, "%" + c.Value + "%"}, hide); err != nil {
			return err
		}
	}
	return nil
}

// rewrite edits a column in the records that a condition picks, holding one at a time.
func rewrite[T string | []byte](ctx context.Context, tx *store.Tx, table, column, where string, args []any, edit func(T) (T, error)) error {
	ids, err := store.All(ctx, tx, store.Itself[int64], fmt.Sprintf(`SELECT id FROM %s WHERE %s`, table, where), args...)
	if err != nil {
		return err
	}
	for _, id := range ids {
		value, err := store.Value[T](ctx, tx, fmt.Sprintf(`SELECT %s FROM %s WHERE id = $1`, column, table), id)
		if err != nil {
			return err
		}
		if value, err = edit(value); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, fmt.Sprintf(`UPDATE %s SET %s = $1 WHERE id = $2`, table, column), value, id); err != nil {
			return err
		}
	}
	return nil
}

// maskRecipes keeps, of the recipes whose addresses differ only in a credential, a pinned one or else the newest.
func maskRecipes(ctx context.Context, tx *store.Tx) error {
	recipes, err := store.All(ctx, tx, func(r *StoredRecipe) []any { return []any{&r.ID, &r.URL} },
		`SELECT id, url FROM recipes ORDER BY pinned, updated_at`)
	if err != nil {
		return err
	}
	for _, r := range recipes {
		masked := new(crawl.Credentials).Take(r.URL)
		if masked == r.URL {
			continue
		}
		if _, err := tx.Exec(ctx, `
			DELETE FROM recipes WHERE url = $1 AND (space, topic, guidance) IN (SELECT space, topic, guidance FROM recipes WHERE id = $2)`, masked, r.ID); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE recipes SET url = $1 WHERE id = $2`, masked, r.ID); err != nil {
			return err
		}
	}
	return nil
}
