package record

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/value"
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

	traits traits
}

// traits are the weaker signs of which record is which, in a form that is quick
// to compare: a chain's thousand branches each meet all the others.
type traits struct {
	name string
	// place has the folded value of each field that locates a record.
	place []string
	// page is the website, if that is a page within a site.
	page    string
	company int64
}

func (o *Object) traits(v Values) traits {
	t := traits{name: value.Fold(v.Text(Name)), company: v.Link(CompanyID)}
	for _, f := range o.Fields {
		if f.locates {
			text, _ := scalar(v[f.Key])
			t.place = append(t.place, value.Fold(text))
		}
	}
	if host, page := Host(v.Text("website")); page != "" {
		t.page = host + "/" + page
	}
	return t
}

// A Probe is a row looking for the record that it describes.
type Probe struct {
	Record
	// These say that other rows of the same file have that key too, so that it alone proves nothing.
	SharedSource, SharedIdentity, SharedName bool
	// Reference marks a mere mention, such as the company named in a contact's row.
	Reference bool
}

// NewProbe describes the record that a patch would create.
func (o *Object) NewProbe(patch Values) Probe {
	values := o.Merge(nil, patch)
	return Probe{Record: Record{Values: values, Keys: o.Keys(values)}}
}

// MaxNamesakes is how many records of one name can be told apart by no more than their places.
const MaxNamesakes = 10_000

// A Pool holds the records of one object that rows may match.
type Pool struct {
	Object                       *Object
	bySource, byIdentity, byStem map[string][]*Record
}

// NewPool makes an empty pool.
func NewPool(o *Object) *Pool {
	return &Pool{Object: o, bySource: map[string][]*Record{}, byIdentity: map[string][]*Record{}, byStem: map[string][]*Record{}}
}

// Add files a record under its keys. Add it again whenever it changes.
func (p *Pool) Add(r *Record) {
	r.traits = p.Object.traits(r.Values)
	file := func(index map[string][]*Record, key string) {
		if key != "" && !slices.Contains(index[key], r) {
			index[key] = append(index[key], r)
		}
	}
	file(p.bySource, r.Keys.Source)
	file(p.byIdentity, r.Keys.Identity)
	file(p.byStem, r.Keys.Stem)
}

// Match returns the record that a row describes, and the field that shows it:
// the source's id, else the domain or email, else the name. It returns nil for
// a new record, and an error rather than choose among several.
func (p *Pool) Match(row Probe) (match *Record, by string, err error) {
	row.traits = p.Object.traits(row.Values)
	found, by := p.sameSource(&row), SourceID
	if len(found) == 0 {
		found, by = p.sameIdentity(&row), p.Object.Identity
	}
	if len(found) == 0 {
		found, by = p.sameName(&row), Name
	}
	if n := len(p.byStem[row.Keys.Stem]); len(found) == 0 && n >= MaxNamesakes && row.Keys.Source+row.Keys.Identity == "" {
		return nil, "", fmt.Errorf("%d %s have the name %.60q already; give each an id", n, p.Object.Plural, row.Values.Text(Name))
	}
	// What a row leaves empty tells records apart too, unless the row only mentions one.
	whole := !row.Reference
	for _, prefer := range []func(*Record) bool{
		func(r *Record) bool { return row.Keys.Source != "" && r.Keys.System == row.Keys.System },
		func(r *Record) bool { return r.traits.name == row.traits.name },
		func(r *Record) bool { return !elsewhere(r, &row) },
		func(r *Record) bool { return whole && r.Keys.Identity == row.Keys.Identity },
		func(r *Record) bool { return (whole || row.Keys.Source != "") && r.Keys.Source == row.Keys.Source },
		func(r *Record) bool {
			return !whole && row.traits.company != 0 && r.traits.company == row.traits.company
		},
		func(r *Record) bool {
			return whole && r.traits.company == row.traits.company && slices.Equal(r.traits.place, row.traits.place)
		},
	} {
		if len(found) < 2 {
			break
		}
		if preferred := keep(found, prefer); len(preferred) > 0 {
			found = preferred
		}
	}
	switch len(found) {
	case 0:
		return nil, "", nil
	case 1:
		return found[0], by, nil
	}
	return nil, "", fmt.Errorf("%d %s have the %s %.60q, and nothing says which is meant", len(found), p.Object.Plural, by, row.Values.Text(by))
}

