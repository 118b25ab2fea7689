// Package words splits text into words and tells when two are forms of one. It holds errand's one
// stemmer, Snowball's English one, and finds the web addresses in a sentence.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"errand/internal/base/value"
)

// A Word is a run of letters or of digits, without case and accents. It stands at text[Start:End].
type Word struct {
	Text       string
	Start, End int
}

// Split returns the words of a text. Letters and digits are parted, so "RTX4090" is two words. In scripts
// written without spaces each character is a word. "C++" and "C#" keep their signs, and "men's" is "mens".
func Split(text string) []Word {
	all := make([]Word, 0, len(text)/5+1)
	for at := 0; at < len(text); {
		r, width := utf8.DecodeRuneInString(text[at:])
		kind := classOf(r)
		if kind == separator {
			at += width
			continue
		}
		end := wordEnd(text, at+width, kind)
		all = append(all, Word{strings.ReplaceAll(value.Fold(text[at:end]), "'", ""), at, end})
		at = end
	}
	return all
}

// Texts returns the words of a text without their places.
func Texts(text string) []string {
	split := Split(text)
	texts := make([]string, len(split))
	for i, w := range split {
		texts[i] = w.Text
	}
	return texts
}

type class uint8

const (
	separator class = iota
	letter
	digit
	unspaced
)

func classOf(r rune) class {
	const firstUnspaced = 0x0E00 // Thai; no table need be searched below it
	switch {
	case unicode.IsDigit(r):
		return digit
	case r >= firstUnspaced && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.IsLetter(r), r >= utf8.RuneSelf && unicode.IsMark(r):
		return letter
	}
	return separator
}

func wordEnd(text string, at int, kind class) int {
	start := at
	for kind != unspaced && at < len(text) {
		r, width := utf8.DecodeRuneInString(text[at:])
		next, _ := utf8.DecodeRuneInString(text[at+width:])
		apostrophe := kind == letter && (r == '\'' || r == '’') && (next == 's' || next == 'S' || next == 't')
		if classOf(r) != kind && !apostrophe {
			break
		}
		at += width
	}
	if oneLetter := kind == letter && at == start; oneLetter && strings.HasPrefix(text[at:], "++") {
		return at + 2
	} else if oneLetter && strings.HasPrefix(text[at:], "#") {
		return at + 1
	}
	return at
}

// Stem returns what the forms of an English word share: "rated" and "ratings" are both "rate".
func Stem(word string) string { return english.Stem(word, true) }

// Related reports whether two lower-case words have one stem. "Organ" and "organic" do, so it shows
// what a field is called, and only hints at what a thing is.
func Related(a, b string) bool {
	const shared = 3 // stemming is slow, and leaves the first letters alone
	if a == b {
		return true
	}
	return len(a) >= shared && len(b) >= shared && a[:shared] == b[:shared] && Stem(a) == Stem(b)
}

// Same reports whether two lower-case words are equal, or one is the other's regular plural.
func Same(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < 2 || a[0] != b[0] {
		return a == b
	}
	if ending, ok := strings.CutPrefix(b, a); ok {
		return ending == "" || ending == "s" && a != "new" || ending == "es" && strings.ContainsAny(a[len(a)-1:], "sxzho")
	}
	root, ok := strings.CutSuffix(a, "y")
	return ok && len(b) == len(root)+3 && strings.HasPrefix(b, root) && strings.HasSuffix(b, "ies")
}

// Stop reports whether a lower-case word is one of English grammar, such as "the" or "which".
func Stop(word string) bool { return english.IsStopWord(word) }
