package openapi

import (
	"regexp"
	"strings"
)

var fenceLine = regexp.MustCompile("(?m)^(?:```+|~~~+)[^`\n]*$")

// unfenced gives the document in a Markdown code block, if the text has one, and otherwise the text.
// A document's own fences, in its descriptions, are never at the left margin.
func unfenced(text string) string {
	if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		return text
	}
	blocks := fenceLine.Split(text, -1)
	for i := 1; i < len(blocks); i += 2 {
		if looksLikeDocument(blocks[i]) && (strings.Contains(blocks[i], "openapi") || strings.Contains(blocks[i], "swagger")) {
			return strings.TrimSpace(blocks[i])
		}
	}
	return text
}

// IsDocument tells pasted text that is meant as an OpenAPI document from a cURL command.
func IsDocument(text string) bool { return looksLikeDocument(unfenced(text)) }

// looksLikeDocument goes by which of the two starts first at the left margin: each may hold the other.
func looksLikeDocument(text string) bool {
	for line := range strings.Lines(text) {
		key, _, _ := strings.Cut(line, ":")
		key = strings.TrimRight(strings.TrimLeft(key, `"'`), `"' `)
		switch {
		case key == "openapi" || key == "swagger":
			return true
		case strings.HasPrefix(strings.TrimPrefix(key, "$ "), "curl"):
			return false
		}
	}
	return strings.HasPrefix(strings.TrimSpace(text), "{")
}
