package openapi

import "strings"

// unfenced gives the document in a Markdown code block, if the text has one, and otherwise the text.
// A document's own fences, in its descriptions, are never at the left margin.
func unfenced(text string) string {
	start, at := -1, 0 // start is where the open block's content begins
	for line := range strings.Lines(text) {
		isFence := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
		switch {
		case isFence && start < 0:
			start = at + len(line)
		case isFence && namesVersion(text[start:at]):
			return strings.TrimSpace(text[start:at])
		case isFence:
			start = -1
		}
		at += len(line)
	}
	if start >= 0 && namesVersion(text[start:]) { // the closing fence was not copied
		return strings.TrimSpace(text[start:])
	}
	return text
}

func namesVersion(block string) bool {
	return looksLikeDocument(block) && containsAny(block, "openapi", "swagger")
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
