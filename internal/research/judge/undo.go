package judge

import "strings"

// Ruled reports whether a ruling, and not the page or the model, decided the check.
func (c Check) Ruled() bool { return c.By != "" && strings.HasPrefix(c.Evidence, "ruled ") }

// Unplace takes back what [Cutoff.Place] did to the verdict.
func (v *Verdict) Unplace() {
	last := len(v.Checks) - 1
	if last >= 0 && strings.HasPrefix(v.Checks[last].Criterion, PlaceCheck) && strings.HasSuffix(v.Checks[last].Evidence, PlaceEvidence) {
		v.Checks = v.Checks[:last:last]
		v.Settle()
	}
}

// How the name of the check that [Cutoff.Place] adds starts, and how its evidence ends. A caller's criterion may have such a name too.
const (
	PlaceCheck    = "among the first "
	PlaceEvidence = " before it"
)

// Full reports whether every further row is past the limit.
func (c *Cutoff) Full() bool { return c.Limit > 0 && c.sure >= c.Limit }

// FullCutoff is a cutoff that has been given as many qualified rows as its limit.
func FullCutoff(limit int) *Cutoff { return &Cutoff{Limit: limit, sure: limit} }
