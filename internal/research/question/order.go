package question

import "slices"

var superlatives = []meaning[Order]{
	{"cheapest|least expensive|lowest priced|most affordable|least costly|best priced", Order{Field: priceField}},
	{"most expensive|priciest|dearest|highest priced|costliest", Order{Field: priceField, Desc: true}},
	{"highest rated|best rated|top rated|best reviewed", Order{Field: ratingField, Desc: true}},
	{"lowest rated|worst rated", Order{Field: ratingField}},
	{"highest paying|best paying|best paid|highest paid|top paying", Order{Field: salaryField, Desc: true}},
	{"newest|latest|most recent|most recently", Order{Field: dateField, Desc: true}},
	{"oldest|earliest|soonest", Order{Field: dateField}},
	{"longest", Order{Field: "length", Desc: true}},
	{"shortest|quickest", Order{Field: "length"}},
	{"heaviest", Order{Field: "weight", Desc: true}},
	{"lightest", Order{Field: "weight"}},
	{"largest|biggest", Order{Field: sizeField, Desc: true}},
	{"smallest", Order{Field: sizeField}},
	{"tallest", Order{Field: "height", Desc: true}},
	{"brightest", Order{Field: "brightness", Desc: true}},
	{"most powerful", Order{Field: "power", Desc: true}},
	{"most populous", Order{Field: "population", Desc: true}},
	{"alphabetical|alphabetically|in alphabetical order", Order{Field: titleField}},

	{"best|top|good|great|popular|most popular|leading|recommended|highly rated|well rated", Order{Field: ratingField, Desc: true, Loose: true}},
	{"cheap|affordable|inexpensive|budget|low cost|budget friendly", Order{Field: priceField, Loose: true}},
	{"expensive", Order{Field: priceField, Desc: true, Loose: true}},
	{"recent|recently", Order{Field: dateField, Desc: true, Loose: true}},
}

var (
	extremes   = []meaning[bool]{{"most|highest|greatest|largest|biggest|longest|best", true}, {"least|lowest|fewest|smallest|shortest", false}}
	directions = []meaning[bool]{
		{"desc|descending|high to low|highest to lowest|highest first|newest first|latest first|largest first|most first|most expensive first|z to a|in descending order", true},
		{"asc|ascending|low to high|lowest to highest|lowest first|oldest first|earliest first|smallest first|cheapest first|a to z|in ascending order", false},
	}
)

const maxLimit = 1000

// order reads superlatives, "sorted by" and "top 5".
func (r *reader) order() bool { return r.limit() || r.sortedBy() || r.superlative() }

func (r *reader) limit() bool {
	ts := r.tokens
	at := ts.skip(r.i, "top|first|limit|limit to|limited to|up to")
	if o, n := lookup(ts, r.i, superlatives); n > 0 && ts.at(r.i).text != "top" || o.Field == dateField {
		return false
	}
	a, ok := ts.amountAt(at)
	if !ok || a.unit != (unit{}) || a.scale != 0 || a.value < 1 || a.value > maxLimit || a.value != float64(int(a.value)) || ts.at(a.end).glued && ts[a.end].kind == word {
		return false
	}
	f, counts := ts.fieldAt(a.end)
	_, ranks := lookup(ts, a.end, superlatives)
	_, extreme := lookup(ts, a.end, extremes)
	_, month := monthOf(ts.at(a.end))
	counted := f.sort == counted && (r.content(a.end+counts) || !r.inEntity() || !ts[a.end].plural() || !f.listed()) // "3 bedroom homes"
	leads := len(r.phrase) == 0 && r.kind == "" && (r.inEntity() && (r.content(a.end) || ts.at(a.end).text == "of") || ranks+extreme > 0 || r.out.Order != nil && r.from == r.i)
	if counted || month || ts.at(a.end).is(countedParts) || (at == r.i || ts[r.i].text == "up") && !leads || ts.at(a.end).is("+|-|or|to") {
		return false
	}
	if ts.at(at-1).is("top|first") && !r.inEntity() {
		r.flush()
	}
	r.out.Limit = int(a.value)
	r.pass(ts.skip(a.end, "of the|of|results"))
	return true
}

// pass moves on to a token, leaving what was read out of any criterion's text.
func (r *reader) pass(to int) {
	if r.i = to; len(r.phrase) == 0 {
		r.clause = clause{from: to}
	}
}

