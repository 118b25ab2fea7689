package english

import (
	"slices"
	"strings"

	"errand/internal/research/query"
)

// A scale is what an adjective measures. Its comparative bounds a field, and its superlative sorts by it.
type scale struct {
	field string
	rises bool // more of the adjective is more of the field
}

var scales = []choice[scale]{
	{"cheap|affordable", scale{priceField, false}}, {"expensive|pricey|pricy|costly|dear", scale{priceField, true}},
	{"light", scale{"weight", false}}, {"heavy", scale{"weight", true}},
	{"short", scale{"length", false}}, {"long", scale{"length", true}},
	{"narrow", scale{"width", false}}, {"wide", scale{"width", true}}, {"tall", scale{"height", true}},
	{"small|low", scale{"", false}}, {"big|large|great|high", scale{"", true}}, {"bright", scale{"brightness", true}},
	{"old|early|soon", scale{dateField, false}}, {"new|recent|late", scale{dateField, true}},
	{"popular", scale{"reviews", true}},
}

// isBoundBy reports whether a condition asks for the same end of the same scale as the adjective does.
func (s scale) isBoundBy(c query.Condition) bool {
	if !c.Op.Orders() || c.Op == query.Between || s.rises != (c.Op == query.Gt || c.Op == query.Gte) {
		return false
	}
	hasUnit := c.Field == "" && c.Numeric() && c.Values[0].Amount.Unit.Symbol != ""
	return s.field != dateField && (c.Field == s.field && s.field != "" || hasUnit && s.field != priceField && s.field != "reviews")
}

// Words that say whether the highest comes first.
var (
	extremes   = []choice[bool]{{"most|highest|max|maximum|top|best|greatest", true}, {"least|fewest|lowest|min|minimum|worst", false}}
	directions = []choice[bool]{{"descending|desc|highest first|high to low|newest first|most first", true}, {"ascending|asc|lowest first|low to high|oldest first", false}}
)

func scaleOf(adjective string) (scale, bool) {
	return takeOne(&cursor{tokens: []token{wordToken(adjective)}}, scales)
}

// scaleOfForm reads an adjective with the ending "er" or "est".
func scaleOfForm(t token, ending string) (scale, bool) {
	root, ok := strings.CutSuffix(t.text, ending)
	if !ok || len(root) < 3 || t.kind != word {
		return scale{}, false
	}
	for _, adjective := range []string{root, root + "e", root[:len(root)-1], strings.TrimSuffix(root, "i") + "y"} {
		if s, ok := scaleOf(adjective); ok {
			return s, true
		}
	}
	return scale{}, false
}

// comparative reads "lighter than" or "more expensive than", without moving past it.
func comparative(c cursor) (scale, bool) {
	if c.peek(0).is("more|less") && c.peek(2).is("than") {
		s, ok := scaleOf(c.peek(1).text)
		s.rises = s.rises == c.peek(0).is("more")
		return s, ok
	}
	if c.match("better than|worse than") > 0 {
		return scale{ratingField, c.peek(0).is("better")}, true
	}
	s, ok := scaleOfForm(c.peek(0), "er")
	return s, ok && c.peek(1).is("than")
}

// An order is a sort as it was asked for.
type order struct {
	scale
	superlative bool // it may ask for one row
	opinion     bool
}

func (r *reader) orderAt(c cursor) bool {
	_, ok := r.takeOrder(&c)
	return ok
}

