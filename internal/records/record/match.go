package record

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
)

// Keys are what a record is recognised by, strongest first.
type Keys struct {
	// Source is the record's id in the System that it was imported from.
	System, Source string
	// Identity is its domain or email address, unless many share that.
	Identity string
	Stem     string
}

// Keys computes the keys of a record.
func (o *Object) Keys(v Values) Keys {
	k := Keys{System: v.Text(SourceSystem), Source: sourceKey(v.Text(SourceID)), Identity: v.Text(o.Identity), Stem: Stem(v.Text(Name))}
	if o == Company && sharedSite(k.Identity) {
		k.Identity = ""
	}
	if o.Timeline && k.Stem != "" { // thousands are named "Call"
		k.Stem += fmt.Sprintf(" %x", crc32.ChecksumIEEE([]byte(v.Text("kind")+v.Text("due_at")+v.Text("body"))))
	}
	return k
}

// sourceKey drops the checksum from a Salesforce id, which reports leave out
// and data exports add. The checksum spells the case of the first 15 characters.
func sourceKey(id string) string {
	const short, long, digits = 15, 18, "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"
	if len(id) != long {
		return id
	}
	var sums [long - short]int
	for i, c := range []byte(id[:short]) {
		if 'A' <= c && c <= 'Z' {
			sums[i/5] |= 1 << (i % 5)
		}
	}
	for i, sum := range sums {
		if id[short+i] != digits[sum] {
			return id
		}
	}
	return id[:short]
}

// A Record is a stored record, or with no ID one that may become one.
type Record struct {
	ID     int64
	Values Values
	Keys   Keys
	// MergedInto is the id of the record that this one has become a part of, or 0.
	MergedInto int64

	traits traits
}

func (r *Record) survivor() int64 { return cmp.Or(r.MergedInto, r.ID) }

// A Probe is a row looking for the record that it describes.
type Probe struct {
	Record
	// These say that other rows of the same file have that key too, so that it alone proves nothing.
	SharedSource, SharedIdentity, SharedName bool
	// Reference marks a mere mention, such as the company named in a contact's row.
	Reference bool
	IDs       Trust
}

// NewProbe describes the record that a patch would create.
func (o *Object) NewProbe(patch Values) Probe {
	values := o.Merge(nil, patch)
	if !patch.has("stage") && !patch.has("status") {
		delete(values, "status") // a new deal's default says nothing against a stored one
	}
	return Probe{Record: Record{Values: values, Keys: o.Keys(values)}}
}

// MaxNamesakes is how many records of one name can be told apart by no more than their places.
const MaxNamesakes = 10_000

// A Pool holds the records of one object that rows may match.
type Pool struct {
	Object                       *Object
	codes                        []string
	bySource, byIdentity, byStem map[string][]*Record
	// byTown parts the records of each stem by their cities, so that a chain's branches need not each meet all the others.
	byTown map[string][]*Record
}

// NewPool makes an empty pool. Codes are the keys of custom fields that tell namesakes apart, as a ticker does.
func NewPool(o *Object, codes ...string) *Pool {
	return &Pool{
		Object: o, codes: codes, bySource: map[string][]*Record{}, byIdentity: map[string][]*Record{}, byStem: map[string][]*Record{},
		byTown: map[string][]*Record{},
	}
}

// Add files a record under its keys. Add it again whenever it changes.
func (p *Pool) Add(r *Record) {
	r.traits = p.traits(r.Values)
	file := func(index map[string][]*Record, key string) {
		if key != "" && !slices.Contains(index[key], r) {
			index[key] = append(index[key], r)
		}
	}
	file(p.bySource, r.Keys.Source)
	file(p.byIdentity, r.Keys.Identity)
	file(p.byStem, r.Keys.Stem)
	file(p.byTown, r.Keys.Stem+Edge+r.traits.town)
}

// namesakes lists the records that have a row's stem. For a row whose file has that name more than once, any
// difference in place rules a record out, so it leaves out those of other cities.
func (p *Pool) namesakes(row *Probe) []*Record {
	stem := row.Keys.Stem
	if !row.SharedName || row.traits.town == "" {
		return p.byStem[stem]
	}
	sameTown := keep(p.byTown[stem+Edge+row.traits.town], func(r *Record) bool { return r.traits.town != "" })
	return append(sameTown, keep(p.byTown[stem+Edge], func(r *Record) bool { return r.traits.town == "" })...)
}

// Remove keeps later rows from matching a record.
func (p *Pool) Remove(r *Record) {
	unfile := func(index map[string][]*Record, key string) {
		index[key] = slices.DeleteFunc(index[key], func(other *Record) bool { return other == r })
	}
	unfile(p.bySource, r.Keys.Source)
	unfile(p.byIdentity, r.Keys.Identity)
	unfile(p.byStem, r.Keys.Stem)
	unfile(p.byTown, r.Keys.Stem+Edge+r.traits.town)
}

