package curl

import (
	"html"
	"regexp"
	"strings"

	"errand/internal/functions/request"
)

// xmlLeaf matches an element that holds only text, or a section in which markup does not count.
var xmlLeaf = regexp.MustCompile(`(?s:<!\[CDATA\[.*?]]>|<!--.*?-->)|<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?>([^<]*[^<\s][^<]*)</`)

// xmlTemplate makes a parameter of each element that holds only a line of text.
func (b *builder) xmlTemplate(body string) string {
	var template strings.Builder
	end := 0
	for _, at := range xmlLeaf.FindAllStringSubmatchIndex(body, -1) {
		if at[2] < 0 {
			continue
		}
		name, text := body[at[2]:at[3]], body[at[4]:at[5]]
		var placeholder string
		switch {
		case b.isSecret(name, text):
			placeholder = b.parameters.AddSecret(name, html.UnescapeString(text))
		case strings.ContainsAny(text, "&>\"'\n\t\r") || body[at[4]-2] == '/': // It could be escaped in more than one way.
			continue
		case len(b.samples) >= maxFlattened:
			continue
		default:
			placeholder = b.parameter(name, request.String(text))
		}
		template.WriteString(b.constantText(body[end:at[4]]) + placeholder)
		end = at[5]
	}
	return template.String() + b.constantText(body[end:])
}
