package value

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns text without case, accents or width, for comparing and
// searching: "Straße" and "STRASSE" fold alike, as do "Ελλάδα" and "ΕΛΛΑΔΑ".
// Marks that make another letter, such as Indic vowels and Japanese voicing, stay.
// Folded text is stored in indexes, so a change here needs a migration.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range norm.NFKD.String(text) {
		if isIgnorable(r) {
			continue
		}
		// Through upper case, so that ς meets σ and ı meets i.
		r = unicode.ToLower(unicode.ToUpper(r))
		if plain := plainSpelling(r); plain != "" {
			b.WriteString(plain)
		} else {
			b.WriteRune(r)
		}
	}
	return norm.NFC.String(b.String())
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// isIgnorable reports whether r is an accent, a Hebrew or Arabic vowel point, or invisible.
func isIgnorable(r rune) bool {
	switch {
	case r < 0xAD:
		return false
	case r < 0x700:
		return r == 0xAD || r == 'ـ' || unicode.Is(unicode.Mn, r)
	}
	return 0x1DC0 <= r && r <= 0x1DFF || 0x200B <= r && r <= 0x200F || 0xFE00 <= r && r <= 0xFE0F || r == 0xFEFF
}

// plainSpelling covers what Unicode does not decompose.
func plainSpelling(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'þ':
		return "th"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ', 'ð':
		return "d"
	case 'ħ':
		return "h"
	case '‘', '’', 'ʼ':
		return "'"
	case '“', '”':
		return `"`
	case '‐', '–', '—':
		return "-"
	}
	return ""
}
