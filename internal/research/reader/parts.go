package reader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const (
	// keepFor is how long a cursor works.
	keepFor = time.Hour
	// envelope is room in a reply for its cursor, its price and the names of its fields.
	envelope = 250
)

// split cuts a page into replies of at most size bytes of JSON. Only the first has the facts and the frames.
func split(id string, read Page, size int) (parts []Reply) {
	if jsonSize(read.Facts)+jsonSize(read.Frames) > size/3 {
		read.Facts, read.Frames = map[string]any{}, nil
		read.Note = strings.TrimSpace(read.Note + " The facts were left out, as they do not fit max_bytes.")
	}
	read.URL, _ = fit.Bytes(read.URL, size/5)
	read.Title, _ = fit.Text(read.Title, maxTitleChars)
	rest := read.Content
	for {
		read.Content = ""
		read.Content = cut(rest, size-envelope-jsonSize(read))
		rest = rest[len(read.Content):]
		if rest == "" {
			return append(parts, Reply{Page: read})
		}
		parts = append(parts, Reply{Page: read, Truncated: true, NextCursor: fmt.Sprint(id, ".", len(parts)+1)})
		read.Facts, read.Frames, read.Note = map[string]any{}, nil, ""
	}
}

// cut gives the start of text that takes at most size bytes as JSON, ending at a paragraph, line or word if one is near.
func cut(text string, size int) string {
	size = max(size, envelope)
	start, _ := fit.Bytes(text, size)
	for encoded := jsonSize(start); encoded > size; encoded = jsonSize(start) {
		start, _ = fit.Bytes(start, len(start)*size/encoded)
	}
	if len(start) == len(text) {
		return text
	}
	for _, boundary := range []string{"\n\n", "\n", " "} {
		if at := strings.LastIndex(start, boundary); at > len(start)*3/4 {
			return start[:at+len(boundary)]
		}
	}
	return start
}

func jsonSize(v any) int {
	data, _ := op.Marshal(v) // a value that cannot be encoded fails with its reply
	return len(data)
}

// storeParts keeps all but the first part, which is answered at once.
func storeParts(ctx context.Context, tx *store.Tx, id string, parts []Reply) error {
	for n := 1; n < len(parts); n++ {
		reply, err := op.Marshal(parts[n])
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `INSERT INTO page_parts (reading, part, reply) VALUES ($1, $2, $3)`, id, n, string(reply)); err != nil {
			return err
		}
	}
	return nil
}

// nextPart answers a cursor from what was stored, at no charge.
func (s *Service) nextPart(ctx context.Context, space op.Space, cursor string) (reply Reply, err error) {
	id, number, _ := strings.Cut(cursor, ".")
	part, err := strconv.ParseInt(number, 10, 32)
	if err != nil || !strings.HasPrefix(id, idPrefix) || strings.ContainsRune(id, 0) {
		return Reply{}, op.Invalid("cursor must be a next_cursor that read_page gave")
	}
	stored, err := store.Value[string](ctx, s.DB, `
		SELECT reply FROM page_parts JOIN page_readings ON id = reading WHERE id = $1 AND part = $2 AND space = $3 AND expires_at > $4`,
		id, part, space, store.Now())
	if errors.Is(err, store.ErrNoRows) {
		return Reply{}, op.NotFound("This cursor is unknown, or more than an hour old. Read the page again without it.")
	}
	if err != nil {
		return Reply{}, err
	}
	return reply, json.Unmarshal([]byte(stored), &reply)
}

// Purge forgets old readings, and frees the reserve of any that a crash cut short.
func (s *Service) Purge(ctx context.Context) error {
	type reading struct {
		id    string
		space op.Space
	}
	expired, err := store.All(ctx, s.DB, func(r *reading) []any { return []any{&r.id, &r.space} },
		`SELECT id, space FROM page_readings WHERE expires_at <= $1`, store.Now())
	for _, r := range expired {
		err = errors.Join(err, s.DB.Tx(ctx, func(tx *store.Tx) error {
			if err := s.Ledger.Release(ctx, tx, r.space, r.id); err != nil {
				return err
			}
			return forget(ctx, tx, r.id)
		}))
	}
	return err
}

func forget(ctx context.Context, tx *store.Tx, id string) error {
	_, err := tx.Exec(ctx, `DELETE FROM page_readings WHERE id = $1`, id)
	return err
}
