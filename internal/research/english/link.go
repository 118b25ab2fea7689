package english

import "errand/internal/research/query"

// A link is what a word such as "by" or "without" says of the words after it.
type link struct {
	role    query.Role
	field   string
	literal bool // the very words are meant
	negates bool
	opposes bool // "against"
	leading bool // "starting with"
}

func (l link) isSet() bool { return l != link{} }

const (
	titleField    = "title"
	locationField = "location"
	// groupings make "in the Fiction category" name a field, and no place.
	groupings = "category|section|series|genre|range|collection"
)

var links = []choice[link]{
	{"with|list|lists|has|have|had|having|include|includes|including|featuring|offering|offer|offers|using|use|uses|allow|allows|require|requires|requiring|" +
		"come with|comes with|made of|made from|for|available for", link{role: query.Feature}},
	{"without|lacking", link{role: query.Feature, negates: true}},
	{"in|within|near|around", link{role: query.Name, field: locationField}},
	{"outside|outside of", link{role: query.Name, field: locationField, negates: true}},
	{"by", link{role: query.Name, field: "maker"}},
	{"from|at|of|to|tagged", link{role: query.Name}},
	{"against", link{role: query.Name, opposes: true}},
	{"about|on|regarding|concerning|concern|involving|involve|related to|covering|discussing|talk about", link{role: query.Topic}},
	{"mentioning|mention|mentions|containing|contain|contains|with the word|containing the word|mentioning the word", link{literal: true}},
	{"called|named|titled|title contains|name contains", link{literal: true, field: titleField}},
	{"starting with|starts with|start with|beginning with|name starts with|title starts with", link{literal: true, leading: true, field: titleField}},
	{"excluding|exclude|except|except for|other than|rather than|instead of|besides|aside from|apart from|anything but|anyone but|anywhere but|anywhere except|all but|any brand but|skip|ignore|remove|drop|hide|leave out|filter out|get rid of", link{negates: true}},
}

func (r *reader) readLink() bool {
	if r.match(fillers) > r.linkLength(r.cursor) || r.match("list price") > 0 { // "for sale"
		return false
	}
	l, ok := takeOne(&r.cursor, links)
	if ok {
		r.pending.negated = r.pending.negated != l.negates
		r.pending.link = l
	}
	return ok
}

// verbs lead to an amount, a date or a link, and name its field if they have one. By themselves they ask nothing.
var verbs = []choice[string]{
	{"cost|costs|costing|asking|listed at|listed for|price|sale price|current price|prices|priced|spend|spending|go for|goes for|going for|sell for|sells for|selling for|rent|fee|fees", priceField},
	{"budget|my budget|our budget", budgetField},
	{"pay|pays|paying|paid|salary|salaries|earning", "salary"},
	{"rated|rating|ratings|average rating|gave", ratingField},
	{"weigh|weighs|weighing|weight", "weight"},
	{"discount|save|saving|savings|discounted|discounted by|reduced by|marked down|marked down by", discountField},
	{"due|deadline|closing|close|closes|expiring|expire|expires", "deadline"},
	{"start|starts|starting|begin|begins|beginning|began", startField},
	{"end|ends|ending", "end date"},
	{"published|posted|released|issued|filed|decided|founded|updated|added|created|built|listed|announced|started", sameVerb},
	{"dated", dateField},
	{"held|happening|happen|happens|happened|took place|coming up|scheduled|running|taking place|take place|takes place|meet|meets|handed down|came out|come out|" +
		"written|left|made|directed|located|based|hosted|sold by|offered|holding|hold|holds|lasting|take|takes|come|comes|came|run|runs|went up|available in|make|makes|sell|sells|buy", ""},
}

// sameVerb stands for a verb that is itself the name of its date.
const sameVerb = "*"

