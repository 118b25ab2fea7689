package english

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"errand/internal/research/query"
)

// A reader turns one text into criteria, from left to right.
type reader struct {
	cursor
	text string
	now  time.Time
	out  *query.Parsed

	needsSubject bool   // a singular noun may be the subject too
	ownNoun      string // in a follow-up, the noun of the rows at hand
	hasSubject   bool
	pluralHead   bool
	inNoun       bool // the words after an amount are being read
	superlative  bool // an order such as "cheapest" was read

	items   []item
	pending item // what has been read of the next one
	from    int  // its first token
}

// An item is a criterion with how it stands to the one before it.
type item struct {
	query.Criterion
	link      link
	negated   bool
	connector connector
	proper    bool // its words are written as a name
	continues bool // it took its link from the item before: the "Hamburg" of "in Berlin or Hamburg"
	from, to  int  // its tokens
	subject   bool // it is a subject's noun; a generic one has no test
	apart     bool // what follows this subject is not said of the others: "or anything under $50"
}

type connector uint8

const (
	none connector = iota
	comma
	and
	or
)

func newReader(text string, now time.Time, out *query.Parsed) *reader {
	if now.IsZero() {
		now = time.Now()
	}
	if text == strings.ToUpper(text) && strings.Count(text, " ") > 1 {
		text = strings.ToLower(text)
	}
	text = inDigits(text)
	r := &reader{cursor: cursor{tokens: tokenize(text)}, text: text, now: now.UTC(), out: out}
	// In A Title Like This, capitals mark no names.
	if slices.ContainsFunc(r.tokens[min(1, len(r.tokens)):], func(t token) bool { return t.is("under|over|with|without") && t.proper() }) {
		for i, t := range r.tokens {
			if t.kind == word && !t.code() {
				r.tokens[i].written = strings.ToLower(t.written)
			}
		}
	}
	return r
}

// Words that ask nothing of a row.
const (
	articles   = "a|an|the|any|some|all|all the|every|each"
	courtesies = "please|pls|thanks|thank you|ok|okay|hi|hey|hello ,|hello !|so|well|now|then|like"
	fillers    = articles + "|please|thanks|thank you|that|thats|which|who|whose|where|is|are|was|were|be|been|being|do|does|did|must|will|should|can|" +
		"only|just|also|both|either|still|currently|now|right now|yet|so far|give me|show me|keep it|could i|id|prefer|those|these|them|they|it|there|here|me|i|we|you|anyone|someone|got|get|want|want to|like|need to|needs to|has to|have to|has been|have been|have had|has had|afford|is a party|as a party|from people|by people|" +
		"for sale|to buy|to do|on the page|on this page|on the list|on this list|in total|of these|of those|of them|(|)|?|!|:|-|–|—|*"
	negations = "not|no|non|never|neither|nothing|dont|doesnt|didnt|isnt|arent|wasnt|werent|hasnt|havent|cant|cannot|wont"
)

// readPhrase reads a text that is conditions, with no request around them.
func (r *reader) readPhrase() []query.Criterion {
	r.readItems()
	return r.criteria()
}

func (r *reader) readItems() {
	r.from = r.at
	for !r.done() {
		switch {
		case r.readColumns(), r.readConnector(), r.readReservation(), r.readOrder(), r.readIdiom(), r.readComparison(""), r.readVerb(), r.readAskersVerb(), r.readLimit(), r.readLink(), r.readNegation():
		case r.match(fillers) > 0 && !r.startsName():
			idle := r.from == r.at
			if r.take(fillers); idle {
				r.from = r.at
			}
		case r.readWords(), r.readRemark():
		default:
			r.readUnclear()
		}
	}
	r.endClause()
}

// endClause reports a link or a negation that nothing has followed, as in "from March 5 on".
func (r *reader) endClause() {
	dangles := r.pending.link.isSet() && r.pending.link.role != query.Feature || r.pending.negated
	if dangles && r.from < r.at {
		r.addUnclear()
	}
}

func (r *reader) readConnector() bool {
	next := r.cursor
	c, ok := takeOne(&next, []choice[connector]{{",", comma}, {"and|&|, and|plus", and}, {"or|nor|, or|and / or|and/or|/", or}, {"but|, but|.|;", none}})
	if ok {
		r.endClause()
		r.cursor, r.pending, r.from = next, item{connector: c}, next.at
	}
	return ok
}

func (r *reader) readNegation() bool {
	switch {
	case !r.take(negations):
		return false
	case r.match("only|just|both") > 0: // "not only red" denies no red
		r.readUnclear()
	default:
		r.pending.negated = !r.pending.negated
	}
	return true
}

