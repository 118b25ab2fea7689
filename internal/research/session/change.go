package session

import (
	"context"

	"errand/internal/core/store"
)

// ChangeKinds are in the order that changes are stored in.
var ChangeKinds = []string{"added", "changed", "removed"}

// A Change is one row's difference between two runs.
type Change struct {
	Kind      string            `json:"change" jsonschema:"added, changed or removed."`
	RowID     string            `json:"row_id"`
	Title     string            `json:"title"`
	URL       string            `json:"url,omitempty"`
	SourceURL string            `json:"source_url"`
	Qualified bool              `json:"qualified" jsonschema:"The row qualifies, or did."`
	Before    map[string]any    `json:"before,omitempty" jsonschema:"The values that changed, or all those of a removed row."`
	After     map[string]any    `json:"after,omitempty" jsonschema:"The values that changed, or all those of an added row."`
	RawBefore map[string]string `json:"raw_before,omitempty" jsonschema:"The page's wording, wherever that differs from the value."`
	RawAfter  map[string]string `json:"raw_after,omitempty"`
}

// A StoredChange has an id like a StoredRow's, in the order of ChangeKinds.
type StoredChange struct {
	ID   int64
	Data string // a Change in JSON
}

// WriteChanges replaces what an interrupted comparison left.
func WriteChanges(ctx context.Context, tx *store.Tx, changes []StoredChange) error {
	return store.Insert(ctx, tx, "changes (id, data)", changes, func(c StoredChange) []any { return []any{c.ID, c.Data} },
		"ON CONFLICT (id) DO UPDATE SET data = excluded.data")
}

// A Diff is what a refresh found changed. A new order is no change.
type Diff struct {
	Added     int      `json:"added"`
	Removed   int      `json:"removed"`
	Changed   int      `json:"changed"`
	Qualified int      `json:"qualified" jsonschema:"How many of these concern a row that qualifies, or did."`
	Unchecked int      `json:"unchecked,omitempty" jsonschema:"How many are unchecked rows that are new, or were rejected: they may qualify."`
	FirstRead int      `json:"first_read,omitempty" jsonschema:"Rows on pages that the earlier run never reached. They do not count as added."`
	Sample    []Change `json:"sample" jsonschema:"A few of each kind, shortened."`
	Note      string   `json:"note,omitempty"`
}

// Total counts the rows that differ. No diff has none.
func (d *Diff) Total() int {
	if d == nil {
		return 0
	}
	return d.Added + d.Changed + d.Removed
}
