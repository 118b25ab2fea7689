package research

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"errand/internal/base/fit"
	"errand/internal/research/session"
)

// fileName names a download after the run's question or address, and its day: kettles-under-30-2030-01-31.csv.
func fileName(r *session.Run, extension string) string {
	const longest = 60 // characters
	subject := r.Query
	if r.Prefix() == session.ExtractionPrefix {
		subject = strings.NewReplacer("https://", "", "http://", "").Replace(subject)
	}
	subject, _ = fit.Text(strings.ToLower(subject), longest)
	words := strings.FieldsFunc(subject, func(c rune) bool { return !unicode.In(c, unicode.Letter, unicode.Mark, unicode.Digit) })
	return cmp.Or(strings.Join(words, "-"), "rows") + "-" + r.Created.UTC().Format(time.DateOnly) + "." + extension
}
