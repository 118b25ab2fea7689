package reader

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPartsFitAndJoinToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func(name string, most int) string {
			return strings.Repeat(rapid.StringN(0, 20, -1).Draw(t, name), rapid.IntRange(0, most).Draw(t, name+" times"))
		}
		whole := Page{URL: "https://tea.test/", Title: text("title", 30), Content: text("content", 2000), Facts: map[string]any{"colour": text("fact", 200)}}
		size := rapid.IntRange(4000, 32_000).Draw(t, "size")
		var joined strings.Builder
		for _, part := range split(idPrefix+strings.Repeat("x", 26), whole, size) {
			if jsonSize(part) > size {
				t.Fatalf("a part has %d bytes", jsonSize(part))
			}
			joined.WriteString(part.Content)
		}
		if joined.String() != whole.Content {
			t.Fatal("the parts do not give the whole")
		}
	})
}
