package records

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// DuplicatesInput asks for a page of likely duplicates.
type DuplicatesInput struct {
	Object string `json:"object" jsonschema:"company or contact."`
	Paging
}

// Duplicates are sets of records that may each be one. They have no total, which would take reading every record.
type Duplicates struct {
	Sets []DuplicateSet `json:"duplicates"`
	op.More
}

// A DuplicateSet is the records that share a domain, an email address or a name.
type DuplicateSet struct {
	Same    string   `json:"same" jsonschema:"The field that they share."`
	Records []Record `json:"records" jsonschema:"The oldest few."`
	Total   int      `json:"total"`
}

const (
	shownDuplicates = 10
	// readDuplicates bounds the records of one key that are compared.
	readDuplicates = 1000
)

func (s *Service) duplicates(ctx context.Context, c *op.Caller, in DuplicatesInput) (out Duplicates, err error) {
	objects, err := readable(c, in.Object)
	if err != nil {
		return out, err
	}
	o := objects[0]
	if in.Object == "" || o.Identity == "" {
		return out, errUnmergeable(o)
	}
	position, err := base64.RawURLEncoding.DecodeString(in.Cursor)
	name, id, _ := strings.Cut(cmp.Or(string(position), string(byIdentity)+" 0"), " ")
	start, badID := strconv.ParseInt(id, 10, 64)
	keys := []keyColumn{byIdentity, byStem}
	first := slices.Index(keys, keyColumn(name))
	if err != nil || badID != nil || first < 0 {
		return out, errCursor()
	}
	err = s.withColumns(ctx, c.Space, o, func(tx *store.Tx, cached *columnSet) error {
		all := criteria{schema: o.Schema()}
		if err := all.measure(ctx, tx, c.Space); err != nil {
			return err
		}
		if cached == nil && all.stored >= s.CacheFrom {
			return errWantsColumns
		}
		pager := duplicatePager{tx: tx, caller: c, object: o, limit: cmp.Or(in.Limit, defaultLimit), page: Duplicates{Sets: []DuplicateSet{}}}
		after := start
		for _, key := range keys[first:] {
			oldest, err := all.compile(tx, c.Space, nil).sharedKeys(ctx, cached, key)
			if err != nil {
				return err
			}
			oldest = slices.DeleteFunc(oldest, func(id int64) bool { return id <= after })
			if err := pager.fill(ctx, key, oldest); err != nil || pager.page.Truncated {
				out = pager.page
				return err
			}
			after = 0
		}
		out.Sets = pager.page.Sets
		return nil
	})
	return out, err
}

func errUnmergeable(o *record.Object) error {
	return op.Invalid("Only companies and contacts are merged, not %s", o.Plural)
}

type duplicatePager struct {
	tx     *store.Tx
	caller *op.Caller
	object *record.Object
	limit  int
	page   Duplicates
}

// fill adds the sets of some records' keys, until the page is full.
func (p *duplicatePager) fill(ctx context.Context, column keyColumn, ids []int64) error {
	where := fmt.Sprintf(`%s AND %s AND %s = (SELECT %[3]s FROM records WHERE slot IN ($3, $4) AND %[2]s) ORDER BY +slot LIMIT $5`, ownedBy, current, column)
	for _, id := range ids {
		rows, err := readRows(ctx, p.tx, p.object, where, p.caller.Space, p.object.Code, 2*id, 2*id+1, readDuplicates)
		if err != nil {
			return err
		}
		if len(rows) < 2 { // another key has the same digest
			continue
		}
		if err := p.add(ctx, column, rows); err != nil || p.page.Truncated {
			return err
		}
		p.page.NextCursor = base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %d", column, id))
	}
	return nil
}

// add puts the sets among the records of one key on the page, or marks it as truncated.
func (p *duplicatePager) add(ctx context.Context, column keyColumn, rows []*row) error {
	same, sets := p.object.Identity, [][]*row{rows}
	if column == byStem {
		same, sets = record.Name, namesakeSets(rows)
	}
	added := p.page.Sets
	for _, set := range sets {
		records, err := view{schema: p.object.Schema()}.show(ctx, p.tx, p.caller, set[:min(len(set), shownDuplicates)])
		if err != nil {
			return err
		}
		added = append(added, DuplicateSet{same, records[:fit.Count(records, pageBytes/2)], len(set)})
	}
	fitting := fit.Count(added, pageBytes)
	if len(sets) > 0 && len(p.page.Sets) > 0 && (len(added) > p.limit || fitting < len(added)) {
		p.page.Truncated = true
		return nil
	}
	p.page.Sets = added[:fitting]
	return nil
}

// namesakeSets parts the records of one name by their companies; one with no company may be any of
// the others. It leaves out a set that is listed already for its domain or email.
func namesakeSets(rows []*row) (sets [][]*row) {
	byCompany := map[int64][]*row{}
	for _, r := range rows {
		byCompany[r.Values.Link(record.CompanyID)] = append(byCompany[r.Values.Link(record.CompanyID)], r)
	}
	unlinked := byCompany[0]
	if len(byCompany) > 1 {
		byCompany[0] = nil
	} else {
		unlinked = nil
	}
	for _, company := range slices.Sorted(maps.Keys(byCompany)) {
		set := slices.Concat(byCompany[company], unlinked)
		unlisted := func(r *row) bool { return r.Keys.Identity == "" || r.Keys.Identity != set[0].Keys.Identity }
		if len(byCompany[company]) > 0 && len(set) > 1 && slices.ContainsFunc(set, unlisted) {
			slices.SortFunc(set, func(a, b *row) int { return cmp.Compare(a.ID, b.ID) })
			sets = append(sets, set)
		}
	}
	return sets
}
