package place_test

import (
	"fmt"
	"testing"

	"errand/internal/base/place"
)

func TestNamed(t *testing.T) {
	for name, want := range map[string]string{"österreich": "[AT]", "U.S.": "[US]", "UK": "[GB]", "DE": "[DE US-DE]", "de": "[]", "Scotland": "[GB-SCT]", "Berlin": "[]"} {
		if got := fmt.Sprint(place.Named(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
