package question

import (
	"cmp"
	"slices"
)

// A comparison is an operator, with the field that its word implies: "cheaper than".
type comparison struct{ op, field string }

const (
	roughly   = "about"
	tolerance = 0.1 // how far "about" reaches
)

var comparators = []meaning[comparison]{
	{"<|under|below|less than|lower than|fewer than|sub|sub -|beneath", comparison{op: "lt"}},
	{"<=|≤|at most|up to|upto|max|maximum|maximum of|a maximum of|max of|at or below|at or under|less than or equal to|within|capped at|budget|go to|go up to|stretch to", comparison{op: "lte"}},
	{">|over|above|more than|greater than|higher than|exceeding|exceed|exceeds|in excess of|better than|north of", comparison{op: "gt"}},
	{">=|≥|at least|min|minimum|minimum of|a minimum of|min of|at or above|greater than or equal to|starting at|starting from|upwards of", comparison{op: "gte"}},
	{"=|==|exactly|equal to|equals", comparison{op: "eq"}},
	{"~|around|about|approximately|approx|roughly|circa|close to|near", comparison{op: roughly}},
	{"cheaper than|less expensive than", comparison{"lt", priceField}},
	{"more expensive than|pricier than|dearer than", comparison{"gt", priceField}},
	{"lighter than", comparison{"lt", "weight"}},
	{"heavier than", comparison{"gt", "weight"}},
	{"shorter than", comparison{"lt", "length"}},
	{"longer than|further than|farther than", comparison{"gt", "length"}},
	{"smaller than", comparison{"lt", sizeField}},
	{"larger than|bigger than", comparison{"gt", sizeField}},
	{"taller than", comparison{"gt", "height"}},
	{"narrower than", comparison{"lt", "width"}},
	{"wider than", comparison{"gt", "width"}},
	{"slower than|quieter than|dimmer than", comparison{op: "lt"}},
	{"faster than|louder than|brighter than|more powerful than", comparison{op: "gt"}},
}

var afterComparators = []meaning[string]{
	{"+|plus|or more|or higher|or above|or over|or better|or greater|or larger|or bigger|or longer|or taller|or wider|or deeper|or faster|or brighter|or heavier|or up|and up|and above|and over|and higher|& up|upwards|minimum|min|at least", "gte"},
	{"or less|or lower|or below|or under|or fewer|or cheaper|or smaller|or shorter|or lighter|and under|and below|and less|& under|max|maximum|tops|at most", "lte"},
	{"or so|ish", roughly},
}

// A quantity is a comparison with a number, as it stands in the question.
type quantity struct {
	comparison
	low, high amount
	field     field // named after the number: "4 bedrooms"
	outOf     float64
	negated   bool
	end       int
}

func (r *reader) quantity() bool {
	q, ok := r.quantityAt(r.i)
	if !ok {
		return false
	}
	bare := q.op == "" || q.op == "or"
	if bare && !r.standsAlone(q) {
		return false
	}
	c := Criterion{Kind: Number, Not: q.negated, Unit: q.high.unit.symbol, Per: q.high.per, OutOf: q.outOf}
	prefix := r.inEntity() && r.tokens[r.i].kind != word && !slices.ContainsFunc(r.phrase, token.plural) && r.content(q.end)
	var named field
	if !prefix {
		named = r.fieldBefore(q)
	}
	c.Field = cmp.Or(q.field.name, named.name, q.comparison.field)
	if bare && named.name == priceField && r.tokens.at(r.tokens.skipBack(r.i)).text == "budget" {
		q.op = "lte"
	}
	if pounds := r.tokens.at(q.high.end - 1).is("pound|pounds"); pounds && (c.Field == "weight" || c.Field == sizeField) {
		c.Unit = "lb"
	} else if pounds && c.Field == "" {
		r.out.assume(`"pounds" was read as money; for a weight, write "lb"`)
	}
	if q.op == "" && r.joiner == "and" && r.previous.atLeast { // "at least 3 beds and 2 baths"
		q.op = "gte"
	}
	c = q.bound(c)
	switch {
	case q.op == roughly:
		r.out.assume("%q was read as within %.0f%%", r.textOf(r.i, q.end), tolerance*100)
	case bare && q.high.unit.money() && named.name == "" && len(r.phrase) > 0 && !prefix && !r.phrase.last().plural():
		r.take(q.end - r.i) // the word before it was probably a comparison: "undr $30"
		return true
	case q.op == "" && q.high.unit.money():
		r.out.assume("%q was read as exactly that amount", r.textOf(r.i, q.end))
	}
	if prefix {
		c.Text = r.textOf(r.i, q.end)
		r.push(c)
		r.i = q.end
		return true
	}
	atLeast := q.op == "gte" && r.tokens[r.i].is("at|minimum|min")
	r.dropVerb()
	r.flush()
	r.atLeast, r.bare = atLeast, bare
	r.add(c, q.end)
	return true
}