// Match returns the record that a row describes, and the field that shows it:
// the source's id, else the domain or email, else the name. It returns nil for
// a new record, and an error rather than choose among several.
func (p *Pool) Match(row Probe) (match *Record, by string, err error) {
	row.traits = p.traits(row.Values)
	found, by := p.sameSource(&row), SourceID
	if len(found) == 0 {
		found, by = p.sameIdentity(&row), p.Object.Identity
	}
	if len(found) == 0 {
		found, by = p.sameName(&row), Name
	}
	unkeyed := row.Keys.Source == "" && (row.Keys.Identity == "" || len(p.byIdentity[row.Keys.Identity]) >= MaxNamesakes)
	if n := len(p.byStem[row.Keys.Stem]); len(found) == 0 && n >= MaxNamesakes && unkeyed {
		return nil, "", fmt.Errorf("%d %s have the name %.60q already; give each an id", n, p.Object.Plural, row.Values.Text(Name))
	}
	// What a row leaves empty tells records apart too, unless the row only mentions one.
	whole := !row.Reference
	for _, prefer := range []func(*Record) bool{
		func(r *Record) bool { return row.Keys.Source != "" && r.Keys.System == row.Keys.System },
		func(r *Record) bool { return confirms(r, &row) },
		func(r *Record) bool { return r.traits.name == row.traits.name },
		func(r *Record) bool { return slices.Equal(r.traits.codes, row.traits.codes) },
		func(r *Record) bool { return !elsewhere(r, &row) },
		func(r *Record) bool { return whole && r.Keys.Identity == row.Keys.Identity },
		func(r *Record) bool { return (whole || row.Keys.Source != "") && r.Keys.Source == row.Keys.Source },
		func(r *Record) bool {
			return !whole && row.traits.company != 0 && r.traits.company == row.traits.company
		},
		func(r *Record) bool {
			return whole && r.traits.company == row.traits.company && slices.Equal(r.traits.place, row.traits.place)
		},
		func(r *Record) bool { return r.MergedInto != 0 }, // its survivor has taken its keys
	} {
		if len(found) < 2 {
			break
		}
		if preferred := keep(found, prefer); len(preferred) > 0 {
			found = preferred
		}
	}
	if len(found) == 0 {
		return nil, "", nil
	}
	another := func(r *Record) bool { return r != found[0] && (r.ID == 0 || r.survivor() != found[0].survivor()) }
	if !slices.ContainsFunc(found, another) {
		return found[0], by, nil
	}
	return nil, "", fmt.Errorf("%d %s have the %s %.60q, and nothing says which is meant", len(found), p.Object.Plural, by, row.Values.Text(by))
}

// Alike lists the records that may be the same as a row: those with its id, its domain or email, or nearly its name.
func (p *Pool) Alike(row Probe) []*Record {
	row.traits = p.traits(row.Values)
	alike := p.sameSource(&row)
	namesakes := keep(p.byStem[row.Keys.Stem], func(r *Record) bool { return !differ(r.traits.company, row.traits.company) })
	for _, r := range slices.Concat(p.byIdentity[row.Keys.Identity], namesakes) {
		if !slices.Contains(alike, r) {
			alike = append(alike, r)
		}
	}
	return slices.DeleteFunc(alike, func(r *Record) bool { return r.MergedInto != 0 })
}

