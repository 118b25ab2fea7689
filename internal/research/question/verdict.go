package question

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
)

// A Verdict says whether a row qualifies, and why.
type Verdict struct {
	Truth  filter.Truth `json:"truth"`
	Checks []Check      `json:"checks,omitempty"` // one for each criterion, then one for a strict order
	Rank   float64      `json:"rank,omitempty"`   // lower comes first
}

// A Check is one criterion's outcome on one row.
type Check struct {
	Criterion string       `json:"criterion"`
	Truth     filter.Truth `json:"truth" jsonschema:"yes, no or unknown."`
	Evidence  string       `json:"evidence" jsonschema:"The page's words, or why they do not decide."`
	Presumed  Presumption  `json:"presumed,omitempty" jsonschema:"What a yes or no rests on, if the row's words do not prove it."`
	Final     bool         `json:"final,omitempty" jsonschema:"The row's own page would not help, or did not."`
}

// A Presumption is a ground for a yes or a no that is usually right, and proves nothing.
type Presumption string

const (
	bySilence  Presumption = "silence"
	byOmission Presumption = "omission"
	byContrast Presumption = "contrast"
	byHeading  Presumption = "heading"
	bySource   Presumption = "source"
	byMention  Presumption = "mention"
	bySpelling Presumption = "spelling"
	byPlace    Presumption = "place"
	byFigure   Presumption = "figure"
	byCurrency Presumption = "currency"
	byPrice    Presumption = "price"
	byLowest   Presumption = "lowest_price"
)

var grounds = map[Presumption]string{
	bySilence:  "the row does not have the words",
	byOmission: "nothing that was read says that the row has it",
	byContrast: "the row has other words in their place",
	byHeading:  "the page's heading says it",
	bySource:   "the source is taken to list nothing else",
	byMention:  "the row mentions it",
	bySpelling: "the row has a word that is spelt much like it",
	byPlace:    "the row's place is taken to be the best-known one of its name",
	byFigure:   "the row does not say what its number or date is of",
	byCurrency: "a price with no currency is taken to be in that of the site's country",
	byPrice:    "the row costs about as much as those that surely are",
	byLowest:   "the row's lowest price meets it",
}

// Doubt says why a verdict is unknown, or what it presumes. It is empty for one that the row proves.
// Rows that are in doubt for the same cause share it.
func (v Verdict) Doubt() string {
	var presumed []string
	for _, c := range v.Checks {
		switch {
		case c.Truth != v.Truth:
		case c.Truth == filter.Unknown:
			return fmt.Sprintf("%.120q could not be decided: %s", c.Criterion, c.obstacle())
		case c.Presumed != "":
			met := map[filter.Truth]string{filter.Yes: "met", filter.No: "not met"}[c.Truth]
			presumed = append(presumed, fmt.Sprintf("%.120q is presumed %s, because %s", c.Criterion, met, grounds[c.Presumed]))
		case c.Truth == filter.No:
			return "" // one certain no is enough
		}
	}
	return strings.Join(presumed, "; ")
}

// The evidence of an unknown check starts with one of these, if its cause is one that many rows share.
const (
	otherCurrency = "the amount is in another currency"
	notUnderstood = "this was not understood"
	notSaid       = "the row does not say"
)

func (c Check) obstacle() string {
	switch {
	case strings.HasPrefix(c.Evidence, otherCurrency):
		return otherCurrency
	case strings.HasPrefix(c.Evidence, notUnderstood):
		return notUnderstood
	case strings.HasPrefix(c.Evidence, notSaid):
		return "the row does not have the words, and may say it in others"
	}
	return "the pages do not settle it"
}

// Open counts the criteria that are unknown.
func (v Verdict) Open() (count int) {
	for _, c := range v.Checks {
		if c.Truth == filter.Unknown {
			count++
		}
	}
	return count
}

// WorthOpening reports whether the row's own page could settle an unknown verdict, or overturn a yes that rests on what a list leaves out.
func (v Verdict) WorthOpening() bool {
	return v.Truth != filter.No && slices.ContainsFunc(v.Checks, Check.worthOpening)
}

func (c Check) worthOpening() bool {
	return !c.Final && (c.Truth == filter.Unknown || c.Presumed == byOmission)
}

func (v *Verdict) settle() {
	v.Truth = filter.Yes
	for _, c := range v.Checks {
		v.Truth = v.Truth.And(c.Truth)
	}
}

// An outcome is a Check without its name.
type outcome struct {
	truth    filter.Truth
	evidence string
	presumed Presumption
	final    bool
}

func yes(evidence string) outcome     { return outcome{truth: filter.Yes, evidence: evidence} }
func no(evidence string) outcome      { return outcome{truth: filter.No, evidence: evidence} }
func unknown(evidence string) outcome { return outcome{truth: filter.Unknown, evidence: evidence} }
func unknowable(why string) outcome {
	return outcome{truth: filter.Unknown, evidence: why, final: true}
}

func (o outcome) on(ground Presumption) outcome {
	o.presumed = ground
	return o
}

func (o outcome) check(criterion string) Check {
	return Check{criterion, o.truth, o.evidence, o.presumed, o.final && (o.truth == filter.Unknown || o.presumed == byOmission)}
}
