package filter_test

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"errand/internal/base/filter"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
}

var fields = filter.Fields{
	{Name: "name", Kind: filter.Text},
	{Name: "tags", Kind: filter.Text},
	{Name: "note", Kind: filter.Text},
	{Name: "amount", Kind: filter.Number},
	{Name: "seats", Kind: filter.Number},
	{Name: "active", Kind: filter.Bool},
	{Name: "close_date", Kind: filter.Date},
	{Name: "stage", Kind: filter.Text, Choices: []string{"open", "closed_won"}},
}

var deal = record(map[string]any{
	"name": "Müller Renewal", "tags": []any{"EU", "Gold"}, "amount": 1200.5, "seats": "plenty",
	"active": true, "close_date": "2026-03-31T18:30:00Z", "stage": "closed_won",
})

func record(values map[string]any) filter.Record {
	return func(field string) any { return values[field] }
}

func check(conditions string) (filter.Terms, error) {
	var f filter.Filter
	if err := json.Unmarshal([]byte("["+conditions+"]"), &f); err != nil {
		return nil, err
	}
	return fields.Check(f)
}

func TestMatch(t *testing.T) {
	for conditions, want := range map[string]filter.Truth{
		``: filter.Yes,
		`{"field":"name","value":"MULLER renewal"}`:                            filter.Yes,
		`{"field":"name","op":"contains","value":["x","renew"]}`:               filter.Yes,
		`{"field":"name","op":"not_contains","value":["x","renew"]}`:           filter.No,
		`{"field":"name","op":"starts_with","value":"renew"}`:                  filter.No,
		`{"field":"tags","op":"in","value":["gold"]}`:                          filter.Yes,
		`{"field":"tags","op":"ne","value":"gold"}`:                            filter.No,
		`{"field":"amount","op":">","value":"1200"}`:                           filter.Yes,
		`{"field":"amount","op":"lt","value":1200.5}`:                          filter.No,
		`{"field":"amount","op":"between","value":[1000,1200.5]}`:              filter.Yes,
		`{"field":"Close Date","op":"lte","value":"2026-03"}`:                  filter.Yes,
		`{"field":"close_date","op":"gt","value":"2026-03-31"}`:                filter.No,
		`{"field":"close_date","value":2026}`:                                  filter.Yes,
		`{"field":"close_date","op":"lt","value":"2026-03-31T20:00:00+02:00"}`: filter.No,
		`{"field":"stage","value":"Closed Won"}`:                               filter.Yes,
		`{"field":"active","value":"false"}`:                                   filter.No,
		`{"field":"note","op":"missing"}`:                                      filter.Yes,
		`{"field":"note","op":"exists","value":false}`:                         filter.Yes,
		`{"field":"name","op":"missing","value":true}`:                         filter.No,
		`{"field":"note","op":"ne","value":"x"}`:                               filter.Unknown,
		`{"field":"seats","op":"gt","value":1}`:                                filter.Unknown,
		`{"field":"note","value":"x"},{"field":"active","value":false}`:        filter.No,
	} {
		terms, err := check(conditions)
		if got := terms.Match(deal); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", conditions, got, err, want)
		}
	}
}

func TestErrorsSayWhatIsValid(t *testing.T) {
	for conditions, want := range map[string]string{
		`{"field":"amont","value":1}`:                        `filter[0]: unknown field "amont"; valid fields: name, tags`,
		`{"field":"amount","op":"contains","value":1}`:       "valid ops: eq, ne, lt, lte, gt, gte, between, in, not_in, exists, missing",
		`{"field":"stage","op":"in","value":["open","won"]}`: `unknown stage "won"; valid values: open, closed_won`,
		`{"field":"amount","value":"a lot"}`:                 `amount takes a number such as 1200.5, not "a lot"`,
		`{"field":"close_date","value":"03/04/2026"}`:        "close_date takes a date such as",
		`{"field":"name"}`:                                   "value is required",
		`{"field":"name","value":" "}`:                       "value is empty",
		`{"field":"name","value":[]}`:                        "must list 1 to 200",
		`{"field":"name","value":{"a":1}}`:                   "name takes text",
		`{"field":"amount","op":"lt","value":[1,2]}`:         "takes one value",
		`{"field":"amount","op":"between","value":[2,1]}`:    "the lowest, then the highest",
		strings.Repeat(`{},`, 30) + `{}`:                     "the limit is 30",
	} {
		if _, err := check(conditions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", conditions, err, want)
		}
	}
}

func TestValuesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]float64{"$30": 30, "114,000": 114000, "€1,250.50": 1250.5, "30 USD": 30, "1 200": 1200} {
		if terms, err := check(`{"field":"amount","value":"` + typed + `"}`); err != nil || terms[0].Values[0].Number != want {
			t.Errorf("%s is read as %+v (%v)", typed, terms, err)
		}
	}
	if terms, err := check(`{"field":"amount","value":"1,5"}`); err == nil && terms[0].Values[0].Number != 1.5 {
		t.Errorf("1,5 is read as %+v", terms)
	}
	if terms, err := check(`{"field":"close_date","value":"31 March 2026"}`); err != nil || terms.Match(deal) != filter.Yes {
		t.Errorf("a date in words is read as %+v (%v)", terms, err)
	}
}

func TestSort(t *testing.T) {
	rows := []map[string]any{{"name": "none"}, {"name": "b", "amount": 10}, {"name": "A", "amount": 10}, {"name": "c", "amount": 9}}
	for order, want := range map[string]string{
		"-amount,name": "A b c none", "amount DESC, name:desc": "b A c none", "amount": "c b A none", "": "none b A c",
	} {
		keys, err := fields.Sort(order)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b map[string]any) int {
			return keys.Compare(keys.Position(record(a)), keys.Position(record(b)))
		}) {
			names = append(names, row["name"].(string))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q: got %s, want %s", order, got, want)
		}
	}
	if _, err := fields.Sort("-size"); err == nil || !strings.Contains(err.Error(), "valid fields: name") {
		t.Errorf("an unknown sort key gave %v", err)
	}
}

func TestOppositeOperatorsDisagree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pair := rapid.SampledFrom([][2]string{{"eq", "ne"}, {"lt", "gte"}, {"gt", "lte"}, {"exists", "missing"}}).Draw(t, "ops")
		dates := rapid.SampledFrom([]any{"2026", "2026-03", "2026-03-31", "2026-03-31T23:59:59Z", "2026-04-01"})
		stored := record(map[string]any{"close_date": rapid.OneOf(dates, rapid.Just[any](nil)).Draw(t, "stored")})
		var wanted any
		if pair[0] != "exists" {
			wanted = dates.Draw(t, "wanted")
		}
		var got [2]filter.Truth
		for i, op := range pair {
			terms, err := fields.Check(filter.Filter{{Field: "close_date", Op: op, Value: wanted}})
			if err != nil {
				t.Fatal(err)
			}
			got[i] = terms.Match(stored)
		}
		if got[0] != got[1].Not() {
			t.Fatalf("%v gave %v", pair, got)
		}
	})
}

func FuzzCheck(f *testing.F) {
	f.Add(`{"field":"close_date","op":"between","value":["2026","2027-01"]}`, "-amount,name desc")
	f.Fuzz(func(t *testing.T, conditions, order string) {
		if terms, err := check(conditions); err == nil {
			if got := terms.Match(deal); got != filter.Yes && got != filter.No && got != filter.Unknown {
				t.Fatalf("got %q", got)
			}
		}
		if keys, err := fields.Sort(order); err == nil && keys.Compare(keys.Position(deal), keys.Position(deal)) != 0 {
			t.Fatal("a record differs from itself")
		}
	})
}
