package english

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"errand/internal/base/measure"
	"errand/internal/research/query"
)

// The fields that words imply.
const (
	priceField    = "price"
	ratingField   = "rating"
	discountField = "discount"
	dateField     = "date"
	startField    = "start date"
	budgetField   = "budget" // a price that is an upper bound
)

// countedNouns follow a number as a part of a description: "2 bedroom flats" are not two flats.
const countedNouns = "bed|bedroom|bath|bathroom|room|star|person|seat|seater|door|player"

// A comparison is an amount or a date that was read.
type comparison struct {
	query.Condition
	end          cursor
	dated, money bool
	bare         bool // no word of comparison came with it
	assumed      string
}

func (r *reader) comparisonFrom(c cursor, field string) (comparison, bool) {
	if found, ok := r.dateAt(c, field); ok {
		return found, true
	}
	return r.amountAt(c, field)
}

// comparisonAt reports whether an amount or a date starts at c.
func (r *reader) comparisonAt(c cursor) bool {
	_, ok := r.comparisonFrom(c, "")
	return ok
}

// readComparison reads an amount or a date, of the field if one was named.
func (r *reader) readComparison(field string) bool {
	found, ok := r.comparisonFrom(r.cursor, field)
	if !ok {
		return false
	}
	linkedBy := r.peek(-1)
	if r.cursor = found.end; found.assumed != "" {
		r.assume("%q was taken as %s", r.textOf(r.from, r.at), found.assumed)
	}
	if found.bare && found.money && linkedBy.is("with|have|got") && !r.content(r.peek(0)) && found.Op == query.Eq { // "what can I buy with $50?"
		found.Op = query.Lte
	}
	if r.mayMeanOther(found, linkedBy) {
		r.addUnclear()
		return true
	}
	// In "at least 16GB RAM and 1TB SSD", the bound is said once.
	if last := len(r.items) - 1; last >= 0 && found.bare && !found.money && found.Op == query.Eq && r.pending.connector == and {
		if before, ok := r.items[last].Test.(query.Condition); ok && before.Op.Orders() && before.Op != query.Between && before.Numeric() && !before.Values[0].Amount.Unit.IsMoney() {
			if found.Op = before.Op; found.Op == query.Lt || found.Op == query.Gt { // "more than 3 beds and 2 baths" may mean 2
				r.addUnclear()
				return true
			}
		}
	}
	r.pending.link = link{}
	r.add(found.Condition)
	return true
}

// mayMeanOther reports whether the words around the comparison that was just read may change it, or make it of something else than the row.
func (r *reader) mayMeanOther(found comparison, linkedBy token) bool {
	l := r.pending.link
	switch {
	case !found.dated && (r.peek(-1).is("ago") || r.take("ago")): // "less than 2 hours ago" is no length
		return true
	case !found.bare:
		return l.literal // "titled Under 30"
	case found.dated:
		return l.literal || l.role == query.Topic || linkedBy.is("to") // "about the 1960s", "from 6 to 8pm"
	case found.Op != query.Eq:
		return false
	case l.role == query.Feature:
		return found.money && linkedBy.is("a|an") && r.content(r.peek(0)) // "with a $50 voucher"
	}
	return l.isSet() && !l.negates && !linkedBy.is("at") // "in 30 minutes" and "near $50" may be bounds
}

// around is the operator of "around $30", which reaches so far to either side.
const (
	around      query.Op = "around"
	aroundReach          = 0.1
)

var (
	comparators = []choice[query.Op]{
		{"under|below|less than|fewer than|<|sub", query.Lt},
		{"at most|no more than|not more than|up to|max|maximum|a maximum of|within|at or below|at or under|less than or equal to|<=|≤", query.Lte},
		{"over|above|more than|exceed|exceeds|exceeding|in excess of|upwards of|north of|>", query.Gt},
		{"at least|no less than|no fewer than|min|minimum|a minimum of|at or above|at or over|greater than or equal to|>=|≥", query.Gte},
		{"exactly|=", query.Eq},
		{"between|in the", query.Between},
		{"around|about|roughly|approximately", around},
	}
	trailingComparators = []choice[query.Op]{{"at the most|max|maximum|at most|tops", query.Lte}, {"at least|minimum|plus|+", query.Gte}, {"exactly", query.Eq}}
	// onwards follow "or" or "and", as a comparative may.
	onwards = []choice[query.Op]{{"less|fewer|under|below|worse", query.Lte}, {"more|over|above|up|better", query.Gte}}
)