// none reads "with no replies" as a count of zero.
func (r *reader) none() bool {
	ts := r.tokens
	n := ts.match(r.i, "with no|without|without any|has no|have no|had no|no")
	f, length := ts.fieldAt(r.i + n)
	if n == 0 || f.sort != counted || !ts[r.i+n+length-1].plural() || r.not || r.content(r.i+n+length) && !ts[r.i+n+length].is("yet") {
		return false
	}
	r.dropVerb()
	r.flush()
	r.add(Criterion{Kind: Number, Field: f.name, Bounds: Bounds{Lte: new(0.0)}}, ts.skip(r.i+n+length, "yet"))
	return true
}

// skipBack returns the index of the word before i that is no mere link.
func (ts tokens) skipBack(i int) int {
	for i--; ts.at(i).is("of|is|:|="); i-- {
	}
	return i
}

// standsAlone reports whether a number with no comparison is a quantity, and not part of a name as in "RTX 5070".
func (r *reader) standsAlone(q quantity) bool {
	if q.low.spelt && r.tokens[r.i].is("a|an") || r.tokens[r.i].glued && r.tokens.at(r.i-1).kind == sign && r.tokens.at(r.i-2).kind == word && r.tokens.at(r.i-1).is("/|-") && !r.lastIs(Number) {
		return false
	}
	if f, n := r.phrase.trailingField(); n > 0 && f.sort != textual && (!r.inEntity() || n < len(r.phrase)) {
		return true
	}
	return q.high.unit != unit{} || q.field.sort != 0 || q.field.name != "" && len(r.phrase) == 0 && r.kind == Feature
}

// fieldBefore takes the name of what is compared off the phrase.
func (r *reader) fieldBefore(q quantity) field {
	u := q.high.unit
	unmarked := u == unit{} && q.field.name == "" && !r.inEntity() && (r.kind == Feature || r.kind == "") && !r.phrase.at(0).proper()
	r.names = r.names && (!u.money() || r.kind == "") || unmarked || r.tokens[r.i].is("of|is|are") && r.kind == Feature
	return r.cutField(func(f field) bool {
		if u.money() {
			return f.sort == monetary || f.name == "weight" || f.name == sizeField && u.symbol == "GBP"
		}
		return f.sort != textual && (f.sort != dated || f.name == yearField) && (q.field.name == "" || q.field == f)
	})
}

func (r *reader) quantityAt(i int) (q quantity, ok bool) {
	ts := r.tokens
	if len(r.phrase) > 0 {
		if f, _ := r.phrase.trailingField(); f.sort != 0 || !r.inEntity() {
			i = ts.skip(i, "of|is|are|:|must be|should be|ranging|ranges")
		}
		if f, _ := r.phrase.trailingField(); f.sort != 0 && f.sort != textual && (ts.at(i).is("at|for") || ts.at(i).text == "by" && f.name == discountField) && ts.match(i, "at least|at most|at or") == 0 {
			i++
		}
	}
	if ts.at(i).is("no|not|!=|≠") {
		if _, n := lookup(ts, i+1, comparators); n > 0 || ts[i].kind == sign {
			q.negated, i = true, i+1
		}
	}
	var n int
	if q.comparison, n = lookup(ts, i, comparators); n > 0 {
		i = ts.skip(i+n, "of|is|:|about|around|a budget of")
		if ts.at(i).is("a|an") && ts.at(i+1).kind != word {
			i++
		}
		if f, length := ts.fieldAt(i); f.sort != 0 && f.sort != textual { // "max price $30"
			q.field, i = f, ts.skip(i+length, "of|is|:")
		}
	}
	if !r.amounts(&q, i) {
		return q, false
	}
	r.trailing(&q)
	r.noun(&q)
	r.trailing(&q)
	return q, true
}

// amounts reads the number, or the two numbers, of a quantity.
func (r *reader) amounts(q *quantity, i int) (ok bool) {
	ts := r.tokens
	at, marks := ts.skip(i, "between|from|in the range of|in the range|in the"), rangeMarks
	if ts.at(i).text == "between" {
		marks += "|and|&"
	}
	if q.low, q.high, ok = ts.rangeAt(at, marks); ok && (q.op == "" || q.op == roughly) && (at > i || q.low.value < q.high.value) {
		if q.low.value > q.high.value {
			q.low.value, q.high.value = q.high.value, q.low.value
		}
		q.end = ts.skip(q.high.end, "range|price range|inclusive")
		// A lens of "24-70mm" is named, not bounded.
		if q.op = "between"; at == i && r.inEntity() && !q.high.unit.money() && r.content(q.end) && ts[q.high.end-1].glued && q.high.unit != (unit{}) {
			r.take(q.end - r.i - 1)
			return false
		}
		return at > i || q.high.unit != unit{} || len(r.phrase) == 0 || !r.phrase.last().proper()
	}
	if q.low, q.high, ok = ts.rangeAt(i, "or"); ok && q.op == "" {
		q.op, q.end = "or", q.high.end
		return true
	}
	if ts.at(i).text == "from" && q.op == "" {
		if a, ok := ts.amountAt(i + 1); ok && a.unit.money() {
			q.op, i = "gte", i+1
		}
	}
	negative := q.op != "" && ts.at(i).is("-|−") && ts.at(i+1).glued
	if negative {
		negative, i = !ts[i].glued || ts[i-1].kind == sign, i+1 // but "under-$50"
	}
	if q.high, ok = ts.amountAt(i); negative {
		q.high.value = -q.high.value
	}
	q.low, q.end = q.high, q.high.end
	return ok
}

