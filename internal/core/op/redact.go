package op

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"
)

const redacted = "…"

// quotedText matches what %q writes, also when a cut has taken its closing quote.
var quotedText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*("|$)`) })

// maxRedactedInput bounds the work for one failure. Past it, only quoted text is taken out.
const maxRedactedInput = 256 << 10

// Redact takes the caller's values out of an error's message, for a log that others read. Messages quote a value, or
// repeat it as it was sent, so both go: all quoted text but the names of fields, and each value of the request.
func (r *Request) Redact(message string) string {
	sent := sentText{names: map[string]bool{}}
	if len(r.Input) <= maxRedactedInput {
		sent.add(gjson.ParseBytes(r.Input))
	}
	sent.add(gjson.ParseBytes(r.Variables))
	for name, values := range r.Params {
		sent.names[name], sent.values = true, append(sent.values, values...)
	}
	message = quotedText().ReplaceAllStringFunc(message, func(quoted string) string {
		if sent.names[strings.Trim(quoted, `"`)] {
			return quoted
		}
		return `"` + redacted + `"`
	})
	for _, value := range sent.values {
		if !sent.names[value] {
			message = replaceWords(message, strings.TrimSpace(value))
		}
	}
	return message
}

// sentText is the names and the values in a request.
type sentText struct {
	names  map[string]bool
	values []string
}

func (s *sentText) add(v gjson.Result) {
	switch v.Type {
	case gjson.String:
		s.values = append(s.values, v.Str)
	case gjson.Number:
		s.values = append(s.values, v.Raw)
	case gjson.JSON:
		for name, member := range v.ForEach {
			if name.Type == gjson.String {
				s.names[name.Str] = true
			}
			s.add(member)
		}
	default:
	}
}

// replaceWords redacts value wherever it stands in message as whole words, so that "a" does not take a letter from each word.
func replaceWords(message, value string) string {
	if value == "" || !strings.Contains(message, value) {
		return message
	}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	var out strings.Builder
	for {
		before, after, found := strings.Cut(message, value)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		joinedBefore := strings.TrimRightFunc(out.String(), inWord) != out.String()
		joinedAfter := strings.TrimLeftFunc(after, inWord) != after
		if joinedBefore || joinedAfter {
			out.WriteString(value)
		} else {
			out.WriteString(redacted)
		}
		message = after
	}
}
