package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
)

// A Verdict says whether a row qualifies, and why.
type Verdict struct {
	Truth  filter.Truth
	Checks []Check // one for each criterion, and then one for the sort if there is a limit
	// Rank is the row's place by the sort's first field, lowest first. Ties has the same for the later fields.
	Rank float64
	Ties []float64
}

// A Check is one criterion's outcome on one row.
type Check struct {
	Criterion string       `json:"criterion"`
	Truth     filter.Truth `json:"truth" jsonschema:"yes, no or unknown."`
	Evidence  string       `json:"evidence" jsonschema:"The page's words, or why they do not decide."`
	Leans     filter.Truth `json:"leans,omitempty" jsonschema:"errand's guess at an unknown."`
	Presumed  Presumption  `json:"presumed,omitempty" jsonschema:"What a yes or no rests on, besides the row's words."`
	By        string       `json:"by,omitempty" jsonschema:"Who ruled on it."`
	Stated    bool         `json:"stated,omitempty" jsonschema:"It rests on a figure or a date of the page, so no ruling changes it."`
	Final     bool         `json:"final,omitempty" jsonschema:"The row's own page would not help, or did not."`
}

// A Presumption is something known of a whole list that decides one of its rows.
type Presumption string

const (
	byHeading  Presumption = "heading"
	bySource   Presumption = "source"
	bySilence  Presumption = "silence"
	byMention  Presumption = "mention"
	byCurrency Presumption = "currency"
)

var grounds = map[Presumption]string{
	byHeading:  "the page's heading says it, and the list is not mixed",
	bySource:   "the list is not mixed",
	bySilence:  "the row does not have the words, and other rows do",
	byMention:  "the row's description or own page says it",
	byCurrency: "the amount was taken to be in the list's own currency",
}

// The evidence of an unknown check is one of these causes, then perhaps a colon and the page's words.
const (
	notSaid       = "the row does not say"
	lacksWords    = "the row does not have the words, and may say it in others"
	lacksName     = "the row does not have the name, and other rows do"
	unclearWords  = "the words may mean something else here"
	needsRuling   = "it takes a ruling or a model"
	notItsOwn     = "the figure or date may be of something else"
	partlyFits    = "only a part of what the row gives fits"
	otherCurrency = "the amount is in another currency"
	otherUnit     = "the amount is in another unit, or for another period"
	lacksYear     = "the year is not known"
	unreadPage    = "the row's own page has not been read"
)

// Settle works out the verdict's truth from its checks.
func (v *Verdict) Settle() {
	v.Truth = filter.Yes
	for _, c := range v.Checks {
		v.Truth = v.Truth.And(c.Truth)
	}
}

// Doubt says why a verdict is unknown, or what it presumes. It is empty for one that the row proves.
// Rows that are in doubt for the same cause share it.
func (v Verdict) Doubt() string {
	var presumed []string
	for _, c := range v.Checks {
		switch {
		case c.Truth != v.Truth:
		case c.Truth == filter.Unknown:
			cause, _, _ := strings.Cut(c.Evidence, ":")
			return fmt.Sprintf("%.120q could not be decided: %.80s", c.Criterion, cause)
		case grounds[c.Presumed] != "":
			met := "met"
			if c.Truth == filter.No {
				met = "not met"
			}
			presumed = append(presumed, fmt.Sprintf("%.120q is presumed %s, because %s", c.Criterion, met, grounds[c.Presumed]))
		case c.Truth == filter.No:
			return "" // one certain no is enough
		}
	}
	return strings.Join(presumed, "; ")
}

// Distance says how far an unchecked row is from qualifying. It is 0 if each open check leans to yes.
func (v Verdict) Distance() (distance int) {
	const leansNo, noLean = 3, 1 // two criteria that a row is silent on weigh less than one that it speaks against
	for _, c := range v.Checks {
		switch {
		case c.Truth != filter.Unknown, c.Leans == filter.Yes:
		case c.Leans == filter.No:
			distance += leansNo
		default:
			distance += noLean
		}
	}
	return distance
}

// Contends reports whether a row qualifies or well might. One that lacks a name which other rows state is taken not to.
func (v Verdict) Contends() bool {
	return !slices.ContainsFunc(v.Checks, func(c Check) bool {
		return c.Truth == filter.No || c.Leans == filter.No && strings.HasPrefix(c.Evidence, lacksName)
	})
}

// WorthOpening reports whether the row's own page could settle an unknown verdict.
func (v Verdict) WorthOpening() bool {
	return v.Truth == filter.Unknown && slices.ContainsFunc(v.Checks, func(c Check) bool { return c.Truth == filter.Unknown && !c.Final })
}

// An outcome is a [Check] without its criterion.
type outcome struct {
	truth, leans  filter.Truth
	evidence      string
	presumed      Presumption
	stated, final bool
}

func decided(holds bool, evidence string) outcome {
	return outcome{truth: filter.Is(holds), evidence: evidence}
}

func unknown(cause, quote string) outcome {
	if quote != "" {
		cause += ": " + quote
	}
	return outcome{truth: filter.Unknown, evidence: cause}
}

func leaning(holds bool, cause, quote string) outcome {
	o := unknown(cause, quote)
	o.leans = filter.Is(holds)
	return o
}

// guess takes the certainty out of an outcome.
func (o outcome) guess(cause string) outcome {
	if o.truth == filter.Unknown {
		return o
	}
	return leaning(o.truth == filter.Yes, cause, o.evidence)
}

func (o outcome) on(ground Presumption) outcome {
	o.presumed = ground
	return o
}

// forGood marks an unknown that the row's own page would not settle.
func (o outcome) forGood() outcome {
	o.final = true
	return o
}

func (o outcome) not() outcome {
	o.truth = o.truth.Not()
	if o.leans != "" {
		o.leans = o.leans.Not()
	}
	return o
}

// strength orders outcomes from a no to a yes.
func (o outcome) strength() int {
	switch {
	case o.truth == filter.Yes:
		return 2
	case o.truth == filter.No:
		return -2
	case o.leans == filter.Yes:
		return 1
	case o.leans == filter.No:
		return -1
	}
	return 0
}

// either is the outcome of "a or b".
func either(a, b outcome) outcome {
	if b.strength() > a.strength() {
		a, b = b, a
	}
	switch {
	case a.truth == filter.No:
		a.stated, a.presumed = a.stated && b.stated, cmp.Or(a.presumed, b.presumed)
	case b.truth == filter.Yes && b.stated:
		return b
	case a.truth == filter.Unknown && b.truth == filter.Unknown:
		a.final = a.final && b.final
	}
	return a
}

// agreed is the outcome of readings of one value, which decide only if they all say the same.
func agreed(readings []outcome) outcome {
	first := readings[0]
	for _, other := range readings[1:] {
		switch {
		case other.truth == first.truth:
		case other.truth == filter.Unknown:
			first = first.guess(partlyFits)
		case first.truth == filter.Unknown:
			first = other.guess(partlyFits)
		default:
			return leaning(first.truth == filter.Yes, partlyFits, first.evidence+"; "+other.evidence)
		}
	}
	return first
}

func (o outcome) check(criterion string) Check {
	c := Check{Criterion: criterion, Truth: o.truth, Evidence: o.evidence}
	if o.truth == filter.Unknown {
		c.Leans, c.Final = o.leans, o.final
	} else {
		c.Presumed, c.Stated = o.presumed, o.stated
	}
	return c
}
