package judge

import (
	"slices"
	"strings"

	"errand/internal/base/place"
)

// A placeTest decides whether a row lies in a country or a state, by the parts of its address.
type placeTest struct {
	wanted []place.Place
	// knowsCodes is set if a place that is wanted is a state, or a country whose states' codes are known.
	knowsCodes bool
}

// newPlaceTest returns nil unless the name is of a country or a state.
func newPlaceTest(name string) *placeTest {
	wanted := place.Named(name)
	if len(wanted) == 0 {
		return nil
	}
	return &placeTest{wanted, slices.ContainsFunc(wanted, hasStates)}
}

// hasStates reports whether a place is a state, or a country whose states have codes in package place.
func hasStates(p place.Place) bool {
	const letters = 26
	for n := range letters * letters {
		code := string([]byte{byte('A' + n/letters), byte('A' + n%letters)})
		if slices.ContainsFunc(place.Named(code), func(state place.Place) bool { return state != p && state.In(p) }) {
			return true
		}
	}
	return strings.Contains(string(p), "-")
}

// listsPlaces reports whether a text names countries or states side by side, as "TX, NY, OH" does. An address ends with one or two.
func listsPlaces(text string) bool {
	const longestEnding = 2
	parts := strings.Split(text, ",")
	return strings.ContainsAny(text, ";|/") || len(slices.DeleteFunc(parts, func(part string) bool { return len(place.Named(strings.TrimSpace(part))) == 0 })) > longestEnding
}

// apply reports false if the row's address names no country or state, or one that may be either.
func (t *placeTest) apply(r *record) (o outcome, known bool) {
	for i := range r.fields {
		f := &r.fields[i]
		if r.list.location.closeness(f) == unrelated || f.link {
			continue
		}
		// Only the last part of an address says where it is: "Lebanon, OH" is not in Lebanon.
		last := strings.TrimRight(f.text[strings.LastIndex(f.text, ",")+1:], " -0123456789")
		named := place.Named(last)
		inside := func(p place.Place) bool { return slices.ContainsFunc(t.wanted, p.In) }
		surrounds := func(p place.Place) bool {
			return slices.ContainsFunc(t.wanted, func(w place.Place) bool { return w.In(p) })
		}
		switch {
		case len(named) == 0:
		case !slices.ContainsFunc(named, func(p place.Place) bool { return !inside(p) }):
			return decided(true, f.quote()), true
		case slices.ContainsFunc(named, inside):
			// "CA" is California or Canada. Whoever asks for the state is reading a list of its country.
			if o, known = leaning(true, unclearWords, f.quote()), true; strings.Contains(string(t.wanted[0]), "-") {
				return decided(true, f.quote()), true
			}
		case !known && !slices.ContainsFunc(named, surrounds) && strings.Contains(f.text, ",") && !listsPlaces(f.text):
			if o, known = decided(false, f.quote()), true; len(strings.TrimSpace(last)) == len("MI") && !t.knowsCodes {
				o = o.guess(unclearWords) // "Milano, MI" is not in Michigan
			}
		}
	}
	return o, known
}
