package records

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"errand/internal/core/op"
)

// Paging asks for a page of a list.
type Paging struct {
	Limit  int    `json:"limit,omitempty" min:"1" max:"200" jsonschema:"Default: 20."`
	Cursor string `json:"cursor,omitempty"`
}

// position reads a cursor that is a number. It is 0 on the first page.
func (p Paging) position() (int64, error) {
	id, err := strconv.ParseInt(cmp.Or(p.Cursor, "0"), 10, 64)
	if err != nil || id < 0 {
		return 0, errCursor()
	}
	return id, nil
}

// Extent says how much of a list a reply holds.
type Extent struct {
	Total int64 `json:"total" jsonschema:"The exact number of matches."`
	op.More
}

// A cursor holds the sort keys of the last record on a page, so that the next
// page neither skips nor repeats a record when others come and go.
type cursor struct {
	// Search is a checksum of the search that the cursor continues.
	Search   uint32 `json:"s"`
	Reading  int    `json:"r,omitempty"`
	Position []any  `json:"p"`
}

func errCursor() error {
	return op.Invalid("cursor must be the next_cursor of an earlier reply, with the other arguments unchanged").With("field", "cursor")
}

// readCursor starts a search from text, or from the beginning if that is empty.
func readCursor(text, object string, of Criteria) (cursor, error) {
	search, err := json.Marshal(of)
	start := cursor{Search: crc32.ChecksumIEEE(append(search, object...))}
	if text == "" || err != nil {
		return start, err
	}
	var c cursor
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || json.Unmarshal(data, &c) != nil || c.Search != start.Search || c.Reading < 0 || len(c.Position) == 0 {
		return cursor{}, errCursor()
	}
	return c, nil
}

func (c cursor) String() string {
	data, _ := json.Marshal(c) // sort keys are text and finite numbers
	return base64.RawURLEncoding.EncodeToString(data)
}

// fits tells whether the position has a value of the right type for each key.
func (c cursor) fits(order []sortKey) bool {
	return c.Position == nil || slices.EqualFunc(c.Position, order, func(v any, key sortKey) bool {
		if text, ok := v.(string); ok {
			return key.text && !strings.ContainsRune(text, 0)
		}
		_, number := v.(float64)
		return number && !key.text
	})
}
