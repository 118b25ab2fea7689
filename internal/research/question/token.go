package question

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/value"
)

type tokenKind uint8

const (
	end tokenKind = iota // what lies outside the text
	word
	digits
	sign
)

// A token is a word, a number or one other character. "16GB" is two tokens, as "16 GB" is.
type token struct {
	raw, text  string // text is folded, and without apostrophes and an abbreviation's dots
	start, end int
	kind       tokenKind
	glued      bool // no space comes before it
	hyphened   bool // a hyphen joins it to the token before
}

type tokens []token

func tokenize(s string) tokens {
	out := make(tokens, 0, len(s)/4+1)
	glued, hyphened := false, false
	for i := 0; i < len(s); {
		r, width := utf8.DecodeRuneInString(s[i:])
		t := token{kind: sign, start: i, end: i + width, glued: glued, hyphened: hyphened}
		switch next, _ := utf8.DecodeRuneInString(s[t.end:]); {
		case unicode.IsSpace(r) || r == '_' || r == '®' || r == '™':
			i, glued, hyphened = t.end, false, false
			continue
		case (r == '-' || r == '‑') && glued && unicode.IsLetter(next):
			i, hyphened = t.end, true
			continue
		case isDigit(r):
			t.kind, t.end = digits, numberEnd(s, i)
		case unicode.IsLetter(r):
			t.kind, t.end = word, wordEnd(s, i)
		case next == '=' && strings.ContainsRune("<>!=", r):
			t.end++
		}
		t.raw = s[t.start:t.end]
		if t.text = t.raw; t.kind == word {
			t.text = strings.Map(dropMarks, value.Fold(t.raw))
		}
		out, i, glued, hyphened = append(out, t), t.end, true, false
	}
	return out
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func dropMarks(r rune) rune {
	if r == '\'' || r == '’' || r == '.' {
		return -1
	}
	return r
}

func numberEnd(s string, i int) int {
	for i < len(s) && (isDigit(rune(s[i])) || (s[i] == '.' || s[i] == ',') && i+1 < len(s) && isDigit(rune(s[i+1]))) {
		i++
	}
	return i
}

// wordEnd keeps "women's", "U.S." and "C++" whole.
func wordEnd(s string, start int) int {
	for i := start; i < len(s); {
		r, width := utf8.DecodeRuneInString(s[i:])
		next, size := utf8.DecodeRuneInString(s[i+width:])
		after, _ := utf8.DecodeRuneInString(s[i+width+size:])
		switch {
		case unicode.IsLetter(r), unicode.IsMark(r), isDigit(r):
		case (r == '\'' || r == '’') && unicode.IsLetter(next):
		case r == '.' && (i-start == 1 || i-start > 2 && s[i-2] == '.') && unicode.IsLetter(next) && !unicode.IsLetter(after):
		case i-start == 1 && r == '#':
			return i + 1
		case i-start == 1 && r == '+' && next == '+':
			return i + 2
		default:
			return i
		}
		i += width
	}
	return len(s)
}

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) last() token { return ts.at(len(ts) - 1) }

// match returns how many tokens from i on spell one of the phrases, which are
// separated by "|". The longest wins; none is 0.
func (ts tokens) match(i int, phrases string) int {
	longest, first := 0, ts.at(i).text
	if first == "" || !strings.Contains(phrases, first) {
		return 0
	}
	for phrase := range strings.SplitSeq(phrases, "|") {
		n := 0
		for part := range strings.FieldsSeq(phrase) {
			if ts.at(i+n).text != part {
				n = 0
				break
			}
			n++
		}
		longest = max(longest, n)
	}
	return longest
}

// skip returns the index after any run of the phrases.
func (ts tokens) skip(i int, phrases string) int {
	for n := ts.match(i, phrases); n > 0; n = ts.match(i, phrases) {
		i += n
	}
	return i
}

// A meaning is what some phrases stand for.
type meaning[T any] struct {
	phrases string
	is      T
}

