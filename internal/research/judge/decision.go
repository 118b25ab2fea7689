package judge

import (
	"slices"

	"errand/internal/base/filter"
)

// A Decision answers one check by its meaning. It is how both a caller's ruling and the model settle a row.
type Decision struct {
	Holds    bool
	By       string
	Evidence string
}

// Decide records a decision on one of the verdict's checks, unless a figure or a date of the page has decided that.
func (v *Verdict) Decide(check int, d Decision) {
	if old := v.Checks[check]; !old.Stated {
		v.Checks = slices.Clone(v.Checks)
		v.Checks[check] = Check{Criterion: old.Criterion, Truth: filter.Is(d.Holds), Evidence: d.Evidence, By: d.By}
	}
	v.Settle()
}

// Rule records a ruling on the whole row. Ruled qualified, it is still rejected by a figure or a date that the page states.
func (v *Verdict) Rule(qualified bool, by string) {
	if qualified {
		for i, c := range v.Checks {
			if c.Truth != filter.Yes || c.Presumed != "" {
				v.Decide(i, Decision{Holds: true, By: by, Evidence: "ruled qualified by " + by})
			}
		}
		return
	}
	rejection := Decision{By: by, Evidence: "ruled rejected by " + by}
	open := slices.IndexFunc(v.Checks, func(c Check) bool { return c.Truth == filter.Unknown })
	if open < 0 {
		open, v.Checks = len(v.Checks), append(slices.Clip(v.Checks), Check{Criterion: "ruling"})
	}
	v.Decide(open, rejection)
}
