package draft

import (
	"fmt"
	"slices"
)

const maxWarnings = 50

// Warnings says what an import repaired or left out.
type Warnings []string

// Addf adds a warning, unless it has been given or there are too many to read.
func (w *Warnings) Addf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); len(*w) < maxWarnings && !slices.Contains(*w, message) {
		*w = append(*w, message)
	}
}