// add ends the pending item with a test.
func (r *reader) add(test query.Test) {
	it := r.pending
	// "Not under $20 or over $50" denies both.
	it.Test, it.Text, it.from, it.to = test, r.textOf(r.from, r.at), r.from, r.at
	if last := len(r.items) - 1; last >= 0 && it.connector == or && r.items[last].negated && !it.link.isSet() {
		it.negated = it.negated || alike(r.items[last], it) || slices.ContainsFunc(r.tokens[:r.from], func(t token) bool { return t.is("neither") })
	}
	if it.negated && !it.subject {
		it.Test = query.Not(test)
		if it.continues {
			it.Text = "not " + it.Text
		}
	}
	if it.Test != nil && (query.Criterion{Test: it.Test}).String() == it.Text {
		it.Text = ""
	}
	r.items, r.pending, r.from = append(r.items, it), item{}, r.at
	r.distrustNeighbour()
}

// distrustNeighbour makes one unclear item of the last two, if one is unclear and may change the other's amount or date.
// "$20 at the most" is no "$20", and "the week of March 3" is no "March 3".
func (r *reader) distrustNeighbour() {
	const short = 3 // tokens; a longer clause says something of its own
	last := len(r.items) - 1
	if last < 1 {
		return
	}
	first, second := r.items[last-1], r.items[last]
	// So may one word after "or": "50 dB or quieter".
	c, _ := first.Test.(query.Condition)
	_, described := second.Test.(query.Meaning)
	extends := c.Op == query.Eq && r.tokens[first.to-1].text != "free" && second.connector == or && described && !second.proper && !second.link.isSet() && second.to == second.from+1
	unclear, other := first, second
	if second.isUnclear() || extends {
		unclear, other = second, first
	}
	c, compares := other.Test.(query.Condition)
	pinpoints := c.Op == query.Eq || c.Dated() && !c.Numeric()
	adjoin := (second.connector == none || pinpoints) && (cursor{r.tokens, first.to}).match("but|,|.|;") == 0
	near := adjoin && (pinpoints || unclear.to-unclear.from <= short)
	listed := first.isUnclear() && second.connector == comma && r.tokens[first.to-1].kind == figure && r.tokens[second.from].kind == figure // "2, 3 or 4 beds"
	if !unclear.isUnclear() && !extends || !compares || !near && !listed {
		return
	}
	r.out.NotUnderstood = slices.DeleteFunc(r.out.NotUnderstood, func(text string) bool { return text == unclear.String() })
	first.Criterion, first.to = query.Criterion{Test: r.unclear(r.textOf(first.from, second.to))}, second.to
	r.items = append(r.items[:last-1], first)
}

func (it item) isUnclear() bool {
	m, ok := it.Test.(query.Meaning)
	return ok && len(m.Words) == 0
}

func (r *reader) textOf(from, to int) string {
	if to = min(to, len(r.tokens)); from >= to {
		return ""
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(r.text[r.tokens[from].start:r.tokens[to-1].end], "\x00", "")), " ")
}

// skipClause moves to the end of a clause, or to an amount or a date inside it.
func (r *reader) skipClause() {
	for r.at++; !r.done() && r.match(",|.|;|?|!|and|but") == 0; r.at++ {
		// A bare amount may belong to the words that were not understood: "under 2:30".
		if found, ok := r.comparisonFrom(r.cursor, ""); ok && !found.bare && r.peek(0).kind == word {
			return
		}
	}
}

const reservations = "unless|ideally|preferably|no wait|no , wait|i mean|make that"

// readReservation leaves to a ruling a clause that makes an exception, states a wish, or corrects the one before it.
func (r *reader) readReservation() bool {
	isWish := r.peek(0).is("ideally|preferably")
	if !r.take(reservations) {
		return false
	}
	if last := len(r.items) - 1; last >= 0 && !isWish && !isKind(r.items[last]) {
		r.out.NotUnderstood = slices.DeleteFunc(r.out.NotUnderstood, func(text string) bool { return text == r.items[last].String() })
		r.from, r.items = r.items[last].from, r.items[:last]
	}
	for r.take(","); !r.done() && r.match(",|.|;|?|!") == 0; {
		r.at++
	}
	r.addUnclear()
	return true
}

// readRemark passes over what the asker says of their own reasons.
func (r *reader) readRemark() bool {
	owned := r.peek(0).is("my|our") && r.peek(-1).is("for")
	if !owned && !r.peek(0).is("because") {
		return false
	}
	r.skipClause()
	r.assume("%q was taken as a remark, and asks nothing of a row", r.textOf(r.from, r.at))
	r.pending, r.from = item{}, r.at
	return true
}

// readUnclear leaves the rest of a clause to a ruling or a model.
func (r *reader) readUnclear() {
	r.skipClause()
	r.addUnclear()
}

func (r *reader) addUnclear() {
	r.pending.negated, r.pending.link = false, link{}
	r.add(r.unclear(r.textOf(r.from, r.at)))
}

func (r *reader) unclear(text string) query.Meaning {
	r.out.NotUnderstood = distinct(append(r.out.NotUnderstood, text))
	return query.Meaning{Means: text}
}

func (r *reader) assume(format string, args ...any) {
	r.out.Assumed = distinct(append(r.out.Assumed, fmt.Sprintf(format, args...)))
}
