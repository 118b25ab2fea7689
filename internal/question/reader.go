package question

import (
	"cmp"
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

	i           int
	wantsEntity bool
	plural      bool // the entity is
	single      bool // a superlative asks for one row, unless the entity is plural
	clause
	previous clause
	criteria []Criterion
	starts   []int // the first token of each of criteria
	mixedOr  bool  // the last criterion is an "or" of unlike things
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

// A link is what a word such as "by" or "without" says about the phrase after it.
type link struct {
	kind     Kind
	field    string
	negates  bool
	names    bool // the phrase may be a field's name: "with a weight under 2 kg"
	explicit bool // the question named the field itself
	near     bool
}

var links = []meaning[link]{
	{"with|has|have|having|include|includes|including|featuring|features|offering|offer|offers|that offer|support|supports|supporting|using|use|uses|" +
		"requiring|require|requires|come with|comes with|equipped with|compatible with|made of|made from|made with", link{kind: Feature}},
	{"without|lacking|with no|free of|free from|has no|have no", link{kind: Feature, negates: true}},
	{"in|within|inside|across|throughout", link{kind: Name, field: locationField}},
	{"outside|outside of", link{kind: Name, field: locationField, negates: true}},
	{"near|nearby|around|close to", link{kind: Name, field: locationField, near: true}},
	{"by", link{kind: Name, field: makerField}},
	{"from|at", link{kind: Name, field: anyOrigin}},
	{"for|of|on|to|as|against|versus|about|regarding|concerning|involving|related to|relating to|covering|starring|tagged|labeled|labelled", link{kind: Name}},
	{"mentioning|mention|mentions|containing|contain|contains|matching|match|matches|saying|say|says|with the word|with the words|with the phrase|" +
		"the word|the words|the phrase|the term|the keyword", link{kind: Mention}},
	{"called|named|titled|entitled", link{kind: Mention, field: titleField}},
	{"excluding|exclude|except|except for|other than|apart from|aside from|besides|but not|minus|skip|ignore|ignoring|avoid|omit|" +
		"remove|drop|hide|leave out|filter out|get rid of|rather than|instead of|anything but|not including", link{kind: Name, negates: true}},
	{"whose|where", link{names: true}},
}

// anyOrigin is the field of "from" and "at", which may name a maker or a place.
const anyOrigin = "origin"

const (
	negations = "not|no|never|neither|nothing|none|dont|doesnt|didnt|isnt|arent|wasnt|werent|hasnt|havent|wont|cant|cannot|shouldnt|!=|≠"

	// fillers end a phrase and mean nothing.
	fillers = "that|which|who|thats|are|is|was|were|be|been|being|do|does|did|can|must|will|should be|should have|need to|needs to|has to|have to|" +
		"only|just|also|all|any|both|either|still|currently|right now|at the moment|please|thanks|thank you|pls|" +
		"those|these|them|they|it|ones|there|their|its|me|i|we|you|should i buy|should i get|i can buy|can i buy|can i get|i want|i need|exist|" +
		"for sale|to buy|for me|for purchase|on the page|on this page|on the list|on this list|in the list|in this list|on the site|on this site|in total|" +
		"(|)|[|]|?|!|:|*|\"|“|”|'|‘|’"

	// verbs only lead to the linking word after them: "written in", "sold by".
	verbs = "located|based|situated|held|hosted|written|authored|made|built|created|developed|manufactured|produced|directed|published|posted|released|" +
		"sold|listed|offered|organized|organised|run|painted|composed|recorded|performed|issued|filed|happening|place|taking|take|takes|available|" +
		"come|comes|coming|found|designed|headquartered|working|marked|priced|go|goes|going|retail|sorted|ordered|sell|sells|selling"

	// seasons differ by place and by taste.
	seasons = "spring|summer|autumn|fall|winter|early|late|mid|morning|afternoon|evening"

	longestPhrase = 4 // more words than this are a clause that was not understood
)

func newReader(text string, now time.Time, out *Parsed) *reader {
	return &reader{text: text, tokens: tokenize(text), now: now.UTC(), out: out}
}

func (r *reader) read() {
	for r.from = r.i; r.i < len(r.tokens); {
		if r.entityEnded() {
			r.flush()
		}
		joined := r.tokens[r.i].hyphened && len(r.phrase) > 0
		if joined || !(r.quotation() || r.columns() || r.binding() || r.order() || r.clock() || r.date() || r.quantity() || r.idiom() || r.join() || r.linking()) {
			r.take(1)
		}
	}
	r.flush()
	if r.not || r.negates || r.explicit { // "that are not"
		r.push(Criterion{Text: r.textOf(r.from, r.i), Kind: Unclear})
	}
	if r.single && r.out.Limit == 0 && !r.plural {
		r.out.Limit = 1
	}
	if r.out.Limit > 0 && r.out.Order == nil {
		r.out.assume("the question says no order, so the first %d rows are in the order of their pages", r.out.Limit)
	}
	r.out.require(r.criteria...)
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

// quotation reads words in quotes, which must appear just so.
func (r *reader) quotation() bool {
	ts := r.tokens
	if !ts[r.i].is(`"|“|'|‘`) || ts[r.i].glued && ts.at(r.i-1).kind != sign {
		return false
	}
	n := slices.IndexFunc(ts[r.i+1:], func(t token) bool { return t.is(`"|”|'|’`) })
	if n <= 0 || len(ts[r.i+1:r.i+1+n].stems()) == 0 || r.i == 0 && n == len(ts)-2 && r.wantsEntity {
		return false
	}
	r.flush()
	c := Criterion{Kind: Mention, Words: ts[r.i+1 : r.i+1+n].String()}
	if r.explicit || r.kind == Mention {
		c.Field = r.field
	}
	r.add(c, r.i+n+2)
	return true
}

// binding reads the ways to name a text field: "brand is", "in the title", "starting with".
func (r *reader) binding() bool {
	ts := r.tokens
	if n := ts.match(r.i, "in the|in their|in its|in"); n > 0 && (len(r.phrase) > 0 && !r.inEntity() || r.from == r.i && r.lastIs(Mention)) {
		if f, length := ts.fieldAt(r.i + n); f.name == titleField || f.name == "description" {
			r.flush()
			r.i += n + length
			bind(&r.criteria[len(r.criteria)-1], f.name, r.textOf(r.previous.from, r.i))
			r.from = r.i
			return true
		}
	}
	if n := ts.match(r.i, "starting with|starts with|start with|beginning with|begins with|begin with"); n > 0 {
		name := cmp.Or(r.cutField(func(f field) bool { return f.sort == textual }).name, titleField)
		if at := ts.skip(r.i+n, `the letter|"|“|'`); ts.at(at).kind == word || ts.at(at).kind == digits {
			r.flush()
			r.add(exact(name, "starts_with", ts[at].raw), ts.skip(at+1, `"|”|'`))
			return true
		}
	}
	n := ts.match(r.i, "is|=|==|:|equals|!=|≠|contains|includes|mentions|must be|should be|does not contain|doesnt contain")
	if _, compared := lookup(ts, ts.skip(r.i+n, "not|no"), comparators); n == 0 || len(r.phrase) == 0 || compared > 0 {
		return false
	}
	if _, isAmount := ts.amountAt(r.i + n); isAmount {
		return false
	}
	f, _ := r.phrase.trailingField()
	if f.sort != textual && (f.sort != 0 || r.inEntity() || r.kind != "") {
		return false
	}
	r.names = f.sort == 0
	name := r.cutField(func(f field) bool { return f.sort == textual }).name
	r.flush()
	r.link = link{kind: Name, field: name, explicit: true, negates: ts[r.i].is("!=|≠|does|doesnt")}
	r.i += n
	return true
}

func bind(c *Criterion, field, text string) {
	if c.Text = text; c.Kind.wordy() {
		c.Kind, c.Field = Mention, field
	}
	for i := range c.Parts {
		bind(&c.Parts[i], field, c.Parts[i].Text)
	}
}

func (r *reader) lastIs(kind Kind) bool {
	if len(r.criteria) == 0 {
		return false
	}
	last := r.criteria[len(r.criteria)-1]
	return last.Kind == kind || last.Kind == Any && last.Parts[0].Kind == kind
}

// cutField takes a field's name off the end of the phrase: a known one that
// fits, or the whole phrase where the sentence marks it as a name.
func (r *reader) cutField(fits func(field) bool) field {
	f, n := r.phrase.trailingField()
	whole := r.names && !r.inEntity() && len(r.phrase) > 0 && len(r.phrase) <= longestPhrase
	switch {
	case whole && n < len(r.phrase):
		f, n = fieldOf(r.phrase), len(r.phrase)
	case n == 0 || !fits(f):
		return field{}
	case r.inEntity() && (n == len(r.phrase) || r.phrase.last().plural() && !slices.ContainsFunc(r.phrase[:len(r.phrase)-n], token.plural) && f.sort != monetary):
		return field{} // "reviews since May" and "hotel rooms under 100" end in the entity
	}
	start := r.phrase[len(r.phrase)-n].start
	if r.phrase = r.phrase[:len(r.phrase)-n]; len(r.phrase) > 0 {
		at, not := r.i, r.not && !r.inEntity()
		r.i = slices.IndexFunc(r.tokens, func(t token) bool { return t.start == start })
		r.flush()
		r.i, r.not = at, r.not && !not
	}
	return f
}

// idiom reads set phrases that would otherwise be split at a linking word.
func (r *reader) idiom() bool {
	ts := r.tokens
	_, n := ts.conceptAt(r.i)
	switch t := ts[r.i]; {
	case n > 1 && r.inEntity() && !slices.ContainsFunc(r.phrase, token.plural):
		r.take(n)
	case n > 1 && !r.content(r.i):
		r.flush()
		r.take(n)
		r.flush()
	case n > 1:
		r.take(n)
	case t.is("of|the|&") && r.phrase.last().proper() && ts.at(ts.skip(r.i, "of|the|&")).proper() && !r.inEntity():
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

// linking reads the small words between phrases.
func (r *reader) linking() bool {
	ts := r.tokens
	l, linked := lookup(ts, r.i, links)
	filler := ts.match(r.i, fillers)
	switch t := ts[r.i]; {
	case linked > filler:
		r.dropVerb()
		r.flush()
		if r.explicit && l.kind != "" { // "location is in Berlin"
			l.field, l.explicit = r.field, true
		}
		l.negates = l.negates != r.negates
		r.link, r.i = l, r.i+linked
	case t.is("anything|everything") && r.negates && len(r.phrase) == 0:
		r.i++
	case t.is(negations):
		r.flush()
		r.not, r.i = !r.not, r.i+1
	case t.is("a|an|the"):
		r.dropVerb()
		r.flush()
		r.names, r.i = r.names || r.kind == Feature && t.text != "the", r.i+1
	case filler > 0:
		r.dropVerb()
		r.flush()
		if r.i += filler; r.link == (link{}) && !r.not {
			r.from = r.i
		}
	default:
		return false
	}
	return true
}

func (r *reader) dropVerb() {
	for r.phrase.last().is(verbs) && !r.phrase.last().hyphened && !(r.inEntity() && len(r.phrase) == 1) {
		if r.phrase.last().text == "available" && !r.inEntity() && !r.content(r.i+1) || r.phrase.last().text == "place" && !r.phrase.at(len(r.phrase)-2).is("taking|take|takes") {
			return
		}
		r.phrase = r.phrase[:len(r.phrase)-1]
	}
}

// flush turns the phrase, if there is one, into the entity or into criteria.
func (r *reader) flush() {
	phrase := r.phrase
	if r.phrase = nil; len(phrase.stems()) == 0 {
		return
	}
	if r.inEntity() {
		if r.joiner == "or" && len(r.criteria) > 0 { // "neither red nor blue mugs"
			r.giveUp(len(r.criteria)-1, r.i)
			phrase = phrase[len(phrase)-1:]
		}
		r.entity(phrase)
		r.previous, r.clause = clause{from: r.from}, clause{from: r.i}
		return
	}
	// "Berlin remote" is two things.
	cut := slices.IndexFunc(phrase, func(t token) bool { return t.kind == word && !t.proper() && !t.is("of|the") && !t.glued })
	if _, n := phrase.conceptAt(len(phrase) - 1); n > 0 && !phrase[0].proper() && r.field == locationField {
		cut = len(phrase) - 1
	} else if !phrase[0].proper() || r.field == "" || r.explicit {
		cut = 0
	}
	if f, _ := phrase.fieldAt(max(cut, 0)); cut > 0 && f.sort != textual && !phrase[cut].is("area|county|state|region") {
		to := slices.IndexFunc(r.tokens, func(t token) bool { return t.start == phrase[cut].start })
		at := r.i
		r.add(r.words(phrase[:cut]), to)
		r.i, phrase = at, phrase[cut:]
	}
	r.add(r.words(phrase), r.i)
}

// words makes a criterion of a phrase, given the link before it.
func (r *reader) words(phrase tokens) Criterion {
	if r.sibling(phrase) {
		r.link, r.not = r.previous.link, r.previous.not
	}
	c := Criterion{Kind: r.kind, Field: r.field}
	if f, n := phrase.trailingField(); f.sort == textual && n < len(phrase) && !r.explicit && !phrase.last().proper() {
		c.Field, phrase = f.name, phrase[:len(phrase)-n] // "the Fiction category"
	} else if f, n := phrase.fieldAt(0); f.sort == textual && n < len(phrase) && !r.explicit && !phrase[0].proper() {
		c.Kind, c.Field, phrase = Name, f.name, phrase[n:] // "brand Sony"
	}
	if len(phrase) > 1 && phrase.last().is("area|one|ones|listed|shown|given|included") && !phrase.last().proper() {
		phrase = phrase[:len(phrase)-1]
	}
	c.Words = phrase.String()
	common := slices.DeleteFunc(slices.Clone(phrase), func(t token) bool { return t.proper() || t.kind != word })
	switch {
	case c.Kind == Mention || r.explicit:
	case r.field == locationField && phrase[0].is(seasons) && !phrase.at(1).proper(), len(common) > longestPhrase, slices.ContainsFunc(common, func(t token) bool { return t.is(opinions) && !t.hyphened }), hasAmount(phrase):
		return Criterion{Kind: Unclear}
	case r.near:
		c.Kind = Feature
	case c.Kind == "" && len(common) > 0 && !status(c.Words) && (!r.not || quality(c.Words) || concepts()[key(c.Words)].class != "color"):
		c.Kind = Feature
	case c.Kind == Name && r.negates != r.not && len(common) > 0 && c.Field == "":
		r.out.assume("%q leaves out only the rows that use those words", c.Words)
	case c.Kind == "":
		c.Kind = Name
	}
	return free(c)
}

// hasAmount reports whether a price or an operator was left among words, where nothing can test it.
func hasAmount(phrase tokens) bool {
	for i, t := range phrase {
		if _, n := phrase.currencyAt(i); n > 0 && t.kind == sign || t.is("<|>|<=|>=|=|≤|≥") {
			return true
		}
	}
	return false
}

// free turns the word into a price.
func free(c Criterion) Criterion {
	if strings.EqualFold(c.Words, "free") && c.Kind != Mention {
		return Criterion{Text: c.Text, Kind: Number, Not: c.Not, Field: priceField, Bounds: Bounds{Lte: new(0.0)}}
	}
	return c
}