// lookup returns the meaning of the longest phrase at i, and its length.
func lookup[T any](ts tokens, i int, table []meaning[T]) (found T, length int) {
	for _, m := range table {
		if n := ts.match(i, m.phrases); n > length {
			found, length = m.is, n
		}
	}
	return found, length
}

// is reports whether the token is one of the words, which are separated by "|".
func (t token) is(words string) bool { return among(t.text, words) }

// among reports whether a word is one of some, which are separated by "|".
func among(word, words string) bool {
	for from := 0; word != ""; from++ {
		i := strings.Index(words[from:], word)
		if i < 0 {
			break
		}
		from += i
		if to := from + len(word); (from == 0 || words[from-1] == '|') && (to == len(words) || words[to] == '|') {
			return true
		}
	}
	return false
}

// proper reports whether the token is written as a name is: "Sony", "iPhone".
func (t token) proper() bool { return t.kind == word && strings.ContainsFunc(t.raw, unicode.IsUpper) }

func (t token) abbreviation() bool {
	return t.proper() && (len(t.raw) == 1 || strings.Contains(t.raw, ".") || t.is("co|st|mt|ft|dr|mr|mrs|jr|sr|dept|prof")) || t.is("v|vs")
}

func (t token) plural() bool {
	possessive := strings.ContainsAny(t.raw, "'’")
	return t.kind == word && !possessive && singular(t.text) != t.text && !t.is("mens|womens|kids|boys|girls|ladies|graphics|sports|sales")
}

// String spells the tokens as they were written, less what lay between them.
func (ts tokens) String() string {
	var b strings.Builder
	for i, t := range ts {
		switch {
		case i == 0:
		case t.hyphened:
			b.WriteByte('-')
		case t.start != ts[i-1].end:
			b.WriteByte(' ')
		}
		b.WriteString(t.raw)
	}
	return b.String()
}

// stems returns the stems of the words and numbers.
func (ts tokens) stems() []string {
	out := make([]string, 0, len(ts))
	for _, t := range ts {
		if t.kind != sign {
			out = append(out, stem(t.text))
		}
	}
	return out
}

// key is the form in which two spellings of a phrase are equal.
func key(phrase string) string { return strings.Join(tokenize(phrase).stems(), " ") }

func singular(w string) string {
	if !strings.HasSuffix(w, "s") && w != "people" && w != "children" {
		return w
	}
	switch w {
	case "people":
		return "person"
	case "children":
		return "child"
	case "knives", "wives":
		return w[:len(w)-3] + "fe"
	case "shelves", "scarves", "wolves", "loaves":
		return w[:len(w)-3] + "f"
	case "lenses", "buses", "campuses", "statuses", "canvases", "potatoes", "tomatoes", "heroes":
		return w[:len(w)-2]
	case "movies", "cookies", "hoodies", "beanies", "smoothies", "calories", "brownies", "headaches", "niches", "skis", "apis", "taxis", "gpus", "cpus", "menus", "skus":
		return w[:len(w)-1]
	case "news", "lens", "series", "species", "canvas", "gas", "ios", "has", "was", "does", "this", "yes", "its", "aws":
		return w
	}
	switch n := len(w); {
	case n < 3 || strings.HasSuffix(w, "ss") || strings.HasSuffix(w, "us") || strings.HasSuffix(w, "is"):
		return w
	case n > 4 && strings.HasSuffix(w, "ies"):
		return w[:n-3] + "y"
	case strings.HasSuffix(w, "sses") || strings.HasSuffix(w, "xes") || strings.HasSuffix(w, "ches") || strings.HasSuffix(w, "shes"):
		return w[:n-2]
	default:
		return w[:n-1]
	}
}

// stem makes "cancelled", "canceling" and "cancels" one word. It leaves short
// stems alone, where an ending makes another word: "used", "boxing".
func stem(w string) string {
	const shortest = 6
	w = singular(w)
	for _, ending := range []string{"ing", "ed"} {
		if base, ok := strings.CutSuffix(w, ending); ok && len(base) >= shortest {
			if strings.HasSuffix(base, "ll") {
				return base[:len(base)-1]
			}
			return base
		}
	}
	return w
}
