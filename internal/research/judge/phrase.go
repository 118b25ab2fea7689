package judge

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A phrase is words to look for. They match without case, accents or plural, however they are spaced or hyphenated.
type phrase struct {
	words  []string
	joined string
	// code is set for an abbreviation such as "IT" or "US", which matches only in capitals.
	code string
}

func newPhrase(text string) phrase {
	const longestCode = 2
	p := phrase{words: words.Texts(text)}
	p.joined = strings.Join(p.words, "")
	if len(p.joined) == longestCode && text != strings.ToLower(text) && text == strings.ToUpper(text) && !strings.ContainsAny(text, "0123456789") {
		p.code = strings.ToUpper(p.joined)
	}
	return p
}

func newPhrases(texts []string) (all []phrase) {
	for _, text := range texts {
		if p := newPhrase(text); p.joined != "" {
			all = append(all, p)
		}
	}
	return all
}

// A hit is a phrase's place in a field: its words from first to last.
type hit struct {
	field       *field
	first, last int
	loose       bool // only the stems agree
}

func (p phrase) hits(f *field) iter.Seq[hit] {
	return func(yield func(hit) bool) {
		text := f.words()
		for first, w := range text {
			if w.Text == "" || w.Text[0] != p.joined[0] {
				continue
			}
			h, ok := p.hitAt(f, first)
			if !ok {
				continue
			}
			// Spacing changes a number: "1.5" is not "15".
			if h.loose = h.loose || slices.ContainsFunc(text[h.first:h.last+1], p.lacksNumber); !yield(h) {
				return
			}
		}
	}
}

func (p phrase) lacksNumber(w words.Word) bool {
	return isNumber(w.Text) && !slices.Contains(p.words, w.Text)
}

func (p phrase) hitAt(f *field, first int) (hit, bool) {
	text, rest := f.words(), p.joined
	for last := first; last < len(text); last++ {
		h, word := hit{field: f, first: first, last: last}, text[last].Text
		if p.code != "" && word == rest {
			return h, strings.ReplaceAll(f.text[text[first].Start:text[last].End], ".", "") == p.code
		}
		if p.code == "" && words.Same(word, rest) {
			return h, true
		}
		tail, continues := strings.CutPrefix(rest, word)
		if !continues {
			// "Canceled" and "cancelled" are one form, spelt in two ways.
			h.loose = len(word) < 2 || len(rest) < 2 || word[len(word)-2:] != rest[len(rest)-2:] || strings.HasSuffix(word, "s")
			return h, p.code == "" && words.Related(word, rest)
		}
		if words.Related(word, rest) && (last+1 == len(text) || !strings.HasPrefix(tail, text[last+1].Text)) {
			h.loose = true
			return h, true
		}
		rest = tail
	}
	return hit{}, false
}

func (h hit) start() int    { return h.field.split[h.first].Start }
func (h hit) end() int      { return h.field.split[h.last].End }
func (h hit) quote() string { return h.field.quoteAt(h.start(), h.end()) }

// whole reports whether the hit is all that its field says.
func (h hit) whole() bool { return h.first == 0 && h.last == len(h.field.split)-1 }

// around returns the words of the hit's clause that come before it and after it.
func (h hit) around() (before, after []words.Word) {
	from, to := h.field.clause(h.start(), h.end())
	text, first, last := h.field.split, h.first, h.last
	for first > 0 && text[first-1].Start >= from {
		first--
	}
	for last+1 < len(text) && text[last+1].End <= to {
		last++
	}
	return text[first:h.first], text[h.last+1 : last+1]
}

// gaps returns what stands between the hit and the words on either side.
func (h hit) gaps() (before, after string) {
	text := h.field.split
	if h.first > 0 {
		before = h.field.text[text[h.first-1].End:h.start()]
	}
	if h.last+1 < len(text) {
		after = h.field.text[h.end():text[h.last+1].Start]
	}
	return before, after
}

// coordinated reports whether the hit is one of several things that are named together.
func (h hit) coordinated() bool {
	before, after := h.around()
	gapBefore, gapAfter := h.gaps()
	return strings.ContainsAny(gapBefore+gapAfter, "&/") || strings.Contains(gapBefore, ",") && strings.Contains(gapAfter, ",") ||
		endsWith(before, "and", "or") || startsWith(after, "and", "or")
}

var negations = []string{"no", "not", "non", "without", "never", "none", "false"}

// denied reports whether the text says the opposite: "not waterproof", "gluten-free", "Pool: none".
func (h hit) denied() bool {
	before, after := h.around()
	_, gap := h.gaps()
	return endsWith(before, negations...) || len(before) == 1 && before[0].Text == "0" || gap == "-" && startsWith(after, "free") ||
		(strings.Contains(gap, ":") || startsWith(after, "not")) && startsWith(after, negations...)
}

var deniedAfter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(:| is| are| was| were| will| can)?( ?not|n['’]t|( \w+ly)? (not|never|no longer|prohibited|forbidden|unavailable|n/a))\b`)
})

