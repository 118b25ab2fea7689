package english

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"errand/internal/base/words"
	"errand/internal/research/query"
)

// Intent is what a follow-up wants.
type Intent string

// The intents.
const (
	Narrow     Intent = "narrow"      // some of the rows
	Ask        Intent = "ask"         // something about the rows
	Reaim      Intent = "reaim"       // other rows, which costs money
	Continue   Intent = "continue"    // more of the same, which costs money
	StartOver  Intent = "start over"  // all the rows again
	AddColumns Intent = "add columns" // more values for the same rows, which costs money
	Unclear    Intent = "unclear"
)

// Help is the answer to a follow-up that is [Unclear].
const Help = `That was not understood. Narrow the rows ("only those under $15"), ask about them ("which is the cheapest?", ` +
	`"how many by brand?", "what is the average price?") or look further ("also search for teapots"). To page through the rows, use get_rows.`

// A Turn is a follow-up as an operation.
type Turn struct {
	Intent Intent
	// Parsed is the search of a Reaim or a Continue. Otherwise it picks the rows that are meant.
	Parsed  query.Parsed
	Summary query.Summary // of an Ask
	// Instead is set for a Reaim that takes the first search's place, and does not add to it.
	Instead bool
}

const (
	additions = "also|search|search for|look for|look at|look up|try|check|add|include|same for"
	changes   = "what about|how about|instead|actually|switch to|raise the budget to|raise my budget to|increase the budget to"
	moreOfIt  = "more|find more|get more|more results|more sources|find more sources|search more|search again|keep going|keep searching|keep looking|continue|dig deeper"
	resets    = "start over|start again|reset|clear the filters|clear filters|show all|show everything|show all rows|show me all|show me everything|show them all"
	// pointers refer to the rows at hand, and ask nothing of them.
	pointers  = "only|just|keep|filter|filter to|filter by|filter for|narrow to|narrow down to|limit to|tell me about|tell me more about|i only want|also|and|,|" + requests + "|" + courtesies
	narrowing = "only|just|exclude|remove|drop|hide|without|no|not|sort|filter|those|the ones|how many|which"
)

// FollowUp reads what was said after the search that asked a question.
func FollowUp(text string, asked query.Parsed, now time.Time) Turn {
	if utf8.RuneCountInString(text) > query.MaxLength {
		return Turn{Intent: Unclear}
	}
	rest, urls := words.CutURLs(text)
	turn := Turn{Parsed: query.Parsed{Query: query.Query{Version: query.Version, Criteria: []query.Criterion{}}, URLs: urls}}
	r := newReader(rest, now, &turn.Parsed)
	r.skip(courtesies + "|can you|could you|,")
	ending := r.cutEnding("too|as well|instead|also")
	whole := func(phrases string) bool { return !r.done() && r.match(phrases) == len(r.tokens)-r.at }
	switch {
	case whole(moreOfIt):
		return Turn{Intent: Continue, Parsed: asked}
	case whole(resets):
		turn.Intent = StartOver
		return turn
	case len(urls) == 0 && (r.done() || r.match("yes|yeah|yep|sure|go ahead|do it|confirm|why|show more|show me more|next page") > 0 || whole("no")):
		return Turn{Intent: Unclear} // a proposal is confirmed by an argument
	}
	if turn.Parsed.Columns = r.addedColumns(); len(turn.Parsed.Columns) > 0 {
		turn.Intent = AddColumns
		return turn
	}
	lead := r.cursor
	changed := lead.take(changes)
	lead.skip(additions)
	if elsewhere := lead.at > r.at || ending != "" || r.findsAnother(asked); len(urls) > 0 || elsewhere && lead.match(narrowing) == 0 {
		r.cursor = lead
		return r.reaim(asked, changed && ending == "" || ending == "instead")
	}
	r.cursor, r.ownNoun = lead, lastWord(asked.Entity)
	turn.Parsed.Entity = asked.Entity
	turn.Intent, turn.Summary = r.readTurn()
	return turn
}

// cutEnding drops the marks and courtesies that end a text, and one of some words before them, which it returns.
func (r *reader) cutEnding(endings string) (ending string) {
	for n := 2; n > 0; n-- {
		tail := cursor{r.tokens, len(r.tokens) - n}
		if tail.at < r.at {
			continue
		}
		if isEnding := tail.match(endings) == n; isEnding || tail.match("?|.|!|,|please|thanks|thank you") == n {
			if r.tokens = r.tokens[:tail.at]; isEnding {
				ending = tail.tokens[tail.at].text
			}
			n = 3
		}
	}
	return ending
}

// findsAnother reports whether a follow-up such as "find toasters" names other things than were asked for.
func (r *reader) findsAnother(asked query.Parsed) bool {
	c := r.cursor
	for found := c.take("find|find me"); found && r.content(c.peek(0)); c.at++ {
		if t := c.peek(0); t.plural() && !t.proper() && !generic(t.text) && singular(t) != lastWord(asked.Entity) {
			return true
		}
	}
	return false
}

// reaim makes the next search. What the follow-up does not mention carries over, and the answer says so.
func (r *reader) reaim(asked query.Parsed, instead bool) Turn {
	p := r.out
	if r.peek(-2).is("budget") {
		r.from = r.at - 2
		r.readComparison(budgetField)
	}
	r.skip(requests + "|make it|make that|for|,")
	search := []string{r.textOf(r.at, len(r.tokens))}
	// "What about blue?" describes the same things, and "also search for software" names others.
	r.needsSubject = !instead || slices.ContainsFunc(r.tokens[r.at:], token.plural)
	p.Require(r.readPhrase()...)
	sameThing := p.Entity == "" || p.Entity == asked.Entity
	if len(p.Criteria)+len(p.URLs) == 0 && p.Sort == "" && sameThing {
		return Turn{Intent: Unclear}
	}
	own := slices.Clone(p.Criteria)
	for _, old := range asked.Criteria {
		m, describes := old.Test.(query.Meaning) // "blue" was said of the kettles
		if slices.ContainsFunc(own, func(c query.Criterion) bool { return query.Rivals(c, old) }) || !sameThing && m.Field != locationField && (describes || !comparesOnly(old)) {
			continue
		}
		if p.Require(old); m.Role != query.Kind {
			r.assume("%q carries over from the first question", old.String())
			search = append(search, old.String())
		}
	}
	if p.Entity == "" {
		p.Entity, search = asked.Entity, append([]string{pluralOf(asked)}, search...)
	}
	if len(p.Columns) == 0 {
		p.Columns = asked.Columns
	}
	p.Sort, p.Search = cmp.Or(p.Sort, asked.Sort), strings.Join(strings.Fields(strings.Join(search, " ")), " ")
	if instead && len(p.URLs) == 0 {
		p.URLs = asked.URLs
	}
	return Turn{Intent: Reaim, Parsed: *p, Instead: instead}
}

func comparesOnly(c query.Criterion) bool {
	for leaf := range c.Leaves() {
		if _, ok := leaf.(query.Condition); !ok {
			return false
		}
	}
	return true
}

// pluralOf returns the noun that a question used for its entity.
func pluralOf(asked query.Parsed) string {
	for _, c := range asked.Criteria {
		if m, ok := c.Test.(query.Meaning); ok && m.Role == query.Kind {
			return m.Means
		}
	}
	return asked.Entity
}
