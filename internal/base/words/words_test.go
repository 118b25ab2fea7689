package words_test

import (
	"strings"
	"testing"

	"errand/internal/base/words"
)

func TestSplit(t *testing.T) {
	if got := strings.Join(words.Texts("Men’s Café RTX4090, C++ & C# 台北 l'eau"), " "); got != "mens cafe rtx 4090 c++ c# 台 北 l eau" {
		t.Errorf("got %q", got)
	}
}

func TestFormsOfAWord(t *testing.T) {
	for _, c := range []struct {
		a, b          string
		same, related bool
	}{{"company", "companies", true, true}, {"boxes", "box", true, true}, {"rated", "ratings", false, true}, {"organ", "organic", false, true}, {"new", "news", false, false}, {"car", "cares", false, false}} {
		if words.Same(c.a, c.b) != c.same || words.Related(c.a, c.b) != c.related {
			t.Errorf("%+v", c)
		}
	}
}

func TestCutURLs(t *testing.T) {
	rest, urls := words.CutURLs("node.js jobs at booking.com, on example.com and (https://a.test/x).")
	if strings.Join(urls, " ") != "https://example.com https://a.test/x" || !strings.HasPrefix(rest, "node.js jobs at booking.com,") {
		t.Errorf("got %q and %q", rest, urls)
	}
}
