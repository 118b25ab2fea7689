package record

import (
	"math/bits"
	"slices"
	"strings"
)

// traits are the weaker signs of which record is which, in a form that is quick
// to compare.
type traits struct {
	name string
	// place has the value of each field that locates a record, and codes of each of the pool's Codes.
	place, codes []clue
	// page is the website, if that is a page within a site.
	page    string
	town    string
	company int64
}

func (p *Pool) traits(v Values) traits {
	t := traits{name: unpunctuated(v.Text(Name)), page: innerPage(v.Text("website")), company: v.Link(CompanyID)}
	for _, f := range p.Object.Fields {
		if f.locates != 0 {
			t.place = append(t.place, f.locates.clue(v[f.Key]))
		}
		if f.locates == town {
			t.town = t.place[len(t.place)-1].text
		}
	}
	for _, key := range p.codes {
		t.codes = append(t.codes, exact.clue(v[key]))
	}
	return t
}

// elsewhere tells whether any field such as the city or the phone number sets the two apart.
func elsewhere(r *Record, row *Probe) bool {
	_, differing := compare(r.traits.place, row.traits.place)
	return differing > 0
}

// otherCode tells whether the two have different tickers, VAT numbers or the like.
func otherCode(r *Record, row *Probe) bool {
	_, differing := compare(r.traits.codes, row.traits.codes)
	return differing > 0
}

// sameCode tells whether the two have a ticker, a VAT number or the like in common.
func sameCode(r *Record, row *Probe) bool {
	agreeing, _ := compare(r.traits.codes, row.traits.codes)
	return agreeing > 0
}

// farApart tells whether most of what locates two namesakes differs.
func farApart(r *Record, row *Probe) bool {
	agreeing, differing := compare(r.traits.place, row.traits.place)
	return differing > max(agreeing, 1)
}

// otherBranch tells two branches from one company that has changed. A new street address, a new city
// or a new phone number is a change. A new place with a new phone number is another branch, as
// is another city with another address or state, unless the phone number is the same.
func otherBranch(r *Record, row *Probe) bool {
	var differing uint // a bit for each locator
	for i, c := range r.traits.place {
		if c.against(row.traits.place[i]) {
			differing |= 1 << c.locator
		}
	}
	return bits.OnesCount(differing) > 1 && !samePhone(r, row)
}

// otherPerson lets someone who is still with the same company have new details.
func otherPerson(r *Record, row *Probe) bool {
	return farApart(r, row) && !same(r.traits.company, row.traits.company)
}

// otherDeal tells one month's retainer from the next. An open deal may change in every way. A closed one
// does not reopen or close on another day, and only its own close date shows that a new amount is a correction.
func otherDeal(r *Record, row *Probe) bool {
	if r.Values["status"] == Open {
		return false
	}
	day := func(v Values) string {
		date, _, _ := strings.Cut(v.Text("close_date"), "T")
		return date
	}
	closed, closes := day(r.Values), day(row.Values)
	otherAmount := differ(r.Values[Amount], row.Values[Amount])
	otherStatus := differ(r.Values["status"], row.Values["status"])
	return differ(closed, closes) || otherStatus || otherAmount && !same(closed, closes)
}

// anyDifference is for records that are never updated by their name alone.
func anyDifference(r *Record, row *Probe) bool {
	return r.traits.company != row.traits.company || !slices.Equal(r.traits.place, row.traits.place)
}

// samePhone tells whether the two have a phone number in common.
func samePhone(r *Record, row *Probe) bool {
	return slices.ContainsFunc(r.traits.place, func(c clue) bool {
		return c.locator == phone && slices.ContainsFunc(row.traits.place, c.agrees)
	})
}

// Moves lists the fields that locate a record, and that a row gives other values.
func (o *Object) Moves(r *Record, row Probe) (names []string) {
	for _, f := range o.Fields {
		if f.locates != 0 && f.locates.clue(r.Values[f.Key]).against(f.locates.clue(row.Values[f.Key])) {
			names = append(names, f.Name)
		}
	}
	return names
}

// sharedWords counts the words that two names have in common, and those of the shorter.
func sharedWords(r *Record, row *Probe) (shared, shorter int) {
	a, b := strings.Fields(r.Keys.Stem), strings.Fields(row.Keys.Stem)
	if len(a) > len(b) {
		a, b = b, a
	}
	shorter = len(a)
	return len(slices.DeleteFunc(a, func(word string) bool { return !slices.Contains(b, word) })), shorter
}

// relatives tells whether two people share a surname, and have first names that are not one name spelt in two ways.
func relatives(r *Record, row *Probe) bool {
	a, b := strings.Fields(r.Keys.Stem), strings.Fields(row.Keys.Stem)
	return len(a) > 1 && len(b) > 1 && a[0][0] != b[0][0] && !slices.Contains(a, b[0]) && !slices.Contains(b, a[0])
}

// nearName tells whether one name is within the other, as Acme is in Acme Labs.
func nearName(r *Record, row *Probe) bool {
	shared, shorter := sharedWords(r, row)
	return shorter > 0 && shared == shorter
}

// differ is false if either value is unknown.
func differ[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && b != unknown && a != b
}

// same is false if either value is unknown.
func same[T comparable](a, b T) bool {
	var unknown T
	return a != unknown && a == b
}