func (r *reader) sortedBy() bool {
	ts := r.tokens
	n := ts.match(r.i, "sorted by|sort by|ordered by|order by|ranked by|rank by|sort them by|order them by|rank them by|in order of|sorted on|by")
	if n == 0 {
		return false
	}
	at := ts.skip(r.i+n, "the|their|number of")
	desc, before := lookup(ts, at, slices.Concat(directions, extremes))
	if o, length := lookup(ts, at, superlatives); length > before && n > 1 {
		r.flush()
		return r.rank(o, ts.skip(at+length, "first"))
	}
	f, length := ts.fieldAt(at + before)
	if ts.at(at+before).text == "ratings" && ts.at(at-1).text == "of" {
		f.name = reviewsField
	}
	if n == 1 && ts.match(r.i+n, "number of|the number of") == 0 && (length == 0 || f.sort == textual && f.name != titleField || ts.at(at).proper() || r.content(at+before+length) && ts.match(at+before+length, directions[0].phrases+"|"+directions[1].phrases) == 0) {
		return false
	}
	if length == 0 {
		if !r.content(at + before) {
			return false
		}
		f, length = fieldOf(ts[at+before:at+before+1]), 1
	}
	to := at + before + length
	if after, n := lookup(ts, ts.skip(to, ",|(|from"), directions); n > 0 {
		desc, to = after, ts.skip(to, ",|(|from")+n
	} else if before == 0 {
		top := slices.ContainsFunc(ts[:r.i], func(t token) bool { return t.text == "top" })
		desc = top || f.sort != textual && f.name != priceField && f.name != "rank"
	}
	r.flush()
	return r.rank(Order{Field: f.name, Desc: desc}, to)
}

func (r *reader) superlative() bool {
	ts := r.tokens
	o, n := lookup(ts, r.i, superlatives)
	if desc, length := lookup(ts, r.i, extremes); length > 0 && n <= length && ts.at(r.i-1).text != "at" {
		at := ts.skip(r.i+length, "number of|amount of")
		f, named := ts.fieldAt(at)
		switch {
		case named > 0 && f.sort != textual && (!r.inEntity() || n == 0 || r.content(at+named)):
			o, n = Order{Field: f.name, Desc: desc}, at+named-r.i
		case n == 0 && r.content(at):
			o, n = Order{Field: fieldOf(ts[at : at+1]).name, Desc: desc}, at+1-r.i
		}
	}
	if f, length := ts.fieldAt(r.i); f.sort > textual && n == 0 && ts.at(r.i+length).text == "the" { // "pays the most"
		if desc, more := lookup(ts, r.i+length+1, extremes); more > 0 && !r.content(r.i+length+1+more) {
			o, n = Order{Field: f.name, Desc: desc}, length+1+more
		}
	}
	// An opinion counts only in front of the entity: not in "tank tops", "Best Buy" or "good for beginners".
	leading := len(r.phrase) == 0 && (r.inEntity() || r.kind == "" && !r.content(r.i+n) && !ts.at(r.i+n).is("for|at|with|to|is|:|=")) && !ts.at(r.i+n).hyphened && ts.at(r.i+n).text != "of"
	if n == 0 || r.not || r.negates || o.Loose && (!leading || ts[r.i].proper() && r.i > 0 && ts.at(r.i+1).proper()) {
		return false
	}
	if place := slices.Index(ordinals, r.phrase.last().text); place > 1 {
		r.phrase, r.out.Limit = r.phrase[:len(r.phrase)-1], place
		r.out.assume("the first %d are given, and the last of them is the %s", place, r.textOf(r.i-1, r.i+n))
	} else if ts.at(r.i - 1).is("nd|rd|th|next") {
		r.push(Criterion{Text: r.textOf(r.i-1, r.i+n), Kind: Unclear})
	}
	if !r.inEntity() {
		r.dropVerb()
		r.flush()
	}
	to := r.i + n
	if f, length := ts.fieldAt(to); o.Field == dateField && f.sort == dated && !ts[to].plural() {
		to += length // "most recently published"
	}
	r.single = !o.Loose && o.Field != titleField && !ts.at(to).is("first|to|ones") && !ts.at(r.i-1).is("are")
	if _, last := lookup(ts, to+1, superlatives); ts.at(to).text == "to" && last > 0 {
		to += 1 + last // "newest to oldest"
	}
	if _, counts := r.quantityAt(to); counts && ts[to].text == "one" && r.content(to+1) { // "cheapest one bedroom"
		return r.rank(o, to)
	}
	return r.rank(o, ts.skip(to, "first|one|ones"))
}

// rank sets the order. A strict one replaces an opinion; a second strict one cannot be honoured.
func (r *reader) rank(o Order, to int) bool {
	o.Text = r.textOf(r.i, to)
	switch have := r.out.Order; {
	case have != nil && have.Field == sizeField && r.tokens[r.i].text == "by": // "the largest by headcount"
		have.Field, have.Text = o.Field, have.Text+" "+o.Text
	case have == nil, have.Loose && !o.Loose:
		r.out.Order = &o
	case !o.Loose && (have.Field != o.Field || have.Desc != o.Desc):
		r.out.NotUnderstood = append(r.out.NotUnderstood, o.Text)
	}
	if o.Loose {
		r.out.assume("%q is a matter of opinion: no row is left out for it, and rows with a %s are ordered by that", o.Text, o.Field)
	}
	r.pass(to)
	return true
}
