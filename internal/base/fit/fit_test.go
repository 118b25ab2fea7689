package fit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
)

func TestTextCountsCharacters(t *testing.T) {
	if got, cut := fit.Text("ééé", 3); got != "ééé" || cut {
		t.Errorf("got %q, %v", got, cut)
	}
	if got, cut := fit.Text("ééé", 2); got != "éé" || !cut {
		t.Errorf("got %q, %v", got, cut)
	}
	if got, cut := fit.Bytes("ééé", 3); got != "é" || !cut {
		t.Errorf("got %q, %v", got, cut)
	}
}

func TestCountAlwaysAdvances(t *testing.T) {
	items := []string{"aaaa", "bbbb", "cccc"}
	for budget, want := range map[int]int{0: 1, 14: 1, 15: 2, 22: 3} {
		if got := fit.Count(items, budget); got != want {
			t.Errorf("budget %d admits %d, want %d", budget, got, want)
		}
	}
}

func TestJSONKeepsSmallMembersAndWholeItems(t *testing.T) {
	item := `{"id":9007199254740993,"name":"kettle"}`
	data := `{"items":[` + strings.Repeat(item+",", 999) + item + `],"next":"abc"}`
	got, cut := fit.JSON([]byte(data), 8000, "Ask for less.")
	items := gjson.GetBytes(got, "items").Array()
	note := gjson.GetBytes(got, fit.CutField).Str
	if !cut || gjson.GetBytes(got, "next").Str != "abc" || items[len(items)-1].Raw != item {
		t.Fatalf("got %s", got)
	}
	if want := fmt.Sprintf("items keeps %d of 1000 items. Ask for less.", len(items)); !strings.HasSuffix(note, want) {
		t.Errorf("note %q does not end in %q", note, want)
	}
}

func randomJSON(r *rand.Rand, depth int) json.RawMessage {
	var data []byte
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		data, _ = json.Marshal(strings.Repeat([]string{"a", "é", "\x01", "<", "😀"}[r.IntN(5)], r.IntN(1<<r.IntN(13))))
	case kind == 1:
		data, _ = json.Marshal(r.Int64())
	case kind == 2:
		items := make([]json.RawMessage, r.IntN(20))
		for i := range items {
			items[i] = randomJSON(r, depth-1)
		}
		data, _ = json.Marshal(items)
	default:
		members := map[string]json.RawMessage{}
		for i := range r.IntN(20) {
			members[strings.Repeat("<", r.IntN(90))+fmt.Sprint(i)] = randomJSON(r, depth-1)
		}
		data, _ = json.Marshal(members)
	}
	return data
}

func checkFitted(t *testing.T, data []byte) {
	t.Helper()
	got, cut := fit.JSON(data, 4000, "Ask for less.")
	if len(got) > 4000 || !json.Valid(got) || cut && !bytes.Contains(got, []byte("Ask for less.")) {
		t.Fatalf("%d bytes, cut %v: %s", len(got), cut, got)
	}
}

func TestJSONIsAlwaysValidAndWithinTheLimit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		checkFitted(t, randomJSON(r, 3))
	}
	checkFitted(t, []byte(strings.Repeat("[", 5000)+strings.Repeat("]", 5000)))
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":[1,"x"]}`, uint16(900))
	f.Fuzz(func(t *testing.T, item string, copies uint16) {
		if json.Valid([]byte(item)) && len(item) < 1000 {
			checkFitted(t, []byte(`{"a":`+item+`,"b":[`+strings.Repeat(item+",", int(copies))+item+`]}`))
		}
	})
}
