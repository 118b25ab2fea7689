package records

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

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

// A keyColumn is an indexed column by which duplicates are found.
type keyColumn string

const (
	byIdentity keyColumn = "identity"
	byStem     keyColumn = "stem"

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
	name, after, _ := strings.Cut(cmp.Or(string(position), string(byIdentity)), " ")
	columns := []keyColumn{byIdentity, byStem}
	first := slices.Index(columns, keyColumn(name))
	if err != nil || first < 0 || !utf8.ValidString(after) || strings.ContainsRune(after, 0) {
		return out, errCursor()
	}
	err = s.snapshot(ctx, func(tx *store.Tx) error {
		pager := duplicatePager{tx: tx, caller: c, object: o, limit: cmp.Or(in.Limit, defaultLimit), page: Duplicates{Sets: []DuplicateSet{}}}
		for _, column := range columns[first:] {
			if err := pager.fill(ctx, column, after); err != nil || pager.page.Truncated {
				out = pager.page
				return err
			}
			after = ""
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

// fill adds the sets of the keys after one, until the page is full. The index alone rules out the keys that no two records share.
func (p *duplicatePager) fill(ctx context.Context, column keyColumn, after string) error {
	key := string(column)
	own := ownedBy + ` AND ` + current
	for {
		keys, err := store.All(ctx, p.tx, store.Itself[string], `SELECT `+key+` FROM records shared WHERE `+key+` > $3 GROUP BY `+key+`
			HAVING count(*) > 1 AND (SELECT count(*) FROM records WHERE `+key+` = shared.`+key+` AND `+own+`) > 1 ORDER BY `+key+` LIMIT $4`,
			p.caller.Space, p.object.Code, after, p.limit+1)
		if err != nil || len(keys) == 0 {
			return err
		}
		for _, after = range keys {
			rows, err := readRows(ctx, p.tx, p.object, own+` AND `+key+` = $3 ORDER BY +slot LIMIT $4`, p.caller.Space, p.object.Code, after, readDuplicates)
			if err != nil {
				return err
			}
			if err := p.add(ctx, column, rows); err != nil || p.page.Truncated {
				return err
			}
			p.page.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(key + " " + after))
		}
	}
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
