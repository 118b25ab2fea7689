package nouns_test

import (
	"testing"

	"errand/internal/base/nouns"
)

func TestRelations(t *testing.T) {
	for _, c := range []struct {
		a, b         string
		same, kindOf bool
	}{
		{"films", "movie", true, false}, {"classes", "courses", true, false}, {"suitcases", "luggage", false, true}, {"luggage", "suitcases", false, false},
		{"teapots", "kettles", false, false}, {"wohnung", "flats", false, false}, {"", "s", false, false},
	} {
		if nouns.Same(c.a, c.b) != c.same || nouns.KindOf(c.a, c.b) != c.kindOf {
			t.Errorf("%+v", c)
		}
	}
	if nouns.Senses("pieces") <= nouns.Senses("internships") || nouns.Senses("wohnung") != 0 {
		t.Error("a piece has more meanings than an internship, and a German word has none")
	}
}
