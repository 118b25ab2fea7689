package op

import (
	"cmp"
	"math"
	"strconv"
)

// Paging is the input of a list that runs from the newest integer id down.
type Paging struct {
	Limit  int    `json:"limit,omitempty" min:"1" max:"1000" jsonschema:"Default: 50."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
}

// More says whether a list goes on, and how.
type More struct {
	Truncated  bool   `json:"truncated"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// Page fetches one page. It asks fetch for the items below an id, newest first, and for one more than it shows.
func Page[T any](p Paging, id func(T) int64, fetch func(below int64, limit int) ([]T, error)) ([]T, More, error) {
	below, limit := int64(math.MaxInt64), cmp.Or(p.Limit, 50)
	if p.Cursor != "" {
		var err error
		if below, err = strconv.ParseInt(p.Cursor, 10, 64); err != nil {
			return nil, More{}, Invalid("cursor must be the next_cursor of an earlier page").With("field", "cursor")
		}
	}
	items, err := fetch(below, limit+1)
	if err != nil || len(items) <= limit {
		return items, More{}, err
	}
	return items[:limit], More{true, strconv.FormatInt(id(items[limit-1]), 10)}, nil
}
