package crawl

import (
	"testing"

	"errand/internal/research/extract"
)

func TestOnlyAPlaceInTheListIsNumbering(t *testing.T) {
	for _, c := range []struct {
		values  []any
		earlier int
		want    bool
	}{
		{[]any{1.0, 2.0, 3.0}, 0, true},
		{[]any{0.0, 1.0, 2.0}, 0, true},
		{[]any{"#1", "2nd", "=2", "4."}, 0, true},
		{[]any{26.0, 27.0}, 25, true},
		{[]any{26.0}, 25, true},
		{[]any{101.0, 102.0, 103.0}, 0, false},
		{[]any{1.5, 2.5, 3.5}, 0, false},
		{[]any{1.0, 1.0, 1.0}, 0, false},
		{[]any{1.0, 3.0, 2.0}, 0, false},
		{[]any{"Engineer", "Designer"}, 0, false},
	} {
		var rows []extract.Row
		for _, value := range c.values {
			rows = append(rows, extract.Row{Fields: map[string]any{"position": value, "price": value}})
		}
		if got := numbering(rows, c.earlier, false); (len(got) == 1) != c.want {
			t.Errorf("%v after %d rows: the numbering is %q", c.values, c.earlier, got)
		}
	}
}
