package english

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/measure"
	"errand/internal/base/words"
)

// A token is a word, a figure, a quotation or a mark.
type token struct {
	kind       tokenKind
	text       string // in lower case, without apostrophes
	written    string
	start, end int
	figure     measure.Figure
}

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word
	figure
	quotation
	mark
)

var (
	quotedPattern = pattern(`^(?:"([^"]+)"|“([^”]+)”|['‘]([^'’]+)['’](?:\B|$))`)
	// stampPattern matches a date or a time in digits, which would else be read as a figure.
	stampPattern = pattern(`(?i)^(?:\d{4}-\d\d(?:-\d\d)?|\d\d?[/.]\d\d?[/.]\d{2,4}|\d\d?(?::\d\d)? ?[ap]\.?m|\d\d?:\d\d)\b`)
	wordPattern  = pattern(`^(?:(?:\pL\.){2,}|(?:Co|St|Mt|Dr|Mr|Ft)\.|\.?[\pL\pN][\pL\pN\pM]*(?:[-'’./&][\pL\pN\pM]+)*(?:\+\+|#)?)`)
	signPattern  = pattern(`^(?:[<>!]=|.)`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func tokenize(text string) []token {
	var all []token
	for at := 0; at < len(text); {
		if r, width := utf8.DecodeRuneInString(text[at:]); unicode.IsSpace(r) || r == 0 {
			at += width
			continue
		}
		t := tokenAt(text, at)
		if t.written == "" {
			t.written = text[at:t.end]
		}
		t.start, t.text = at, strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(t.written))
		all, at = append(all, t), t.end
	}
	return all
}

func tokenAt(text string, at int) token {
	const longestFigure = 60 // bytes
	rest := text[at:]
	if m := quotedPattern().FindStringSubmatch(rest); m != nil && strings.TrimSpace(m[1]+m[2]+m[3]) != "" {
		return token{kind: quotation, written: strings.TrimSpace(m[1] + m[2] + m[3]), end: at + len(m[0])}
	}
	if stamp := stampPattern().FindString(rest); stamp != "" {
		return token{kind: word, end: at + len(stamp)}
	}
	if f, ok := measure.First(rest[:min(len(rest), longestFigure)], 0, measure.English); ok && f.Start == 0 {
		if next, _ := utf8.DecodeRuneInString(rest[f.End:]); !unicode.IsLetter(next) && !unicode.IsDigit(next) {
			return token{kind: figure, figure: f, end: at + f.End}
		}
	}
	if w := wordPattern().FindString(rest); w != "" && (w[0] != '.' || at == 0 || text[at-1] == ' ') {
		if strings.HasPrefix(strings.ToLower(w), "non-") {
			w = w[:len("non")]
		}
		if after, width := utf8.DecodeRuneInString(rest[len(w):]); strings.HasSuffix(w, "s") && (after == '\'' || after == '’') { // "kids' books"
			w = rest[:len(w)+width]
		}
		return token{kind: word, end: at + len(w)}
	}
	return token{kind: mark, end: at + len(signPattern().FindString(rest))}
}

func wordToken(text string) token { return token{kind: word, text: text, written: text} }

// is reports whether the token is one of some words, which are separated by "|".
func (t token) is(choices string) bool {
	if t.kind != word && t.kind != mark {
		return false
	}
	for choice := range strings.SplitSeq(choices, "|") {
		if t.text == choice {
			return true
		}
	}
	return false
}

// proper reports whether a word is written as a name is.
func (t token) proper() bool {
	return t.kind == quotation || t.kind == word && t.text != "i" && strings.ContainsFunc(t.written, unicode.IsUpper)
}

// code reports whether a word is an abbreviation in capitals, as "IT" and "US" are, whatever else it spells.
func (t token) code() bool {
	return t.kind == word && len(t.text) > 1 && len(t.text) <= 3 && t.written == strings.ToUpper(t.written)
}

func (t token) plural() bool {
	lower := strings.ToLower(t.written)
	singularInS := slices.ContainsFunc([]string{"ss", "us", "is", "'s", "’s", "lens", ".js"}, func(end string) bool { return strings.HasSuffix(lower, end) })
	return t.kind == word && len(t.text) > 2 && strings.HasSuffix(t.written, "s") && !singularInS && !words.Stop(t.text) && !unicode.IsDigit(rune(t.text[0]))
}

// participle reports whether a word ends as "cancelled" does, and "bed" and "speed" do not.
func (t token) participle() bool {
	return len(t.text) > len("bed") && strings.HasSuffix(t.text, "ed") && !strings.HasSuffix(t.text, "eed")
}

// singular is good enough for a search provider and a reader. Rows are matched with the word as it was written.
func singular(t token) string {
	ends := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(t.text, end) })
	}
	switch {
	case !t.plural() || ends("news", "series"):
		return t.text
	case ends("ies") && !ends("movies", "oodies", "ookies") && len(t.text) > len("ties"):
		return strings.TrimSuffix(t.text, "ies") + "y"
	case ends("sses", "xes", "ches", "shes", "lenses", "buses"):
		return strings.TrimSuffix(t.text, "es")
	}
	return strings.TrimSuffix(t.text, "s")
}

// integer returns a figure that is a whole number and nothing more.
func (t token) integer() (int, bool) {
	plain := t.kind == figure && len(t.text) <= 6 && !strings.ContainsFunc(t.text, func(r rune) bool { return r < '0' || r > '9' })
	return int(t.figure.Number), plain
}

// A cursor is a place in a text's tokens. It is a value, so that trying a reading is making a copy.
type cursor struct {
	tokens []token
	at     int
}

func (c cursor) peek(ahead int) token {
	if at := c.at + ahead; at >= 0 && at < len(c.tokens) {
		return c.tokens[at]
	}
	return token{}
}

func (c cursor) done() bool { return c.at >= len(c.tokens) }

// match returns the length of the longest of some phrases, separated by "|", that comes next.
func (c cursor) match(phrases string) (longest int) {
	next := c.peek(0)
	if next.kind != word && next.kind != mark || next.code() && c.peek(1).kind != figure {
		return 0
	}
	for phrase := range strings.SplitSeq(phrases, "|") {
		if !strings.HasPrefix(phrase, next.text) {
			continue
		}
		n := 0
		for part := range strings.SplitSeq(phrase, " ") {
			if t := c.peek(n); !t.is(part) || n > 0 && t.code() {
				n = 0
				break
			}
			n++
		}
		longest = max(longest, n)
	}
	return longest
}

// take moves past one of the phrases, if one comes next.
func (c *cursor) take(phrases string) bool {
	n := c.match(phrases)
	c.at += n
	return n > 0
}

// skip moves past any number of the phrases.
func (c *cursor) skip(phrases string) {
	for c.take(phrases) {
		continue
	}
}

// A choice gives some phrases one meaning.
type choice[T any] struct {
	phrases string
	means   T
}

// takeOne moves past the longest phrase of any choice, and returns its meaning.
func takeOne[T any](c *cursor, choices []choice[T]) (means T, ok bool) {
	longest := 0
	for _, choice := range choices {
		if n := c.match(choice.phrases); n > longest {
			longest, means = n, choice.means
		}
	}
	c.at += longest
	return means, longest > 0
}
