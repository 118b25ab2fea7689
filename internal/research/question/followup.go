package question

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Intent is what a follow-up wants.
type Intent string

// The intents. A follow-up that has none of them is [Confused].
const (
	Narrow   Intent = "narrow" // some of the rows
	Ask      Intent = "ask"    // something about the rows
	Reaim    Intent = "reaim"  // other rows, which costs money
	Confused Intent = "unclear"
)

// A FollowUp is what someone said after a search.
type FollowUp struct {
	Intent Intent
	// Parsed is the new search of a Reaim; otherwise it picks the rows that are meant.
	Parsed Parsed
	// Instead is set for a Reaim that takes the first search's place, and does not add to it.
	Instead bool

	measure measure
	of      field  // what is measured or looked up
	by      string // the field to group by
	ranked  bool   // groups come in the order of their measure, not of their size
	fewest  bool   // groups come smallest first
}

const (
	reaims = "also|also search for|also search|also look for|also look at|also find|also check|also try|also include|also get|search|search for|search also for|search again for|" +
		"look for|look at|look up|look on|try|add|include|expand to|extend to|widen to|broaden to|same for|do the same for|" + changes
	changes = "what about|how about|instead|actually|switch to|new search|new search for|" +
		"raise the budget to|raise my budget to|increase the budget to|increase my budget to|raise the limit to"
	reaimEndings = "too|as well|instead|also|?|.|!"
	moreOfIt     = "more|find more|get more|more results|more sources|more rows|find more sources|search more|search again|keep going|keep searching|keep looking|continue|dig deeper|go deeper|other sites|other sources|more sites"

	assent = "yes|yeah|yep|no|sure|go ahead|do it|confirm|proceed|sounds good"

	ownRows = "ones|items|results|rows|products|options|listings|entries"

	// pointers refer to the rows at hand, and ask nothing of them.
	pointers = "only|just|keep|filter|filter to|filter by|filter for|narrow to|narrow down to|narrow it to|narrow it down to|limit to|restrict to|" +
		"show|show me|list|give me|find|get|tell me|tell me about|tell me more about|more about|i want|i need|i only want|what|whats|which|who|is|are|was|were|do|does|there|we|you|did you find|" +
		"the|a|an|all|everything|of|those|these|them|they|that|one|ones|it|row|rows|result|results|item|items|among|out of|and|now|then|,"
)

// ParseFollowUp reads what was said after the search that asked a question.
func ParseFollowUp(text string, asked Parsed, now time.Time) FollowUp {
	if utf8.RuneCountInString(text) > MaxLength {
		return FollowUp{Intent: Confused}
	}
	rest, urls := cutURLs(text)
	f := FollowUp{Parsed: Parsed{URLs: urls}}
	r := newReader(rest, now, &f.Parsed)
	ts := r.tokens
	r.i = ts.skip(0, courtesies)
	last := len(ts)
	for n := 2; n > 0; n-- {
		if last >= n && ts.match(last-n, reaimEndings) == n {
			last, n = last-n, 3
		}
	}
	ending := slices.ContainsFunc(ts[last:], func(t token) bool { return t.kind == word })
	lead := ts.match(r.i, reaims)
	narrows := ts.match(r.i+lead, "only|just|exclude|remove|drop|hide|without|no|not|sort|filter|those|the ones|how many|which") > 0
	switch {
	case ts.skip(0, assent+"|"+courtesies) == len(ts) && len(urls) == 0: // a proposal is confirmed by an argument
		return FollowUp{Intent: Confused}
	case ts.match(r.i, "start over|start again|reset|clear the filters|clear filters") == last-r.i && last > r.i:
		return FollowUp{Intent: Narrow}
	case ts.match(r.i, moreOfIt) == last-r.i && last > r.i:
		return FollowUp{Intent: Reaim, Parsed: asked}
	case len(urls) > 0 || (lead > 0 || ending || r.findsAnother(asked)) && !narrows && ts.match(r.i, "exclude|remove|drop|hide") == 0:
		wanted := r.textOf(ts.skip(r.i+lead, "search for|look for|search|try|find|find me|get|show|show me|make it|make that|,"), last)
		if ts.at(r.i+lead-1).text == "to" && ts.at(r.i+lead-2).is("budget|limit") {
			wanted = "up to " + wanted
		}
		instead := lead > 0 && ts.match(r.i, changes) == lead && !ending || ts.at(last).text == "instead"
		return reaim(wanted, urls, asked, instead, now)
	}
	r.i += lead
	r.tokens = ts[:max(last, r.i)]
	f.Parsed.Entity = asked.Entity
	f.read(r)
	return f
}

// findsAnother reports whether a follow-up such as "find toasters" names other things than were asked for.
func (r *reader) findsAnother(asked Parsed) bool {
	at := r.tokens.skip(r.i, "find|find me")
	for i := at; at > r.i && r.content(i); i++ {
		if t := r.tokens[i]; t.plural() && !t.proper() && !t.is(ownRows) && singular(t.text) != tokenize(asked.Entity).last().text {
			return true
		}
	}
	return false
}

