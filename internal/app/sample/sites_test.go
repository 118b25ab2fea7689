package sample_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"errand/internal/app/sample"
)

func TestOwnRecordingsAreNotMixedWithSamplesOfTheSameThing(t *testing.T) {
	dir := t.TempDir()
	har := `{"log": {"pages": [{"title": "kettle under $30", "_url": "https://shop.test/"}], "entries": []}}`
	if err := os.WriteFile(filepath.Join(dir, "1.har"), []byte(har), 0o600); err != nil {
		t.Fatal(err)
	}
	library, err := sample.Recordings(dir)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, listing := range library.Listings() {
		found = append(found, listing.URL)
	}
	if want := []string{"https://shop.test/", "https://hearth.example/teapots", "https://makers.example/companies"}; !slices.Equal(found, want) {
		t.Errorf("got %v", found)
	}
}