// trailing reads "or more" and the like, and a unit after it: "16+ GB".
func (r *reader) trailing(q *quantity) {
	ts := r.tokens
	op, n := lookup(ts, q.end, afterComparators)
	if _, another := ts.amountAt(ts.skip(q.end+n, "than")); n == 0 || q.op != "" && q.op != op || another && ts.at(q.end).text != "+" {
		return
	}
	q.op, q.end = op, q.end+n
	if u, length := ts.unitAt(q.end); length > 0 && q.high.unit == (unit{}) {
		q.high.unit, q.end = u, q.end+length
	}
	if per, length := lookup(ts, q.end, periods); length > 0 {
		q.high.per, q.end = per, q.end+length
	}
}

// noun reads what the number counts or measures.
func (r *reader) noun(q *quantity) {
	ts := r.tokens
	if n := ts.match(q.end, "/|out of"); n > 0 && q.high.unit == (unit{}) {
		if best, ok := ts.numberAt(q.end + n); ok && (best.value == 5 || best.value == 10 || best.value == 100) {
			q.field, q.outOf, q.end = field{ratingField, counted}, best.value, best.end
		}
	}
	at := ts.skip(q.end, "of|in|each")
	f, n := ts.fieldAt(at)
	unitless := q.high.unit == unit{}
	isEntity := q.op == "" && f.listed() && r.inEntity() && !slices.ContainsFunc(r.phrase, token.plural) && ts.at(at+n-1).plural() && !r.content(at+n) && len(r.phrase) == 0
	_, compared := lookup(ts, at+n, comparators)
	next, another := ts.amountAt(at + n + compared)
	switch {
	case ts.at(q.end).text == "each":
		q.end++
	case n > 0 && another && compared > 0 && f.suits(next.unit) && !ts[at+n-1].plural(): // "under 30 rated over 4"
	case n > 0 && !isEntity && f.suits(q.high.unit):
		if q.field, q.end = f, at+n; ts[at].is("star|stars") && q.high.value <= 5 {
			q.outOf, q.end = 5, ts.skip(q.end, "rating|ratings|rated")
		}
		if ts[at].text == "ratings" {
			q.field.name = reviewsField
		}
	case unitless && r.content(q.end) && (!r.inEntity() || len(r.phrase) > 0) && n == 0 && (ts[q.end].plural() || ts.at(q.end+1).plural() && r.content(q.end+1) && !r.inEntity()):
		n = 1
		if !ts[q.end].plural() {
			n = 2
		}
		q.field, q.end = fieldOf(ts[q.end:q.end+n]), q.end+n
	case !unitless && !q.high.unit.money() && (ts.at(q.end).text == "of" || q.high.unit.symbol == "%" && !ts.at(at).plural()) && r.content(at):
		q.field, q.end = fieldOf(ts[at:at+1]), at+1
	}
}

// listed reports whether what a field counts is also something that is asked for: "10 reviews".
func (f field) listed() bool {
	return among(f.name, "reviews|comments|pages|rooms|seats|doors|rank")
}

func (f field) suits(u unit) bool {
	switch {
	case u == unit{}:
		return f.sort == counted
	case u.money():
		return f.sort == monetary || f.name == "weight" && u.symbol == "GBP"
	}
	return f.sort == measured || f.name == discountField
}

// bound gives a criterion the quantity's limits.
func (q quantity) bound(c Criterion) Criterion {
	low, high := q.low.value, q.high.value
	switch q.op {
	case "lt":
		c.Lt = &high
	case "lte":
		c.Lte = &high
	case "gt":
		c.Gt = &low
	case "gte":
		c.Gte = &low
	case roughly:
		c.Gte, c.Lte = new(min(low*(1-tolerance), low*(1+tolerance))), new(max(high*(1-tolerance), high*(1+tolerance)))
	case "or":
		a, b := c, c
		a.Not, a.Gte, a.Lte = false, &low, &low
		b.Not, b.Gte, b.Lte = false, &high, &high
		return Criterion{Kind: Any, Not: c.Not, Parts: []Criterion{a, b}}
	default:
		c.Gte, c.Lte = &low, &high
		if q.op == "" && q.outOf == 5 && low == float64(int(low)) { // 4.3 is four stars
			c.Lte, c.Lt = nil, new(low+1)
		}
	}
	return c
}