// amountAt reads a comparison such as "at least 16GB of RAM" or "$150 or less".
func (r *reader) amountAt(c cursor, field string) (found comparison, ok bool) {
	start := c
	op, _ := takeOne(&c, comparators)
	if s, isComparative := comparative(c); isComparative && op == "" {
		c.skip("more|less")
		c.at, op, field = c.at+2, map[bool]query.Op{true: query.Gt, false: query.Lt}[s.rises], cmp.Or(field, s.field)
	}
	c.take("-")
	if op == "" && c.match("from") > 0 && c.peek(1).figure.High > c.peek(1).figure.Number {
		c.at, op = c.at+1, query.Between
	}
	if op == "" && c.match("from") > 0 && c.peek(1).figure.Unit.IsMoney() {
		c.at, op = c.at+1, query.Gte
	}
	low, high, ok := c.takeFigure(op)
	if !ok {
		return found, false
	}
	trailing := c.takeTrailing()
	noun := r.takeNoun(&c, high, op != "" || trailing != "" || field != "")
	if trailing == "" {
		trailing = c.takeTrailing()
	}
	isRange := high.Number > low.Number && !math.IsInf(high.Number, 1)
	if op == query.Between && (!isRange || start.match("in the") > 0 && !c.take("range|price range")) {
		return found, false
	}
	if field == startField && low.Unit.IsMoney() && (op != "" || trailing != "") {
		field = query.StartingPrice
	}
	if namesDate(field) && field != "year" && !strings.HasSuffix(field, "ed") { // "starting at $50k"
		return found, false
	}
	bare := op == "" && trailing == "" && field == "" && !math.IsInf(high.Number, 1)
	if bare && !r.standsBare(start, low, noun, isRange) {
		return found, false
	}

	found = comparison{end: c, bare: bare, Condition: query.Condition{Field: field, Op: cmp.Or(op, trailing, query.Eq)}}
	found.name(noun, &low, &high)
	switch {
	case isRange && (op == "" || op == query.Between || op == around):
		found.Op = query.Between
	case isRange && (op == query.Lt || op == query.Lte):
		low = high
	case math.IsInf(high.Number, 1):
		found.Op = query.Gte
	case op == around:
		low.Number, high.Number = math.Round(low.Number*(1-aroundReach)*100)/100, math.Round(low.Number*(1+aroundReach)*100)/100
		found.Op, found.assumed = query.Between, "from "+low.String()+" to "+high.String()
	case found.Op == query.Eq && field == budgetField:
		found.Op = query.Lte
	case found.Op == query.Eq && low.Unit.Dimension == measure.Score && op == "" && low.Number == math.Floor(low.Number): // "4-star"
		found.Op, high.Number = query.Between, low.Number+0.99
	}
	valueOf := query.Amount
	if low.Unit == measure.Money("USD") && !slices.ContainsFunc(c.tokens[start.at:c.at], namesUS) {
		valueOf = query.Dollars
	}
	if found.Values = []query.Value{valueOf(low)}; found.Op == query.Between {
		found.Values = append(found.Values, valueOf(high))
	}
	return found, true
}

func namesUS(t token) bool { return t.kind == figure && strings.Contains(t.text, "us") }

// takeTrailing reads "or more", unless it starts the next comparison: "or over $50".
func (c *cursor) takeTrailing() query.Op {
	n := *c
	op, _ := takeOne(&n, trailingComparators)
	if op == "" && n.take("or|and") {
		if s, isComparative := scaleOfForm(n.peek(0), "er"); isComparative && s.field != dateField {
			n.at, op = n.at+1, map[bool]query.Op{true: query.Gte, false: query.Lte}[s.rises]
		} else {
			op, _ = takeOne(&n, onwards)
		}
	}
	if op == "" || n.peek(0).kind == figure || n.peek(0).is("than|to") {
		return ""
	}
	*c = n
	return op
}

// takeFigure reads one amount, or the two ends of a range.
func (c *cursor) takeFigure(op query.Op) (low, high measure.Amount, ok bool) {
	if op != "" {
		c.take("a|an")
	}
	t := c.peek(0)
	if t.kind != figure {
		return low, high, false
	}
	c.at++
	low, high = t.figure.Amount, t.figure.Amount
	high.Number = t.figure.High
	// "2 or 3 bedrooms" is a range too.
	next := c.peek(1)
	neighbours := c.peek(0).is("or") && next.figure.Number == low.Number+1 && low.Unit.Symbol == ""
	if next.kind == figure && (op == query.Between && c.peek(0).is("and") || neighbours) {
		c.at += 2
		high = next.figure.Amount
		low.Unit, high.Unit, low.Per = cmp.Or(low.Unit, high.Unit), cmp.Or(high.Unit, low.Unit), high.Per
		scale := math.Pow(1000, math.Floor(math.Log10(high.Number)/3))
		abbreviated := strings.ContainsAny(next.text, "km") && next.figure.Unit.Dimension != measure.Length && high.Number >= 1000 || high.Number >= 1e6
		if abbreviated && low.Number < 1000 && low.Number*scale < high.Number {
			low.Number *= scale // "between 50 and 70k"
		}
		if low.Unit.Dimension == high.Unit.Dimension && low.Unit != high.Unit {
			low.Number, low.Unit = low.Unit.Base(low.Number)/high.Unit.Factor, high.Unit
		}
	}
	return low, high, true
}