func (r *reader) takeOrder(c *cursor) (o order, ok bool) {
	n, first := *c, c.peek(0)
	if first.proper() && (c.at > 0 && !c.peek(-1).is(".|?|!") || c.peek(1).proper() && first.is("best|top")) {
		return o, false // "Best Buy"
	}
	if o, ok = takeVerbOrder(&n); ok {
		o.superlative = true
	} else if extreme, isExtreme := takeOne(&n, extremes); isExtreme {
		o, ok = r.takeExtreme(&n, first, extreme)
	} else if o.scale, ok = scaleOfForm(first, "est"); ok {
		n.at++
		if after := n; o.field == "" { // "the biggest discount"
			if o.field, _ = takeOne(&after, verbs); o.field != "" && o.field != sameVerb {
				n = after
			} else {
				o.field = "size"
			}
		}
		o.superlative = true
	} else if extreme, rest, _ := strings.Cut(first.text, "-"); first.kind == word && wordToken(rest).participle() { // "lowest-priced"
		parts := cursor{tokens: []token{wordToken(extreme), wordToken(rest)}}
		o, ok = r.takeOrder(&parts)
		n.at, ok = n.at+1, ok && parts.done()
	} else if n.take("cheap|affordable|inexpensive") {
		o, ok = order{scale: scale{priceField, false}, opinion: true}, true
	} else {
		o, ok = r.takeSortedBy(&n)
	}
	if ok && o.superlative && c.peek(-1).is("the") && c.peek(-2).is("with|has|have") {
		r.takeMeasured(&n, *c, &o)
	}
	if ok {
		n.take("first")
		*c = n
	}
	return o, ok
}

// takeVerbOrder reads an order whose verb names the field: "pays the most", "updated most recently", "the last one published".
func takeVerbOrder(c *cursor) (o order, ok bool) {
	n := *c
	inTime := []choice[bool]{{"last|most recently", true}, {"first", false}}
	rises, leads := takeOne(&n, inTime)
	if leads && !n.take("one") {
		return o, false
	}
	verb := n.peek(0)
	field, known := takeOne(&n, verbs)
	if !known && verb.participle() && (cursor{n.tokens, n.at + 3}).peek(0).kind != word { // "viewed the least"
		field, n.at = verb.text, n.at+1
	}
	switch {
	case field == sameVerb && leads:
		ok = true
	case field == sameVerb:
		rises, ok = takeOne(&n, inTime)
		ok = ok && (n.done() || n.peek(0).kind == mark) // not "posted last week"
	case field != "" && !leads:
		rises, ok = takeOne(&n, []choice[bool]{{"the most", true}, {"the least", false}})
	}
	if ok {
		*c = n
	}
	return order{scale: scale{strings.Replace(field, sameVerb, verb.text, 1), rises}}, ok
}

// takeMeasured reads the rest of "with the longest battery life", in which all the words after the superlative name the field.
func (r *reader) takeMeasured(c *cursor, superlative cursor, o *order) {
	end := c.at
	for t := c.peek(0); t.kind == word && r.content(t) && !t.proper() && !t.participle() && !t.is("first") && !r.endsRun(*c); t = c.peek(0) {
		c.at++
	}
	if c.at > end {
		o.field = strings.ToLower(r.textOf(superlative.at+1, c.at))
	}
}

// takeExtreme reads what follows "most" or "lowest".
func (r *reader) takeExtreme(c *cursor, first token, rises bool) (order, bool) {
	c.take("number of|amount of")
	if c.take("recently") {
		field := dateField
		if c.peek(0).participle() {
			field, c.at = c.peek(0).text, c.at+1
		}
		return order{scale: scale{field, rises}, superlative: true}, true
	}
	next := c.peek(0)
	opinionWord := first.is("best|top|worst")
	if s, ok := scaleOf(next.text); ok && !opinionWord {
		c.at++
		return order{scale: scale{s.field, s.rises == rises}, superlative: true}, true
	}
	if field, ok := takeOne(c, verbs); ok && field != "" {
		if field == ratingField && first.is("most|least|fewest") { // how many, and not how good
			field = "ratings"
		}
		return order{scale: scale{strings.Replace(field, sameVerb, dateField, 1), rises}, superlative: true}, true
	}
	switch {
	case first.is("top"), first.is("max|maximum|min|minimum") && next.kind != word:
		return order{}, false
	case opinionWord && c.take("reviewed"):
		return order{scale: scale{ratingField, rises}, superlative: true}, true
	case opinionWord:
		return order{scale: scale{ratingField, rises}, opinion: true}, true
	case next.kind != word || !r.content(next):
		return order{}, false
	}
	c.at++
	return order{scale: scale{next.text, rises}, superlative: true}, true
}