// Only returns the one record that has a row's domain or email and nearly its name, or else its name but for the
// legal form, with nothing against it. It is nil if there is none, or if other rows of the file share that key.
func (p *Pool) Only(row Probe) *Record {
	row.traits = p.traits(row.Values)
	k := row.Keys
	found := keep(p.byIdentity[k.Identity], func(r *Record) bool { return !row.SharedIdentity && nearName(r, &row) })
	if len(found) == 0 {
		found = keep(p.byStem[k.Stem], func(r *Record) bool {
			return !row.SharedName && !differ(r.Keys.Identity, k.Identity) && !differ(r.traits.company, row.traits.company) && !elsewhere(r, &row)
		})
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// Neighbour returns a record that a reader might take for that of a row with no match, and the field that they share.
func (p *Pool) Neighbour(row Probe) (r *Record, by string) {
	k := row.Keys
	if i := slices.IndexFunc(p.byIdentity[k.Identity], func(r *Record) bool { return r.Keys.Identity == k.Identity }); i >= 0 {
		return p.byIdentity[k.Identity][i], p.Object.Identity
	}
	if i := slices.IndexFunc(p.bySource[k.Source], func(r *Record) bool { return sameID(r, &row) }); i >= 0 {
		return p.bySource[k.Source][i], SourceID
	}
	for _, r := range p.byStem[k.Stem] {
		if r.Keys.Stem == k.Stem && !row.SharedName && !differ(r.Keys.Identity, k.Identity) && !differ(r.traits.company, row.Values.Link(CompanyID)) {
			return r, Name
		}
	}
	return nil, ""
}

// Contradicts tells whether a row gives a record an unrelated name, and another domain, email, company or place too.
func (p *Pool) Contradicts(r *Record, row Probe) bool {
	row.traits = p.traits(row.Values)
	return row.Keys.Stem != "" && !nearName(r, &row) &&
		(differ(r.Keys.Identity, row.Keys.Identity) || differ(r.traits.company, row.traits.company) || p.Object != Opportunity && elsewhere(r, &row))
}

func (p *Pool) sameSource(row *Probe) []*Record {
	k := row.Keys
	proves := row.IDs == Certain || row.IDs == Likely && !row.SharedSource
	return keep(p.bySource[k.Source], func(r *Record) bool {
		switch {
		case r.Keys.Source != k.Source:
			return false
		case k.Stem+k.Identity == "", proves && sameID(r, row):
			return true
		}
		return confirms(r, row) && (row.IDs != Foreign || row.SharedSource || !p.Object.contradicts(r, row))
	})
}

func (p *Pool) sameIdentity(row *Probe) []*Record {
	k := row.Keys
	candidates := p.byIdentity[k.Identity]
	if row.SharedIdentity && row.SharedName && p.Object == Company {
		candidates = p.namesakes(row)
		if unnamed := Stem(k.Identity); unnamed != k.Stem {
			candidates = slices.Concat(candidates, p.byStem[unnamed])
		}
	}
	all := keep(candidates, func(r *Record) bool {
		return r.Keys.Identity == k.Identity && !otherID(r, row, row.SharedIdentity)
	})
	namesakes := keep(all, func(r *Record) bool {
		switch {
		case r.Keys.Stem != k.Stem:
			return false
		case p.Object == Company && !row.Reference && otherBranch(r, row) && !sameCode(r, row):
			return false
		case !row.SharedIdentity, !row.SharedName:
			return true
		case p.Object == Contact && r.traits.name == row.traits.name:
			return !otherCode(r, row)
		}
		return !otherCode(r, row) && !elsewhere(r, row) // one file lists a chain's branches
	})
	switch {
	case len(namesakes) > 0:
		return namesakes
	case k.Stem == "" || row.Reference:
		return all
	case len(all) == 1 && !row.SharedIdentity && p.renames(all[0], row):
		return all
	}
	return keep(all, func(r *Record) bool { return r.Values[Name] == k.Identity }) // never named
}

// renames tells whether a row with a record's domain or email and another name is about that
// record, and not about a sister company, another branch, or a colleague who shares a mailbox.
func (p *Pool) renames(r *Record, row *Probe) bool {
	shared, shorter := sharedWords(r, row)
	switch {
	case differ(r.traits.page, row.traits.page), differ(r.Keys.Source, row.Keys.Source) && r.Keys.System == row.Keys.System:
		return false
	case p.Object == Contact:
		return shared > 0 && !relatives(r, row) || shorter == 1 && !teamMailbox(row.Keys.Identity) // one word may be a nickname
	}
	otherTown := differ(r.traits.town, row.traits.town) && !samePhone(r, row)
	named := r.Values[Name] != r.Keys.Identity
	if (otherBranch(r, row) || otherTown && named) && !sameCode(r, row) {
		return false
	}
	sisters := shared > 0 && elsewhere(r, row) || otherCode(r, row)
	return nearName(r, row) || r.traits.page == row.traits.page && !sisters
}

func (p *Pool) sameName(row *Probe) []*Record {
	k := row.Keys
	return keep(p.namesakes(row), func(r *Record) bool {
		switch {
		case r.Keys.Stem != k.Stem, differ(r.traits.company, row.traits.company), otherID(r, row, row.SharedName || row.IDs != Foreign):
			return false
		case k.Identity != "" && slices.Contains(Split(r.Values.Text(p.Object.Aliases)), k.Identity):
			return true
		case k.Identity != "" && r.Keys.Identity != "", differ(r.traits.page, row.traits.page), otherCode(r, row):
			return false
		case row.SharedName && elsewhere(r, row), p.Object.contradicts(r, row) && !sameCode(r, row):
			return false
		}
		return row.Reference || r.traits.name == row.traits.name || sameCode(r, row)
	})
}

func keep(records []*Record, wanted func(*Record) bool) []*Record {
	var kept []*Record
	for _, r := range records {
		if wanted(r) {
			kept = append(kept, r)
		}
	}
	return kept
}
