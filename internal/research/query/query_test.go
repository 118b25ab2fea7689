package query_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"errand/internal/research/query"
)

var forms = []string{
	`"not refurbished"`,
	`{"field":"price","op":"lt","value":200}`,
	`{"field":"weight","op":"between","value":["500 g","2 kg"]}`,
	`{"op":"gte","value":"240 Hz"}`,
	`{"text":"last week","field":"date","op":"eq","value":"week-1"}`,
	`{"field":"website","op":"missing"}`,
	`{"op":"contains","value":["GTX","Gore-Tex"]}`,
	`{"any":["blue",{"all":[{"means":"a mug"},{"op":"not_contains","value":"set"}]}]}`,
	`{"field":"location","means":"in Berlin","words":"Berlin","as":"name","not":true}`,
}

func TestEachFormComesBackAsItWasSent(t *testing.T) {
	for _, sent := range forms {
		var c query.Criterion
		err := json.Unmarshal([]byte(sent), &c)
		if back, _ := json.Marshal(c); err != nil || string(back) != sent {
			t.Errorf("%s came back as %s (%v)", sent, back, err)
		}
	}
}

func TestABadCriterionNamesItsFault(t *testing.T) {
	for sent, want := range map[string]string{
		`5`: "a criterion is", `{}`: "a criterion is", `" "`: "1 to 2000", `{"any":[]}`: "1 to 200",
		`{"field":"a","op":"near","value":1}`:                           "valid ops: eq ne",
		`{"field":"a","op":"lt","value":"cheap"}`:                       "needs a number or a date",
		`{"field":"a","op":"lt"}`:                                       "needs a value",
		`{"field":"a","op":"between","value":[5,1]}`:                    "the lowest, then",
		`{"field":"a","op":"between","value":["today+3","today"]}`:      "the lowest, then",
		`{"op":"eq","value":"blue"}`:                                    "needs a field",
		`{"means":"a","any":["b"]}`:                                     "a criterion is",
		`{"feild":"a"}`:                                                 `unknown field "feild"`,
		strings.Repeat(`{"any":[`, 9) + `"a"` + strings.Repeat(`]}`, 9): "nested",
	} {
		if err := json.Unmarshal([]byte(sent), new(query.Criterion)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sent, err, want)
		}
	}
}

func TestDatesCoverTheirDays(t *testing.T) {
	wednesday := time.Date(2026, 3, 11, 15, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2024": "2024-01-01 2024-12-31", "2024-02": "2024-02-01 2024-02-29", "2024-02-03T10:00:00Z": "2024-02-03 2024-02-03", "--05-04": "2026-05-04 2026-05-04",
		"today-30": "2026-02-09 2026-02-09", "week+1": "2026-03-16 2026-03-22", "weekend": "2026-03-14 2026-03-15", "month-3": "2025-12-01 2025-12-31", "year-1": "2025-01-01 2025-12-31",
	} {
		if first, last := query.Read(text).When.Days(wednesday); first.Format(time.DateOnly)+" "+last.Format(time.DateOnly) != want {
			t.Errorf("%s: got %s to %s", text, first, last)
		}
	}
}

func TestAColumnMayBeItsName(t *testing.T) {
	var columns []query.Column
	err := json.Unmarshal([]byte(`["phone", {"name": "staff", "type": "number", "labels": ["Team"]}]`), &columns)
	if want := []query.Column{{Name: "phone"}, {Name: "staff", Type: "number", Labels: []string{"Team"}}}; err != nil || !reflect.DeepEqual(columns, want) {
		t.Errorf("got %+v, %v", columns, err)
	}
	if json.Unmarshal([]byte(`[{"name": "a", "type": "big"}]`), &columns) == nil {
		t.Error("an unknown type was taken")
	}
}

// What is accepted is stored, so it must be read again and mean the same.
func FuzzCriterion(f *testing.F) {
	for _, sent := range forms {
		f.Add(sent)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		var c, again query.Criterion
		if json.Unmarshal([]byte(sent), &c) != nil {
			return
		}
		stored, err := json.Marshal(c)
		if err != nil || json.Unmarshal(stored, &again) != nil || c.String() != again.String() {
			t.Errorf("%s was stored as %s (%v)", sent, stored, err)
		}
	})
}
