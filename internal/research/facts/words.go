package facts

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/value"
	"errand/internal/base/words"
)

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool   { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
func hasDigit(s string) bool   { return strings.ContainsAny(s, "0123456789") }
func hasLetter(s string) bool  { return strings.ContainsFunc(s, unicode.IsLetter) }
func isWordRune(r rune) bool   { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
func hasContent(s string) bool { return strings.ContainsFunc(s, isWordRune) }

func isNonASCIILetter(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }

func startsLower(s string) bool { return s != "" && 'a' <= s[0] && s[0] <= 'z' }

// split yields the words of a text or of a name in code: "ISBN-13", "datePosted".
func split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, last := -1, ' '
		for i, r := range text {
			inWord := isWordRune(r)
			turns := unicode.IsLower(last) && unicode.IsUpper(r) || unicode.IsDigit(last) != unicode.IsDigit(r)
			if start >= 0 && (!inWord || turns) {
				if !yield(text[start:i]) {
					return
				}
				start = -1
			}
			last = r
			if inWord && start < 0 {
				start = i
			}
		}
		if start >= 0 {
			yield(text[start:])
		}
	}
}

// wordsOf returns a text's words, folded.
func wordsOf(text string) (found []string) {
	for word := range split(text) {
		found = append(found, value.Fold(word))
	}
	return found
}

// A set holds lower-case words.
type set map[string]bool

func setOf(list string) set {
	s := set{}
	for word := range strings.FieldsSeq(list) {
		s[word] = true
	}
	return s
}

// in reports whether a text has one of the words.
func (s set) in(text string) bool {
	for word := range split(text) {
		if s[strings.ToLower(word)] {
			return true
		}
	}
	return false
}

// sameWord reports whether two folded words are forms of one: "founded" and "founding".
func sameWord(a, b string) bool {
	const sharedStart = 4 // spares stemming nearly every pair
	if a == b || len(a) < sharedStart || len(b) < sharedStart || a[:sharedStart] != b[:sharedStart] {
		return a == b
	}
	return words.Related(a, b) || strings.ReplaceAll(a, "z", "s") == strings.ReplaceAll(b, "z", "s")
}

// abbreviates reports whether short is word with letters left out: "Pub" and "Beds" keep its start, "Ht" and "Dept" some later consonants.
func abbreviates(short, word string) bool {
	const shortWord = 6 // two letters could stand for any longer one
	if len(short) < 2 || len(short) > 5 || len(word) < len(short)+2 || short[0] != word[0] || len(short) == 2 && len(word) > shortWord {
		return false
	}
	if start := strings.TrimSuffix(short, "s"); len(start) > 2 && strings.HasPrefix(word, start) {
		return len(start) == 3 || start != short && strings.HasSuffix(word, "s")
	}
	rest := word
	for i := range len(short) {
		_, after, found := strings.Cut(rest, short[i:i+1])
		if !found || strings.Contains("aeiou", short[i:i+1]) && i > 0 && !strings.HasPrefix(word, short[:min(len(short), 3)]) {
			return false
		}
		rest = after
	}
	return short[len(short)-1] == word[len(word)-1] || len(short) == 2 && short[1] == word[1]
}

// shared returns the share of a's words that b has.
func shared(a, b []string) float64 {
	count := 0
	for _, word := range a {
		if slices.Contains(b, word) {
			count++
		}
	}
	return float64(count) / float64(max(len(a), 1))
}

// separators stand between the values on one line.
const separators = "|•·»›"

// parts yields the stretches of a line between its separators.
func parts(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if !yield(strings.TrimSpace(part)) {
				return
			}
		}
	}
}

// trimValue drops the punctuation around a value.
func trimValue(text string) string {
	text = strings.TrimLeft(text, " :：,;#〉"+separators)
	text = strings.TrimPrefix(strings.TrimPrefix(text, "- "), "– ")
	text = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(text, " ,;(〉"+separators), " -"), " /")
	if strings.HasSuffix(text, ")") && !strings.Contains(text, "(") {
		return text[:len(text)-1]
	}
	return text
}