// reaim makes the next search. What the follow-up does not mention carries over, and the answer says so.
func reaim(text string, urls []string, asked Parsed, instead bool, now time.Time) FollowUp {
	p := Parsed{Criteria: []Criterion{}, URLs: urls}
	r := newReader(text, now, &p)
	r.i, r.wantsEntity = r.tokens.skip(0, "a|an|the|some|any|for"), true
	r.read()
	sameThing := p.Entity == "" || key(p.Entity) == "one" || key(p.Entity) == key(asked.Entity)
	if len(p.Criteria)+len(urls) == 0 && p.Order == nil && sameThing {
		return FollowUp{Intent: Confused}
	}
	search, thing := []string{text}, asked.Entity
	for _, old := range asked.Criteria {
		replaced := slices.ContainsFunc(p.Criteria, func(c Criterion) bool { return c.replaces(old) })
		describes := old.Kind != Number && old.Kind != Date && old.Field != locationField // "blue" was said of the kettles
		if !replaced && (sameThing || !describes) {
			p.require(old)
			if old.Kind == Entity {
				thing = old.Text
			} else {
				p.assume("%q carries over from the first question", old.Text)
				search = append(search, old.Text)
			}
		}
	}
	if sameThing {
		p.Entity, search = asked.Entity, append([]string{thing}, search...)
	}
	p.Order, p.Search = cmp.Or(p.Order, asked.Order), strings.Join(strings.Fields(strings.Join(search, " ")), " ")
	if instead && len(urls) == 0 {
		p.URLs = asked.URLs
	}
	return FollowUp{Intent: Reaim, Parsed: p, Instead: instead}
}

func (c Criterion) replaces(old Criterion) bool {
	if old.Kind == Any {
		return c.replaces(old.Parts[0])
	}
	switch {
	case c.Kind == Any:
		return c.Parts[0].replaces(old)
	case c.Kind == Number && old.Kind == Number:
		a, b := unitOf(c.Unit), unitOf(old.Unit)
		return a.money() && b.money() || c.Field == old.Field && (a.dimension == b.dimension || c.Unit == "")
	case c.Kind.wordy() && old.Kind.wordy():
		class := concepts()[key(c.Words)].class
		return class != "" && class == concepts()[key(old.Words)].class || c.Kind == old.Kind && c.Field == old.Field && c.Kind != Feature && class == "" && !c.Not
	}
	return c.Kind == old.Kind
}

// read makes a narrow or an ask.
func (f *FollowUp) read(r *reader) {
	asks := r.tokens.at(r.i).is("what|whats|which|who|when|where|how|is|are|do|does")
	if r.tokens.match(r.i, tasks+"|why|how do|how does|how can|how to|should|show more|show me more|next page|the rest|show the rest") > 0 && r.tokens.match(r.i, "tell me|summarize|summarise|calculate|compute") == 0 {
		f.Intent = Confused
		return
	}
	f.cutMeasure(r)
	f.cutGroup(r)
	f.cutLookup(r, asks)
	// "Kettles" and "ones" are the rows at hand, so "blue kettles" and "blue ones" ask only for "blue".
	head := tokenize(f.Parsed.Entity).last()
	if r.tokens.match(r.i, "get rid of") == 0 {
		for n := r.tokens.match(r.i, pointers); n > 0 && r.tokens.match(r.i, "out of stock") == 0; n = r.tokens.match(r.i, pointers) {
			r.i += n
		}
	}
	r.tokens = append(r.tokens[:r.i:r.i], slices.DeleteFunc(slices.Clone(r.tokens[r.i:]), func(t token) bool {
		generic := t.is(ownRows) || head.kind == end && t.plural() && broad(tokens{t}) && fieldOf(tokens{t}).sort == 0
		named := t.kind == word && !t.proper() && !t.hyphened && (singular(t.text) == head.text || generic)
		r.plural = r.plural || named && t.plural()
		return named
	})...)
	r.plural = r.plural || f.measure != "" && f.measure != values || slices.ContainsFunc(r.tokens[:r.i], func(t token) bool { return t.is("are|ones|rows|results|items|sort") })
	r.read()
	p := &f.Parsed
	switch {
	case f.measure != "" || asks && p.Order != nil || p.Limit == 1:
		f.Intent = Ask
	case len(p.Criteria) > 0 || p.Order != nil || p.Limit > 0 || r.tokens.last().is("all|them|rows|results|everything"):
		f.Intent = Narrow
	default:
		f.Intent = Confused
	}
}

// cut removes tokens that have been understood.
func (r *reader) cut(from, to int) {
	r.tokens = slices.Concat(r.tokens[:from], r.tokens[min(to, len(r.tokens)):])
}
