package english_test

import (
	"strings"
	"testing"
	"time"

	"errand/internal/research/english"
	"errand/internal/research/query"
)

func names(columns []query.Column) string {
	var all []string
	for _, c := range columns {
		all = append(all, c.Name)
	}
	return strings.Join(all, " ")
}

func TestQuestionsAskForColumns(t *testing.T) {
	for text, want := range map[string]string{
		"companies in Germany with their founding year and contact email":          "founding_year contact_email",
		"kettles with their prices, weight and links":                              "price weight",
		"suppliers with their number of employees from https://directory.test/all": "number_of_employees",
		"makers and their employees.":                                              "employees",
		"flats with their own kitchen":                                             "",
	} {
		p, err := english.Parse(english.Question{Text: text, Now: time.Now()})
		if got := names(p.Columns); err != nil || got != want || want != "" && len(p.NotUnderstood) > 0 {
			t.Errorf("%s: got %q, %v, %v", text, got, p.NotUnderstood, err)
		}
	}
}

func TestFollowUpsAskForColumns(t *testing.T) {
	for text, want := range map[string]string{
		"add a column for the founding year":     "founding_year",
		"Please add columns for email and phone": "email phone",
		"add an email column":                    "email",
		"also get their phone numbers":           "phone_number",
		"add teapots":                            "",
	} {
		turn := english.FollowUp(text, query.Parsed{Query: query.Query{Entity: "company"}}, time.Now())
		if got := names(turn.Parsed.Columns); got != want || (turn.Intent == english.AddColumns) != (want != "") {
			t.Errorf("%s: got %s with %q", text, turn.Intent, got)
		}
	}
}
