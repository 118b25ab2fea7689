package session

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/store"
	"errand/internal/research/judge"
	"errand/internal/research/query"
)

// A Ruling is a caller's verdict on one row. It holds for as long as the row keeps its title.
type Ruling struct {
	RowID, Title string
	Linked       bool // a row without a link is known by its title, since its id changes with its text
	Qualified    bool
	Criteria     string // the CriterionKeys of those that it settles, with spaces between
	By           string
}

// Refining is what a refined run has yet to rule.
type Refining struct {
	Rulings map[string]query.Verdict `json:"rulings,omitempty"` // by row id
	Rest    query.Verdict            `json:"rest,omitempty"`
	By      string                   `json:"by"`
}

// CriterionKeys gives a short key for each criterion, which stands for its test in whatever words that was asked.
func CriterionKeys(criteria []query.Criterion) []string {
	keys := make([]string, len(criteria))
	for i, c := range criteria {
		test, _ := json.Marshal(query.Criterion{Test: c.Test}) // it was stored the same way
		keys[i] = fmt.Sprintf("%08x", crc32.ChecksumIEEE(test))
	}
	return keys
}

// NewRuling rules on a row that has the verdict v under the criteria with these keys. To qualify a row is to say
// that it meets them all. To reject it is to say that it fails one of those that were open, or else one of words.
func NewRuling(s *StoredRow, v judge.Verdict, keys []string, verdict query.Verdict, by string) Ruling {
	keysWhere := func(holds func(judge.Check) bool) (picked []string) {
		for i, key := range keys {
			if holds(v.Checks[i]) {
				picked = append(picked, key)
			}
		}
		return picked
	}
	settled := keys
	if verdict == query.Rejected {
		settled = keysWhere(func(c judge.Check) bool { return c.Truth == filter.Unknown })
	}
	if len(settled) == 0 {
		settled = keysWhere(func(c judge.Check) bool { return !c.Stated })
	}
	return Ruling{s.RowID(), Storable(s.Title(), maxRuledTitle), s.Linked(), verdict == query.Qualified, strings.Join(settled, " "), by}
}

// maxRuledTitle is how many bytes of a title a ruling remembers.
const maxRuledTitle = 500

// TitleKey is a title as rulings compare it: a new case or punctuation makes no new title.
func TitleKey(title string) string { return PlainText(Storable(title, maxRuledTitle)) }

// Apply settles what the ruling can of a verdict under the criteria with these keys.
func (r Ruling) Apply(v *judge.Verdict, keys []string) {
	if !r.Qualified {
		if r.stillRejects(*v, keys) {
			v.Rule(false, r.By)
		}
		return
	}
	unruled := v.Checks
	v.Rule(true, r.By)
	for i := range unruled {
		if i >= len(keys) || !strings.Contains(r.Criteria, keys[i]) {
			v.Checks[i] = unruled[i]
		}
	}
	v.Settle()
}

// stillRejects is false once a criterion that the row may have failed is gone, or the page states a figure or a date for each.
func (r Ruling) stillRejects(v judge.Verdict, keys []string) bool {
	open := r.Criteria == ""
	for key := range strings.FieldsSeq(r.Criteria) {
		i := slices.Index(keys, key)
		if i < 0 {
			return false
		}
		open = open || !v.Checks[i].Stated
	}
	return open
}

const rulingColumns = `row_id, title, linked, qualified, criteria, ruled_by`

// Rulings gives those that hold for the run, by row id.
func (r *Run) Rulings(ctx context.Context, q store.Querier) (map[string]Ruling, error) {
	rulings := map[string]Ruling{}
	for ruling, err := range store.Each(ctx, q, func(r *Ruling) []any { return []any{&r.RowID, &r.Title, &r.Linked, &r.Qualified, &r.Criteria, &r.By} },
		`SELECT `+rulingColumns+` FROM rulings WHERE series = $1`, r.Series) {
		if err != nil {
			return nil, err
		}
		rulings[ruling.RowID] = ruling
	}
	return rulings, nil
}

// WriteRulings stores rulings in place of any earlier ones on the same rows.
func (r *Run) WriteRulings(ctx context.Context, tx *store.Tx, rulings []Ruling) error {
	return store.Insert(ctx, tx, "rulings (series, "+rulingColumns+")", rulings, func(x Ruling) []any {
		return []any{r.Series, x.RowID, x.Title, x.Linked, x.Qualified, x.Criteria, x.By}
	}, `ON CONFLICT (series, row_id) DO UPDATE SET title = excluded.title, linked = excluded.linked, qualified = excluded.qualified,
		criteria = excluded.criteria, ruled_by = excluded.ruled_by`)
}

// InheritRulings gives a run that starts a series its parent's rulings.
func (r *Run) InheritRulings(ctx context.Context, tx *store.Tx) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO rulings (series, `+rulingColumns+`)
		SELECT $1, `+rulingColumns+` FROM rulings WHERE series = (SELECT series FROM runs WHERE id = $2)`, r.Series, r.ParentNumber)
	return err
}