// readVerb reads a verb with the amount or the date that it leads to, or drops one that only leads to a link.
func (r *reader) readVerb() bool {
	c, verb := r.cursor, r.peek(0)
	field, ok := takeOne(&c, verbs)
	if !ok || r.linkLength(r.cursor) > c.at-r.at {
		return false
	}
	if field == sameVerb {
		field = verb.text
	}
	if c.peek(-1).is("by") && field == "" {
		c.at--
	}
	if isPay := field == priceField || field == "salary"; isPay && c.take("start|starts|starting") {
		field = startField
	}
	before, next := r.cursor, c.peek(0)
	if r.cursor = c; (field != "" || !r.pending.link.isSet()) && r.readLabelled(field) {
		return true
	}
	leadsOn := next.kind == endOfText || next.kind == mark || r.linkLength(c) > 0 || next.is("and")
	if verb.is("rated") && next.proper() { // "rated PG-13"
		return true
	}
	asksNothing := field == "" || field == priceField || field == verb.text && verb.participle()
	if leadsOn && asksNothing && !r.pending.link.isSet() {
		return true
	}
	r.cursor = before
	return false
}

// readAskersVerb drops the verb of "can I take it in French?" and "what did they publish in May?", which says what people do, and nothing of a row.
func (r *reader) readAskersVerb() bool {
	rest := cursor{r.tokens, r.at + 1}
	isVerb := r.peek(-1).is("i|we|you|they") && r.peek(-2).is("can|could|did|may") && r.content(r.peek(0)) && !r.peek(0).proper()
	if !isVerb || rest.match(articles+"|it|them|these") == 0 && r.linkLength(rest) == 0 && !r.comparisonAt(rest) {
		return false
	}
	r.assume("%q was taken only to lead to the words after it", r.peek(0).written)
	r.cursor, r.from = rest, rest.at
	return true
}

// readLabelled reads the comparison that a field's name leads to.
func (r *reader) readLabelled(field string) bool {
	before, pending := r.cursor, r.pending
	for !r.readComparison(field) {
		if !r.take("of|is|are|was|at|as|for|me|that|be|somewhere|anywhere|:") && !r.readNegation() {
			r.cursor, r.pending = before, pending
			return false
		}
	}
	return true
}

func (r *reader) linkLength(c cursor) int {
	from := c.at
	takeOne(&c, links)
	return c.at - from
}

func (r *reader) knownVerb(t token) bool {
	_, ok := takeOne(&cursor{tokens: []token{t}}, verbs)
	return ok
}

const states = "in stock|in-stock|out of stock|sold out|on site"

// readIdiom reads the few states whose words would else be taken for grammar.
func (r *reader) readIdiom() bool {
	start := r.at
	switch next := r.peek(1); {
	case r.take(states):
		state := r.textOf(start, r.at)
		r.add(query.Meaning{Means: state, Words: []string{state}})
	case r.take("on sale"), !r.comparisonAt(cursor{r.tokens, r.at + 1}) && !next.is("by") && r.take("discounted"):
		reduced := query.Condition{Field: discountField, Op: query.Gt, Values: []query.Value{query.Read("0%")}}
		r.add(query.Any{{Test: reduced}, {Test: query.Meaning{Means: "on sale", Words: []string{"on sale"}}}})
	case r.match("free of|free from|free to") > 0 && !r.peek(2).is("charge"): // "free of gluten" is no price
		r.at++
		r.readUnclear()
	case r.costsNothing():
		r.take("free|for free|free of charge")
		r.add(query.Condition{Field: priceField, Op: query.Eq, Values: []query.Value{query.Read("0")}})
	default:
		return false
	}
	return true
}

// costsNothing reports whether "free" comes next as a price, and not in "free shipping" or "Free People".
func (r *reader) costsNothing() bool {
	c := r.cursor
	if !c.take("free|for free") || c.peek(0).is("shipping|delivery|returns|trial|range") || r.peek(0).proper() && (r.at > 0 || c.peek(0).proper()) {
		return false
	}
	return r.needsSubject && !r.hasSubject || !r.content(c.peek(0)) || generic(c.peek(0).text)
}