// takeNoun reads the words after an amount that say what it counts or measures.
func (r *reader) takeNoun(c *cursor, amount measure.Amount, compared bool) string {
	if r.inNoun { // looking ahead from one noun goes no further than the next amount
		return ""
	}
	r.inNoun = true
	defer func() { r.inNoun = false }()
	if c.take("off|discount") {
		return discountField
	}
	if s, ok := scaleOf(c.peek(0).text); ok && amount.Unit.Symbol != "" && !amount.Unit.IsMoney() { // "120 cm wide"
		c.at++
		return cmp.Or(s.field, "size")
	}
	if name := c.peek(1); c.match("in") > 0 && name.is("length|width|height|weight|size|price") { // "under 2 kg in weight"
		c.at += 2
		return name.text
	}
	beforeSubject := r.needsSubject && !r.hasSubject
	if amount.Unit.IsMoney() || beforeSubject && amount.Unit.Symbol != "" && !c.peek(0).code() && !c.peek(0).is("of") {
		return ""
	}
	n, most := *c, 2
	if n.take("-"); amount.Unit.Symbol != "" {
		n.take("of")
	}
	if beforeSubject && !compared || n.peek(0).plural() {
		most = 1
	}
	var noun []string
	for len(noun) < most {
		t := n.peek(0)
		counted := r.hasSubject && amount.Unit.Symbol == "" // "50 posts" are counted, and are not the rows
		fits := t.kind == word && r.content(t) && !t.participle() && (counted || !generic(t.text))
		startsOther := r.endsRun(n) && !t.is("ratings|rating")
		isSubject := len(noun) > 0 && beforeSubject && t.plural()
		if !fits || startsOther || isSubject {
			break
		}
		noun = append(noun, n.peek(0).text)
		n.at++
	}
	if len(noun) > 0 {
		if *c = n; noun[0] == "star" {
			c.take("rating")
		}
	}
	return strings.Join(noun, " ")
}

// standsBare reports whether an amount with no word of comparison is still one. Else it is a word like any other, as in "iPhone 15".
func (r *reader) standsBare(at cursor, amount measure.Amount, noun string, isRange bool) bool {
	before := at.peek(-1)
	// After a word that may be "under" in another language, an amount is no equality.
	known := before.plural() || before.is(fillers) || r.linkLength(cursor{at.tokens, at.at - 1}) > 0 || strings.HasSuffix(before.text, "est")
	afterUnknownWord := r.content(before) && !known
	beforeSubject := r.needsSubject && !r.hasSubject
	switch {
	case wordToken(singular(wordToken(noun))).is(countedNouns):
		return true
	case amount.Unit.IsMoney():
		return !afterUnknownWord || isRange
	case afterUnknownWord:
		return false
	case amount.Unit.Symbol != "":
		return !isRange || !beforeSubject || !r.content(at.peek(1)) || noun != "" // "24-70mm lenses"
	}
	_, plain := at.peek(0).integer()
	if isYear := plain && amount.Number >= 1900 && amount.Number <= 2100; noun == "" || isYear {
		return false
	}
	// Before the subject a number is more often a limit: "10 kettles", "3 cheapest". But "12 string guitars" counts strings.
	describes := (at.at == 0 || before.is("a|an|any")) && !at.peek(1).plural() && !at.peek(1).proper() && !r.orderAt(cursor{at.tokens, at.at + 1})
	return !beforeSubject || isRange || plain && (describes || before.is("with|only|just"))
}

// name gives the comparison its field, and reads the amounts as that field has them.
func (found *comparison) name(noun string, low, high *measure.Amount) {
	const mostStars = 5
	first, _, _ := strings.Cut(noun, " ")
	isStars := (first == "star" || first == "stars") && low.Number <= mostStars
	// The lumens of "a brightness of 3,000 lumens", and the APR of "paying 12% APR", say more than the word before.
	nounOutranks := found.Field == "" || low.Unit.Symbol == "" || low.Unit.Dimension == measure.Percent
	switch {
	case isStars:
		found.Field = ratingField
		if low.Unit.Symbol == "" {
			low.Unit = measure.OutOf(mostStars)
		}
	case noun == "times" && found.Field != "":
	case noun != "" && nounOutranks:
		found.Field = noun
	case low.Unit.Symbol == "lb" && wordToken(lastWord(found.Field)).is("|price|budget|salary|discount") && found.end.spelt("pound"):
		low.Unit = measure.Money("GBP")
	case low.Unit.Dimension == measure.Score:
		found.Field = ratingField
	}
	high.Unit, found.money = low.Unit, low.Unit.IsMoney()
	if found.Field == budgetField || found.money && (found.Field == "" || found.Field == "size") {
		found.Field = priceField
	}
}

// spelt reports whether one of the last few tokens has some letters.
func (c cursor) spelt(letters string) bool {
	return strings.Contains(c.peek(-1).text+c.peek(-2).text+c.peek(-3).text, letters)
}