// hedged reports whether words around the hit may change its sense: "near a pool", "faux leather", "in stock soon".
func (h hit) hedged() bool {
	before, after := h.around()
	has := func(text []words.Word, hedges ...string) bool {
		hedges = append(hedges, "near", "nearby", "also", "like", "closed", "request", "optional", "inspired", "compatible")
		return slices.ContainsFunc(text, func(w words.Word) bool { return slices.Contains(hedges, w.Text) })
	}
	if has(before[max(0, len(before)-3):], "from", "faux", "lacks", "lacking") || has(after[:min(len(after), 2)], "look", "effect", "style", "soon") {
		return true
	}
	if startsWith(after, "free") || endsWith(before, "zero") || endsWith(before, "of") && endsWith(before[:len(before)-1], "free") { // "sugar free", but also "parking free"
		return true
	}
	// "Pets are not allowed" is a no, and "the pool is not heated" is not.
	if deniedAfter().MatchString(h.field.text[h.end():]) {
		return true
	}
	// "There is no gym, sauna or pool": a negation reaches past commas, to the end of its sentence.
	sentence := strings.LastIndexAny(h.field.text[max(0, h.start()-80):h.start()], ".;!?|•") + 1 + max(0, h.start()-80)
	reach := h.first
	if h.field.isTitle() { // which is no sentence
		reach = min(len(before), 2)
	}
	for i := h.first - 1; i >= h.first-reach && h.field.split[i].Start >= sentence; i-- {
		w := h.field.split[i]
		if contracted := strings.HasSuffix(value.Fold(h.field.text[w.Start:w.End]), "n't"); contracted || slices.Contains(negations, w.Text) {
			return true
		}
	}
	return false
}

// inCompound reports whether a hyphen makes the hit a part of another word: "semi-detached", "Go-to-Market". "Python-based" keeps its sense.
func (h hit) inCompound() bool {
	before, after := h.gaps()
	text := h.field.split
	return before == "-" && !isNumber(text[h.first-1].Text) || after == "-" && words.Stop(text[h.last+1].Text)
}

// attached reports whether the hit names what the row is for or comes with: "lens for Sony", "camera with lens".
func (h hit) attached() bool {
	before, _ := h.around()
	return slices.ContainsFunc(before, func(w words.Word) bool {
		return w.Text == "for" || w.Text == "with" || strings.HasPrefix(h.field.text[w.Start:], "w/") || w.Text == "fits"
	})
}

// modifies reports whether a plain word follows the hit, which may then only describe it: "monitor arm".
func (h hit) modifies() bool {
	_, after := h.around()
	if _, gap := h.gaps(); len(after) == 0 || gap != " " || words.Stop(after[0].Text) || isNumber(after[0].Text) || len(after[0].Text) < 3 {
		return false
	}
	written := h.field.text[after[0].Start:after[0].End]
	next, _ := utf8.DecodeRuneInString(h.field.text[after[0].End:])
	isCode := written == strings.ToUpper(written) && h.field.text != strings.ToUpper(h.field.text) || unicode.IsDigit(next)
	return !isCode
}

// inLongerName reports whether a capitalised word adjoins the hit: "South San Francisco", "Dublin Road".
func (h hit) inLongerName() bool {
	before, after := h.around()
	gapBefore, gapAfter := h.gaps()
	capitalised := func(w words.Word) bool {
		written := h.field.text[w.Start:w.End]
		return written != strings.ToLower(written) && written != strings.ToUpper(written) && !words.Stop(w.Text)
	}
	return len(before) > 0 && gapBefore == " " && capitalised(before[len(before)-1]) || len(after) > 0 && gapAfter == " " && capitalised(after[0])
}

func startsWith(text []words.Word, wanted ...string) bool {
	return len(text) > 0 && slices.Contains(wanted, text[0].Text)
}

func endsWith(text []words.Word, wanted ...string) bool {
	return len(text) > 0 && slices.Contains(wanted, text[len(text)-1].Text)
}

// partOfWord returns the first field in which the phrase is a part of a longer word, as in a German compound.
func (p phrase) partOfWord(r *record) *field {
	const shortest = 4 // "men" is in too many words
	for i := range r.fields {
		f := &r.fields[i]
		if len(p.joined) >= shortest && slices.ContainsFunc(f.words(), func(w words.Word) bool { return strings.Contains(w.Text, p.joined) }) {
			return f
		}
	}
	return nil
}

// A wordsTest looks for literal words anywhere in the row.
type wordsTest struct {
	query.Words
	phrases []phrase
}

func newWordsTest(w query.Words) *wordsTest { return &wordsTest{w, newPhrases(w.Any)} }

func (t *wordsTest) apply(r *record) outcome {
	if t.Not {
		return t.contains(r).not()
	}
	return t.contains(r)
}

func (t *wordsTest) contains(r *record) outcome {
	best := decided(false, "the row does not have the words")
	for _, p := range t.phrases {
		for i := range r.fields {
			for h := range p.hits(&r.fields[i]) {
				if !h.loose {
					return decided(true, h.quote())
				}
				best = leaning(true, unclearWords, h.quote()).forGood()
			}
		}
		if f := p.partOfWord(r); f != nil {
			best = leaning(true, unclearWords, f.quote()).forGood()
		}
	}
	for _, text := range t.Any { // signs, such as "★"
		for i := range r.fields {
			if f := &r.fields[i]; len(t.phrases) < len(t.Any) && len(words.Split(text)) == 0 && strings.Contains(value.Fold(f.text), value.Fold(text)) {
				return decided(true, f.quote())
			}
		}
	}
	return best
}
