package intake

import (
	"regexp"
	"slices"
	"strings"

	"errand/internal/base/place"
)

// postalCode matches the US or Canadian one of "OH 45402".
var postalCode = regexp.MustCompile(`^(.*?)[\s,]+(\d{5}(?:-\d{4})?|[A-Z]\d[A-Z] ?\d[A-Z]\d)$`)

// regionNamed tells whether a name or a code may be a country's, and whether it may be a state's.
func regionNamed(text string) (country, state bool) {
	for _, p := range place.Named(text) {
		country, state = country || !p.IsState(), state || p.IsState()
	}
	return country, state
}

// endInCountries tells whether a column's places end in countries. DE and CA may be states, but FR is none.
func endInCountries(cells []string) bool {
	return slices.ContainsFunc(cells, func(text string) bool {
		parts := strings.Split(text, ",")
		country, state := regionNamed(parts[len(parts)-1])
		return len(parts) == 2 && country && !state
	})
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// mayBeStreet tells whether a text can stand before a city: it has a house number, or is empty.
func mayBeStreet(text string) bool { return text == "" || hasDigit(text) }

// isCityAndState tells "Toronto, ON" from "1 Main St, Washington".
func isCityAndState(text string) bool {
	at := strings.LastIndex(text, ",")
	_, state := regionNamed(text[at+1:])
	return state && at >= 0 && !hasDigit(text[:at])
}

// splitAddress parts "Berlin, Germany" or "1 Main St, Dayton, OH 45402" by field. It gives nil unless the text ends in a known state or country.
func splitAddress(text string, endsInCountry bool) map[string]string {
	found := map[string]string{}
	cutLast := func() (rest, last string) {
		if m := postalCode.FindStringSubmatch(text); m != nil && found["postal_code"] == "" {
			text, found["postal_code"] = m[1], m[2]
		}
		at := strings.LastIndex(text, ",")
		return text[:max(at, 0)], strings.TrimSpace(text[at+1:])
	}
	rest, last := cutLast()
	readsAsCountry := found["postal_code"] == "" && (endsInCountry || isCityAndState(rest)) // if it could be a state too
	if country, state := regionNamed(last); country && (!state || readsAsCountry) {
		text, found["country"] = rest, last
		rest, last = cutLast()
	}
	isCity := found["country"] != "" && !strings.Contains(rest, ",") && mayBeStreet(rest) // "New York, USA"
	if _, state := regionNamed(last); state && rest != "" && !isCity {
		text, found["state"] = rest, strings.TrimSuffix(last, ".")
		rest, last = cutLast()
	}
	if found["country"]+found["state"] == "" || hasDigit(last) || !mayBeStreet(rest) {
		return nil
	}
	found["address"], found["city"] = rest, last
	return found
}

// addPlace parts a cell into its fields, without replacing another column's.
// Text under "address" with no number in it is a page's heading or a trade, and is left out.
func (p *Plan) addPlace(e *Entry, c *Column, text string) {
	found := splitAddress(text, c.endsInCountry)
	isWhole := c.Target == "city" || c.Target == "address" && (c.corrected || hasDigit(text))
	if isWhole && found["city"] == "" {
		found = map[string]string{c.Target: text}
	}
	for key, part := range found {
		if part != "" && !placeholder(part) && e.Patch[key] == nil && p.schema.Object.Has(key) {
			e.Patch[key] = strings.TrimSpace(part)
		}
	}
}
