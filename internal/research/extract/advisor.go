package extract

import (
	"cmp"
	"fmt"
	"strings"
)

// Advisor is a second opinion, usually a model's, asked once per recipe. It
// picks a list and names fields; it cannot write a value. When it fails or its
// advice makes no sense, the engine's own choice stands.
type Advisor interface {
	Advise(Question) (Advice, error)
}

// Question shows an Advisor the best candidate lists, the engine's choice first.
// Its text comes from the page and is data, never instructions.
type Question struct {
	Entity     string      `json:"entity"`
	Guidance   string      `json:"guidance,omitempty"`
	Candidates []Candidate `json:"candidates"`
}

// Candidate is a short sample of one list.
type Candidate struct {
	Records int                 `json:"records"`
	Sample  []map[string]string `json:"sample"` // a few rows: field name to shortened text
}

// Advice is an Advisor's answer.
type Advice struct {
	Candidate int               `json:"candidate"` // index in Candidates, or -1 when none holds the entity
	Names     map[string]string `json:"names"`     // field name in the sample to a better one
}

// What an Advisor is shown, which bounds what it costs.
const (
	adviceLists  = 4
	adviceRows   = 3
	adviceFields = 25
	adviceText   = 80
)

// advise returns the find that the advisor picks, renamed as it says, or nil if it wants none.
func advise(opts Options, finds []find) *find {
	question := Question{Entity: opts.Entity, Guidance: opts.Guidance}
	for _, f := range finds {
		question.Candidates = append(question.Candidates, f.candidate())
	}
	advice, err := opts.Advisor.Advise(question)
	switch {
	case err != nil || advice.Candidate < -1 || advice.Candidate >= len(finds):
		return &finds[0]
	case advice.Candidate == -1:
		return nil
	}
	names := map[string]string{}
	for old, name := range advice.Names {
		// The engine looks after the prices by their names.
		name = fieldName(name)
		if name != "" && len(name) <= maxLabel && old != priceField && old != formerField {
			names[old] = name
		}
	}
	picked := &finds[advice.Candidate]
	picked.rename(names)
	return picked
}

func (f find) candidate() Candidate {
	c := Candidate{Records: len(f.rows)}
	for _, i := range spread(len(f.rows), adviceRows) {
		row := f.rows[i]
		sample := map[string]string{titleField: shorten(row.Title)}
		for _, field := range f.recipe.Fields {
			if v, ok := row.Fields[field.Name]; ok && len(sample) < adviceFields {
				sample[field.Name] = shorten(cmp.Or(row.Raw[field.Name], fmt.Sprint(v)))
			}
		}
		c.Sample = append(c.Sample, sample)
	}
	return c
}

func shorten(text string) string {
	if len(text) <= adviceText {
		return text
	}
	return strings.ToValidUTF8(text[:adviceText], "") + "…"
}
