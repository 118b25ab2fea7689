package session

import (
	"strings"
	"unicode"

	"errand/internal/base/fit"
	"errand/internal/base/value"
)

// Storable makes text from the web short, and safe for either engine.
func Storable(text string, maxBytes int) string {
	text, _ = fit.Bytes(text, maxBytes)
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}

// PlainText is text without case, accents and punctuation, with a space around each word.
func PlainText(text string) string {
	words := strings.FieldsFunc(value.Fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#' })
	if len(words) == 0 {
		return ""
	}
	return " " + strings.Join(words, " ") + " "
}
