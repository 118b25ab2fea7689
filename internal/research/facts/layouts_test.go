package facts_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"errand/internal/research/facts"
)

// TestLayouts reads made-up pages in the styles of many shops and directories. In each file, a page follows a line
// "=== name | entity | address | column=value; column=value". An empty value must be absent.
func TestLayouts(t *testing.T) {
	for _, file := range []string{"shops", "profiles"} {
		data, err := os.ReadFile("testdata/" + file + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		for entry := range strings.SplitSeq(strings.TrimPrefix(string(data), "=== "), "\n=== ") {
			head, markup, _ := strings.Cut(entry, "\n")
			fields := strings.Split(head, " | ")
			name, entity, address, wants := fields[0], fields[1], fields[2], fields[3]
			t.Run(file+"/"+name, func(t *testing.T) {
				p := readAt(t, address, markup)
				for pair := range strings.SplitSeq(wants, "; ") {
					name, want, _ := strings.Cut(pair, "=")
					got, _ := p.Find(column(name), facts.Subject{Entity: entity, OwnsSite: p.IsOwnSite(entity)}, nil)
					if got.Text != want && fmt.Sprint(got.Value) != want {
						t.Errorf("%s: got %v, want %q", name, got.Value, want)
					}
				}
			})
		}
	}
}
