package value

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// listed reports whether word is one of the space-separated words.
func listed(words, word string) bool {
	for w := range strings.SplitSeq(words, " ") {
		if w == word {
			return true
		}
	}
	return false
}

// runeAt returns the rune at s[i] and its width, which is 0 at the end.
func runeAt(s string, i int) (rune, int) {
	if i >= len(s) {
		return 0, 0
	}
	if s[i] < utf8.RuneSelf {
		return rune(s[i]), 1
	}
	return utf8.DecodeRuneInString(s[i:])
}

// runeBefore returns the rune that ends at s[i] and its width, which is 0 at the start.
func runeBefore(s string, i int) (rune, int) {
	if i == 0 {
		return 0, 0
	}
	return utf8.DecodeLastRuneInString(s[:i])
}

// digitAt returns the value and width of the digit at s[i]; the width is 0 if there is none.
func digitAt(s string, i int) (digit, width int) {
	if i >= len(s) {
		return 0, 0
	}
	switch c := s[i]; {
	case '0' <= c && c <= '9':
		return int(c - '0'), 1
	case c != 0xD9 && c != 0xDB && c != 0xE0 && c != 0xEF: // the first bytes of the digits below
		return 0, 0
	}
	r, width := utf8.DecodeRuneInString(s[i:])
	for _, zero := range [...]rune{'٠', '۰', '०', '০', '๐', '０'} {
		if zero <= r && r <= zero+9 {
			return int(r - zero), width
		}
	}
	return 0, 0
}

func isDigitAt(s string, i int) bool {
	_, width := digitAt(s, i)
	return width > 0
}

// nextDigit returns the index of the first digit from i on, or -1.
func nextDigit(s string, i int) int {
	for ; i < len(s); i++ {
		if c := s[i]; '0' <= c && c <= '9' || c >= 0xD9 && isDigitAt(s, i) {
			return i
		}
	}
	return -1
}

// digitRun is a run of digits. Its value is meaningful up to 18 digits.
type digitRun struct{ value, count, end int }

func digitsAt(s string, i int) digitRun {
	run := digitRun{end: i}
	for {
		digit, width := digitAt(s, run.end)
		if width == 0 {
			return run
		}
		run = digitRun{run.value*10 + digit, run.count + 1, run.end + width}
	}
}

// isBlank also takes the invisible marks that locales put around numbers.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u200e' || r == '\u200f' || r == '\ufeff'
}

func trim(s string) string { return strings.TrimFunc(s, isBlank) }

// skip returns the index after the blanks, and any of the given runes, at s[i].
func skip(s string, i int, also string) int {
	for {
		r, width := runeAt(s, i)
		if width == 0 || !isBlank(r) && !strings.ContainsRune(also, r) {
			return i
		}
		i += width
	}
}

// skipBack is skip, leftwards.
func skipBack(s string, i int, also string) int {
	for {
		r, width := runeBefore(s, i)
		if width == 0 || !isBlank(r) && !strings.ContainsRune(also, r) {
			return i
		}
		i -= width
	}
}

// isWordRune reports whether r continues a word. East Asian scripts put no
// spaces between words, so their letters never do.
func isWordRune(r rune) bool {
	return r < 0x2E80 && (unicode.IsLetter(r) || r >= 0x300 && unicode.IsMark(r))
}

// wordEnd returns the end of the word that starts at s[i].
func wordEnd(s string, i int) int {
	for {
		r, width := runeAt(s, i)
		if !isWordRune(r) {
			return i
		}
		i += width
	}
}

// wordStart returns the start of the word that ends at s[i].
func wordStart(s string, i int) int {
	for {
		r, width := runeBefore(s, i)
		if !isWordRune(r) {
			return i
		}
		i -= width
	}
}

// skipWord returns the index after the word at s[i] if it is one of words, and i otherwise.
func skipWord(s string, i int, words string) int {
	end := wordEnd(s, i)
	for w := range strings.SplitSeq(words, " ") {
		if len(w) == end-i && strings.EqualFold(w, s[i:end]) {
			return end
		}
	}
	return i
}

// skipRune returns the index after the rune at s[i] if it is in set, and i otherwise.
func skipRune(s string, i int, set string) int {
	if r, width := runeAt(s, i); width > 0 && strings.ContainsRune(set, r) {
		return i + width
	}
	return i
}

// startsToken reports whether s[i] is not the middle of a word or a number.
func startsToken(s string, i int) bool {
	r, _ := runeBefore(s, i)
	return !isWordRune(r) && !unicode.IsDigit(r)
}
