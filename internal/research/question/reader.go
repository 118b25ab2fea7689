package question

import (
	"slices"
	"strings"
	"time"
)

// A reader goes through a question once, left to right. Dates, quantities and
// orders are recognised where they stand. Other words gather in a phrase, which
// the next linking word turns into the entity or a criterion.
type reader struct {
	text   string
	tokens tokens
	now    time.Time
	out    *Parsed

	start, i    int // where the reading began, and where it is
	wantsEntity bool
	plural      bool // the entity is
	single      bool // a superlative asks for one row, unless the entity is plural
	clause
	previous clause
	criteria []Criterion
	starts   []int // the first token of each of criteria
	mixedOr  bool  // the last criterion is an "or" of unlike things

	remarks   []string // see aside
	inherited int      // how many criteria were there before this reading
	lost      bool     // the question is not of a shape that "and" can join
}

// A clause is what has been read since the last criterion.
type clause struct {
	from   int // its first token
	phrase tokens
	link
	not    bool
	joiner string // "or", "and", "," or ";"

	atLeast bool // it is a quantity that began so
	bare    bool // it is a quantity with no comparison
}

func newReader(text string, now time.Time, out *Parsed) *reader {
	return &reader{text: text, tokens: written(tokenize(text)), now: now.UTC(), out: out, inherited: len(out.Criteria)}
}

func (r *reader) read() {
	r.readClauses()
	if r.single && r.out.Limit == 0 && !r.plural {
		r.out.Limit = 1
	}
	if r.out.Limit > 0 && r.out.Order == nil {
		r.out.assume("the question says no order, so rows are taken as they come")
	}
	r.audit()
}

func (r *reader) readClauses() {
	for r.start, r.from = r.i, r.i; r.i < len(r.tokens); {
		if r.entityEnded() {
			r.flush()
		}
		joined := r.tokens[r.i].hyphened && len(r.phrase) > 0
		if joined || !r.recognise() {
			r.take(1)
		}
	}
	r.drop(idleVerbs)
	r.flush()
	if r.not || r.negates || r.explicit { // "that are not"
		r.push(Criterion{Text: r.textOf(r.from, r.i), Kind: Unclear})
	}
}

// recognise reads whatever starts here, unless it is just another word of the phrase.
func (r *reader) recognise() bool {
	return r.quotation() || r.columns() || r.i > r.start && r.aside() || r.binding() || r.order() || r.clock() || r.date() || r.none() || r.quantity() ||
		r.idiom() || r.join() || r.linking()
}

func (r *reader) textOf(from, to int) string {
	if to = min(to, len(r.tokens)); from >= to {
		return ""
	}
	text := strings.Join(strings.Fields(r.text[r.tokens[from].start:r.tokens[to-1].end]), " ")
	return strings.Trim(text, ",;.?!:( ")
}

func (r *reader) take(n int) {
	r.phrase = append(r.phrase, r.tokens[r.i:r.i+n]...)
	r.i += n
}

// inEntity reports whether the phrase being read is the thing asked for.
func (r *reader) inEntity() bool { return r.wantsEntity && r.kind == "" && !r.not }

// entityEnded reports whether the words from here on follow the entity, as in "kettles my aunt likes", and not "solutions engineers".
func (r *reader) entityEnded() bool {
	last := r.phrase.last()
	if r.inEntity() && broad(tokens{last}) && r.tokens[r.i].is(verbs) && !r.tokens[r.i].plural() && !r.tokens[r.i].hyphened && !r.content(r.i+1) {
		return true // "which repo gained the most stars"
	}
	if !r.inEntity() || !last.plural() || last.proper() && last.start > 0 || r.tokens[r.i].kind != word || r.tokens[r.i].glued || isJoiner(r.tokens[r.i]) {
		return false
	}
	for i := r.i; r.content(i); i++ {
		if f, _ := r.tokens.fieldAt(i); r.tokens[i].plural() && f.sort == 0 && !r.tokens[r.i].is(opinions+"|"+verbs) && !r.tokens[i].proper() {
			return false
		}
	}
	return !last.proper() || r.tokens[r.i].is(opinions+"|"+verbs) // "Philips kettle"
}

// content reports whether the token at i would go into a phrase.
func (r *reader) content(i int) bool {
	_, linked := lookup(r.tokens, i, links)
	_, compared := lookup(r.tokens, i, comparators)
	t := r.tokens.at(i)
	return t.kind == word && linked+compared+r.tokens.match(i, fillers) == 0 && !t.is(negations) && !t.is("and|or|nor|but|a|an|the")
}

// idiom reads set phrases that would otherwise be split at a linking word.
func (r *reader) idiom() bool {
	ts := r.tokens
	_, n := ts.conceptAt(r.i)
	switch t := ts[r.i]; {
	case n > 1 && r.inEntity() && len(r.phrase) == 0 && !r.content(r.i) && !r.content(r.i+n): // "what is on sale"
		r.kind = Feature
		r.take(n)
	case n > 1 && r.inEntity() && !slices.ContainsFunc(r.phrase, token.plural):
		r.take(n)
	case n > 1 && !r.content(r.i):
		r.flush()
		r.take(n)
		r.flush()
	case n > 1:
		r.take(n)
	case ts.match(r.i, allKinds) > 0:
		r.take(ts.match(r.i, allKinds))
	case t.raw == "A" && len(r.phrase) > 0 && (!ts.at(r.i+1).proper() || !ts.at(r.i+2).proper()): // Series A
		r.take(1)
	case t.text == "the" && r.phrase.last().text == "of", t.is("of|the|&") && r.phrase.last().proper() && ts.at(ts.skip(r.i, "of|the|&")).proper() && (!r.inEntity() || !r.phrase.last().plural()):
		r.take(1) // Bank of America
	case t.text == "." && t.glued && r.phrase.last().abbreviation() && ts.at(r.i+1).kind == word:
		r.take(1)
	case t.is(".|/|'|’") && t.glued && ts.at(r.i+1).glued && len(r.phrase) > 0 && (t.text != "/" || ts.at(r.i+1).kind == digits),
		t.text == "." && !t.glued && ts.at(r.i+1).glued:
		r.take(1) // node.js, f/2.8, .NET
	case t.kind == word && ts.at(r.i+1).hyphened, t.raw == strings.ToUpper(t.raw) && t.is("it|or|in|me|on") && r.text != strings.ToUpper(r.text) && (t.text == "it" || ts.at(r.i-1).text == ","):
		r.take(1) // in-ear, IT jobs, Portland, OR
	default:
		return false
	}
	return true
}
