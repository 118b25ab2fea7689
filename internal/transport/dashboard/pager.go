package dashboard

import "strconv"

// A pager holds the addresses of the pages on either side, where there are any.
type pager struct{ Previous, Next string }

// maxTrail bounds an address. Going back further than this leads to the first page.
const maxTrail = 20

// Pager pages a list whose cursors only lead forward: the address keeps the trail of those before.
func (v *visit) Pager(nextCursor string) (p pager) {
	query := v.r.URL.Query()
	cursor, trail := query.Get("cursor"), query["trail"]
	if nextCursor != "" {
		query.Set("cursor", nextCursor)
		if cursor != "" {
			query["trail"] = append(trail[max(0, len(trail)-maxTrail):], cursor)
		}
		p.Next = v.here(query)
	}
	switch last := len(trail) - 1; {
	case cursor == "":
	case last < 0:
		p.Previous = v.With()
	default:
		query["cursor"], query["trail"] = trail[last:], trail[:last]
		p.Previous = v.here(query)
	}
	return p
}

// A window is the part of a whole list that one page shows.
type window[T any] struct {
	Items         []T
	Offset, Total int
	NextCursor    string
}

const windowSize = 50

func windowOf[T any](v *visit, all []T) window[T] {
	offset, _ := strconv.Atoi(v.Value("cursor")) // anything else is the start
	offset = min(max(offset, 0), len(all))
	end := min(offset+windowSize, len(all))
	w := window[T]{Items: all[offset:end], Offset: offset, Total: len(all)}
	if end < len(all) {
		w.NextCursor = strconv.Itoa(end)
	}
	return w
}