// takeSortedBy reads "sorted by price descending", and the "by stars" of "top 5 by stars".
func (r *reader) takeSortedBy(c *cursor) (o order, ok bool) {
	bySize := strings.TrimPrefix(string(r.out.Sort), "-") == "size" // "the smallest by area"
	ranks := (bySize || r.out.Limit > 0 && r.out.Sort == "") && c.match("by") > 0 && !c.peek(1).proper()
	if !ranks && !c.take("sort|sorted|order|ordered|ranked|rank") {
		return o, false
	}
	c.skip("them|it|these|those")
	if c.take("from") { // "from cheapest to most expensive"
		o, ok = r.takeOrder(c)
		if c.take("to") {
			r.takeOrder(c)
		}
		return order{scale: o.scale}, ok
	}
	if !c.take("by") {
		return o, false
	}
	c.skip("the|number of")
	if o, ok = r.takeOrder(c); ok {
		return order{scale: o.scale}, true
	}
	if !r.content(c.peek(0)) {
		return o, false
	}
	o.field, o.rises = c.peek(0).text, ranks && r.out.Sort != "size"
	if c.at++; o.field == "name" {
		o.field = titleField
	}
	n := *c
	n.take(",")
	if rises, said := takeOne(&n, directions); said {
		*c, o.rises = n, rises
	}
	return o, true
}

func (r *reader) readOrder() bool {
	start := r.at
	if r.comparisonAt(r.cursor) {
		return false
	}
	o, ok := r.takeOrder(&r.cursor)
	if !ok {
		return false
	}
	// "All but the cheapest", "the cheapest and the dearest" and "the second cheapest" are no sort with a limit.
	if r.pending.negated || r.superlative && o.superlative || slices.Contains(ordinals[1:], cursor{r.tokens, start}.peek(-1).text) {
		r.addUnclear()
		return true
	}
	if o.opinion {
		r.assume("%q is a matter of opinion; rows are ordered by %s", r.textOf(start, r.at), o.field)
	}
	if n, isCount := r.peek(0).integer(); isCount && o.superlative && n > 0 && n <= mostLimit && !r.content(r.peek(1)) { // "the cheapest three"
		r.at, r.out.Limit = r.at+1, n
	}
	if o.rises {
		o.field = "-" + o.field
	}
	if r.out.Sort == "" || !o.opinion {
		listsAll := r.peek(-1).is("first") && !r.peek(-2).participle() // "cheapest first", and not "posted first"
		r.out.Sort, r.superlative = query.Sort(o.field), (o.superlative || r.superlative && r.tokens[start].is("by")) && !listsAll
	}
	r.pending, r.from = item{}, r.at
	return true
}

// mostLimit bounds a limit in words. A larger number before a noun is a year or a model.
const mostLimit = 1000

// readLimit reads "top 5", and the number of "3 cheapest kettles" or "10 kettles".
func (r *reader) readLimit() bool {
	c := r.cursor
	introduced := c.take("top|first")
	n, ok := c.peek(0).integer()
	c.at++
	beforeNoun := !r.hasSubject && r.needsSubject && r.content(c.peek(0)) && !r.pending.link.isSet() && len(r.items) == 0
	isLimit := introduced || beforeNoun || r.peek(-1).is("which") && c.match("have|are") > 0 || r.orderAt(c) || c.match("with the") > 0 && r.orderAt(cursor{c.tokens, c.at + 2})
	if !ok || n == 0 || n > mostLimit || !isLimit {
		return false
	}
	r.cursor, r.from, r.out.Limit, r.pending.link = c, c.at, n, link{}
	return true
}
