package record

import (
	"slices"
	"strings"
	"time"
)

// traits are the weaker signs of which record is which, in a form that is quick
// to compare: a chain's thousand branches each meet all the others.
type traits struct {
	name string
	// place has the value of each field that locates a record, and codes of each of the pool's Codes.
	place, codes []clue
	// page is the website, if that is a page within a site.
	page    string
	company int64
}

func (p *Pool) traits(v Values) traits {
	t := traits{name: unpunctuated(v.Text(Name)), page: innerPage(v.Text("website")), company: v.Link(CompanyID)}
	for _, f := range p.Object.Fields {
		if f.locates != 0 {
			t.place = append(t.place, f.locates.clue(v[f.Key]))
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

// farApart tells whether two namesakes differ by more than an update explains: in most
// of what locates them or, as one year's renewal and the next do, in when a closed deal closes.
func (o *Object) farApart(r *Record, row *Probe) bool {
	if o == Opportunity {
		const quarter = 92 * 24 * time.Hour
		closed, known := instant(r.Values.Text("close_date"))
		closes, given := instant(row.Values.Text("close_date"))
		return known && given && r.Values["status"] != Open && closes.Sub(closed).Abs() > quarter
	}
	agreeing, differing := compare(r.traits.place, row.traits.place)
	return differing > max(agreeing, 1)
}

// moved tells whether one change explains how two namesakes differ: a company's
// new street address, or new details of someone who is still with the same company.
func (o *Object) moved(r *Record, row *Probe) bool {
	if o != Company {
		return o == Contact && same(r.traits.company, row.traits.company)
	}
	for i, c := range r.traits.place {
		if c.locator != street && c.against(row.traits.place[i]) {
			return false
		}
	}
	agreeing, _ := compare(r.traits.place, row.traits.place)
	return agreeing > 0
}

// samePhone tells whether the two have a phone number in common.
func samePhone(r *Record, row *Probe) bool {
	return slices.ContainsFunc(r.traits.place, func(c clue) bool {
		return c.locator == phone && c.text != "" && slices.Contains(row.traits.place, c)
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
