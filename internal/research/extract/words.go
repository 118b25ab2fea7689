package extract

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/words"
)

// splitName yields the lower-case words of a phrase or of a name in any style:
// "jobCard__title-2" is job, card, title.
func splitName(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, lower := -1, false
		for i, r := range s {
			letter := unicode.IsLetter(r) || unicode.IsMark(r)
			if start >= 0 && (!letter || lower && unicode.IsUpper(r)) {
				if !yield(strings.ToLower(s[start:i])) {
					return
				}
				start = -1
			}
			if letter && start < 0 {
				start = i
			}
			lower = unicode.IsLower(r)
		}
		if start >= 0 {
			yield(strings.ToLower(s[start:]))
		}
	}
}

func hasWord(s string, wanted ...string) bool {
	for w := range splitName(s) {
		if slices.Contains(wanted, w) {
			return true
		}
	}
	return false
}

// among reports whether a word, or its singular or plural, is in a list.
func among(list []string, word string) bool { return indexOfWord(list, word) >= 0 }

func indexOfWord(list []string, word string) int {
	return slices.IndexFunc(list, func(other string) bool { return words.Same(other, word) })
}

// classes yields the class names that say what an element is. It leaves out
// those for a passing state or a position, and any that CSS would need escaped.
func classes(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for class := range strings.FieldsSeq(list) {
			if identifier(class) && !isStateClass(class) && !yield(class) {
				return
			}
		}
	}
}

func identifier(s string) bool {
	for i := range len(s) {
		c := s[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'
		if !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return s != ""
}

func isStateClass(class string) bool {
	switch class[strings.LastIndexAny(class, "-_")+1:] {
	case "odd", "even", "first", "last", "active", "selected", "alt", "clearfix", "lazyload", "lazyloaded", "loaded":
		return len(class) <= 10 || strings.Contains(class, "row") || strings.Contains(class, "--")
	}
	return strings.HasPrefix(class, "is-") || strings.HasPrefix(class, "has-") || strings.HasPrefix(class, "ng-")
}

func hasClass(list, class string) bool {
	for from := 0; ; from++ {
		at := strings.Index(list[from:], class)
		if at < 0 || class == "" {
			return false
		}
		from += at
		if end := from + len(class); (from == 0 || list[from-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return true
		}
	}
}

// mix and hash are FNV-1a, so that results are the same on every run.
func mix(h, v uint64) uint64 { return (h ^ v ^ v>>32) * 1099511628211 }

func hash(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * 1099511628211
	}
	return h
}
