package extract

import "iter"

// WithoutEachRule switches off one rule at a time, and yields its name.
func WithoutEachRule() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, r := range allRules {
			weight := r.weight
			r.weight = r.neutral
			more := yield(r.name)
			r.weight = weight
			if !more {
				return
			}
		}
	}
}