// Alike lists the records that may be the same as a row: those with its id, its domain or email, or nearly its name.
func (p *Pool) Alike(row Probe) []*Record {
	row.traits = p.Object.traits(row.Values)
	alike := p.sameSource(&row)
	namesakes := keep(p.byStem[row.Keys.Stem], func(r *Record) bool { return !differ(r.traits.company, row.traits.company) })
	for _, r := range slices.Concat(p.byIdentity[row.Keys.Identity], namesakes) {
		if !slices.Contains(alike, r) {
			alike = append(alike, r)
		}
	}
	return alike
}

// Sharing returns a record that has the row's domain or email, or nil.
func (p *Pool) Sharing(row Probe) *Record {
	for _, r := range p.byIdentity[row.Keys.Identity] {
		if r.Keys.Identity == row.Keys.Identity {
			return r
		}
	}
	return nil
}

// uniqueID is the length from which two systems are unlikely to have issued the same id.
const uniqueID = 9

func (p *Pool) sameSource(row *Probe) []*Record {
	k := row.Keys
	return keep(p.bySource[k.Source], func(r *Record) bool {
		agrees := k.Stem == r.Keys.Stem || k.Identity != "" && k.Identity == r.Keys.Identity || k.Stem+k.Identity == ""
		return r.Keys.Source == k.Source && (r.Keys.System == k.System || len(k.Source) >= uniqueID || agrees)
	})
}

func (p *Pool) sameIdentity(row *Probe) []*Record {
	k := row.Keys
	all := keep(p.byIdentity[k.Identity], func(r *Record) bool { return r.Keys.Identity == k.Identity && !otherSource(r, row) })
	namesakes := keep(all, func(r *Record) bool {
		return r.Keys.Stem == k.Stem && (r.traits.name == row.traits.name || !row.SharedIdentity || !elsewhere(r, row))
	})
	switch {
	case len(namesakes) > 0:
		return namesakes
	case k.Stem == "" || row.Reference:
		return all
	case len(all) == 1 && !row.SharedIdentity && !differ(all[0].traits.page, row.traits.page):
		return all // renamed
	}
	return keep(all, func(r *Record) bool { return r.Values[Name] == k.Identity }) // never named
}

func (p *Pool) sameName(row *Probe) []*Record {
	k := row.Keys
	return keep(p.byStem[k.Stem], func(r *Record) bool {
		switch {
		case r.Keys.Stem != k.Stem, otherSource(r, row), differ(r.traits.company, row.traits.company):
			return false
		case k.Identity != "" && slices.Contains(Split(r.Values.Text(p.Object.Aliases)), k.Identity):
			return true
		case k.Identity != "" && r.Keys.Identity != "", differ(r.traits.page, row.traits.page), row.SharedName && elsewhere(r, row):
			return false
		}
		return row.Reference || r.traits.name == row.traits.name
	})
}

// Moves lists the fields that locate a record, and that a row gives other values.
func (o *Object) Moves(r *Record, row Probe) (names []string) {
	for _, f := range o.Fields {
		if f.locates && differ(value.Fold(r.Values.Text(f.Key)), value.Fold(row.Values.Text(f.Key))) {
			names = append(names, f.Name)
		}
	}
	return names
}

// otherSource tells whether one system gave the two different ids.
func otherSource(r *Record, row *Probe) bool {
	a, b := &r.Keys, &row.Keys
	return a.Source != "" && b.Source != "" && a.Source != b.Source && a.System == b.System
}

// elsewhere tells whether a field such as the city or the phone number sets the two apart.
func elsewhere(r *Record, row *Probe) bool {
	for i, place := range row.traits.place {
		if differ(place, r.traits.place[i]) {
			return true
		}
	}
	return false
}

// differ is false if either value is unknown.
func differ[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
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

// Unrelated tells whether two records share neither an identity nor the start of a name.
func Unrelated(a, b Keys) bool {
	firstA, _, _ := strings.Cut(a.Stem, " ")
	firstB, _, _ := strings.Cut(b.Stem, " ")
	return (a.Identity == "" || a.Identity != b.Identity) && !strings.Contains(a.Stem, firstB) && !strings.Contains(b.Stem, firstA)
}
