package curl

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"errand/internal/functions/curl/shell"
)

// repairJSON mends what editors and pages do to JSON, if the result is valid and the original is not.
func (b *builder) repairJSON(body string) string {
	if json.Valid([]byte(body)) {
		return body
	}
	spaced := stringOrSpace.ReplaceAllStringFunc(body, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return " "
	})
	for _, repair := range []struct{ result, warning string }{
		{spaced, "Non-breaking spaces in the JSON body were read as ordinary ones."},
		{structuralQuote.ReplaceAllString(structuralQuote.ReplaceAllString(spaced, `$1"$2`), `$1"$2`), curlyJSON},
		{strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "″", `"`).Replace(spaced), curlyJSON},
		{strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(spaced), "Backslashes before the JSON body's quotes, which only Windows needs, were removed."},
		{strings.ReplaceAll(spaced, "\\\n", "\n"), "Line continuations inside the JSON body were removed."},
	} {
		if json.Valid([]byte(repair.result)) {
			b.warnings.Addf("%s", repair.warning)
			return repair.result
		}
	}
	return body
}

// stringOrSpace matches a non-breaking space, or a whole string so as to pass over those inside it.
var stringOrSpace = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\x{a0}`)

const curlyJSON = "Typographic quotes in the JSON body were read as plain ones."

// structuralQuote is a typographic quote next to JSON's punctuation. One in the middle of a sentence is data.
var structuralQuote = regexp.MustCompile(`(?:([{[,:]\s*)[“”„″]|[“”„″](\s*[]},:]))`)

// stringOrVariable matches a {{name}}, or a whole string so as to pass over those inside it.
var stringOrVariable = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\{\{ *(?:_\.)?\$?([\w.-]+) *\}\}`)

// reportBrokenJSON says what is wrong with a body that could not be repaired. That is only a warning, since some APIs
// take comments or single quotes, unless the cause is a variable with no value.
func (b *builder) reportBrokenJSON(body string) error {
	var unset []string
	for _, m := range stringOrVariable.FindAllStringSubmatch(body, -1) {
		if m[1] != "" && len(unset) < shell.MaxUnset && !slices.Contains(unset, m[1]) {
			unset = append(unset, m[1])
		}
	}
	if unset != nil {
		return &shell.UnsetError{Names: unset}
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(body), new(json.RawMessage))); ok {
		b.warnings.Addf("The body is not valid JSON (its line %d: %v), so it is sent as text. Correct it to make a parameter of each value.",
			strings.Count(body[:syntax.Offset], "\n")+1, syntax)
	}
	return nil
}
