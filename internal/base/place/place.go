// Package place knows the names and codes of countries, and of the states that addresses name in their place.
// It knows no towns. Its table is generated from public data.
package place

//go:generate go run generate.go

import (
	_ "embed"
	"strings"
	"sync"

	"errand/internal/base/value"
)

//go:embed places.tsv
var table string

// A Place is an ISO 3166 code, such as "DE" or "US-DE".
type Place string

var byName = sync.OnceValue(func() map[string][]Place {
	places := map[string][]Place{}
	for line := range strings.Lines(table) {
		code, names, _ := strings.Cut(strings.TrimSpace(line), "\t")
		for name := range strings.SplitSeq(names, "\t") {
			if name != "" {
				places[key(name)] = append(places[key(name)], Place(code))
			}
		}
	}
	return places
})

// key folds a name. A code keeps its capitals, since "in" and "or" are no states.
func key(name string) string {
	const longestCode = 3
	if name = strings.ReplaceAll(strings.TrimSpace(name), ".", ""); len(name) <= longestCode {
		return name
	}
	return value.Fold(name)
}

// Named returns the places that a name or a code may stand for: "DE" is Germany or Delaware.
func Named(name string) []Place { return byName()[key(name)] }

// IsState reports whether p is a part of a country.
func (p Place) IsState() bool { return strings.Contains(string(p), "-") }

// In reports whether p is other, or lies in it.
func (p Place) In(other Place) bool {
	return p == other || strings.HasPrefix(string(p), string(other)+"-")
}
