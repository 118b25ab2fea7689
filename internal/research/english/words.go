package english

import (
	"slices"
	"strings"

	"errand/internal/base/place"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// grammar is the words of grammar that the stemmer's list lacks.
const grammar = "would|could|might|must|want|afford|since|nobody|noone|none|im|ive|whats|thats|either|neither|every|also|still|yet|please|thanks|got|per"

// content reports whether a token can be a part of a name or a description.
func (r *reader) content(t token) bool {
	switch t.kind {
	case quotation:
		return true
	case word:
		isGrammar := words.Stop(t.text) || t.is(grammar) || t.is(negations)
		return t.code() || !isGrammar && !stampPattern().MatchString(t.text)
	default:
		return false
	}
}

// startsName reports whether a capital makes a word of grammar the start of a name: "The Hague", or the M of "starting with M".
func (r *reader) startsName() bool {
	return r.at > 0 && r.peek(0).proper() && !r.peek(-1).is(".|?|!") && (r.pending.link.literal || r.peek(1).proper())
}

// run returns the end of the words that describe one thing.
func (r *reader) run() int {
	c := r.cursor
	for first := true; ; first = false {
		t := c.peek(0)
		ahead := c
		inName := !first && t.proper() && c.peek(-1).proper()
		switch {
		case first && (r.content(t) || r.startsName()), inName && !r.comparisonAt(c):
		case t.kind == figure && !t.figure.Unit.IsMoney() && (first || !c.peek(-1).plural() && !r.followsLabel(c)):
		case !first && c.peek(-1).proper() && ahead.take("of|of the|&") && ahead.peek(0).proper() && !c.peek(-1).plural() && !r.comparisonAt(ahead):
			c.at = ahead.at - 1 // "Lord of the Rings"
		case first, !r.content(t), r.endsRun(c):
			return c.at
		}
		c.at++
	}
}

// followsLabel reports whether the figure at c is the value of the word before it.
func (r *reader) followsLabel(c cursor) bool {
	found, compares := r.comparisonFrom(c, "")
	counts := c.peek(0).figure.Unit.Symbol == "" && (c.peek(1).is(countedNouns) || c.peek(1).is("-") && c.peek(2).is(countedNouns))
	return counts || compares && !found.bare || r.knownVerb(c.peek(-1))
}

// endsRun reports whether something other than a description starts at c.
func (r *reader) endsRun(c cursor) bool {
	if r.comparisonAt(c) || r.orderAt(c) || r.linkLength(c) > 0 || c.match(states+"|"+reservations) > 0 {
		return true
	}
	// A verb ends it unless a noun follows: "trail running shoes".
	_, isVerb := takeOne(&c, verbs)
	return isVerb && (!r.content(c.peek(0)) || r.comparisonAt(c) || r.linkLength(c) > 0)
}

// readWords reads a run of words: the subject, a field's name, or a description.
func (r *reader) readWords() bool {
	end := r.run()
	if end == r.at {
		return false
	}
	r.inherit(end)
	if r.readFieldName(end) {
		return true
	}
	if head := r.headOf(end); head >= 0 {
		r.readSubject(head)
		return true
	}
	start := r.at
	r.at = end
	if r.readAsLabel(start) {
		return true
	}
	// A name ends where its capitals do: "in Rome open on Sundays".
	if l := r.pending.link; !l.literal && (l.role == query.Name || l.role == query.Quality) && !r.tokens[end-1].is(groupings) && !r.tokens[start].is("judge|justice") {
		for at := start + 1; at < end; at++ {
			if t := r.tokens[at]; t.kind == word && !words.Stop(t.text) && t.proper() != r.tokens[start].proper() && r.tokens[start].kind == word {
				r.at, end = at, at
			}
		}
	}
	afterNoun := r.hasSubject && !r.pending.link.isSet() && !r.pending.negated && !r.tokens[start].proper()
	leadsOn := r.match("by") > 0 && r.peek(1).proper() || r.match("the most|the fewest") > 0 // "composed by Aro", "received the most votes"
	if afterNoun && end == start+1 && r.tokens[start].participle() && leadsOn {
		r.assume("%q was taken only to lead to the words after it", r.tokens[start].written)
		return true
	}
	// Words that lead to an amount or a date say which one is meant: "originally over $100", "argued in May".
	if afterNoun && r.pending.connector == none && r.readNamedBy(start) {
		return true
	}
	// In "no activity since 2024" the negation may take in the date, and "the weekend of May 2" has another day too.
	if found, ok := r.comparisonFrom(r.cursor, ""); ok && found.dated && (r.pending.negated && !r.tokens[start].proper() || r.peek(-1).is("weekend")) {
		r.cursor = found.end
		r.addUnclear()
		return true
	}
	// Grammar that no rule has a place for makes the whole clause unclear: "good for beginners" is no "good".
	if next := r.peek(0); r.match(fillers) < 2 && next.is("than|as|would|could|my|i|enough") || next.is("for") && r.peek(-1).is("good|suitable|great|ideal|best") {
		r.readUnclear()
		return true
	}
	r.addDescription(start, end)
	return true
}

// readFieldName reads "regular price over $100" and "last active in 2016", whose words say which price or date is meant.
func (r *reader) readFieldName(end int) bool {
	start, first := r.at, r.peek(0)
	before := cursor{r.tokens, end}
	saysWhich := before.match("price") > 0 || strings.HasSuffix(first.text, "ly") && r.knownVerb(before.peek(0)) || first.is("used") && before.match("to") > 0
	namesPrice := saysWhich && end == start+1 && !first.plural() && (!first.proper() || start == 0)
	dateFrom := before
	dateFrom.take("is|was")
	found, _ := r.comparisonFrom(dateFrom, "")
	namesLaterDate := found.dated && first.is("last") && end == start+2 && before.match("of") == 0 && (r.hasSubject || start == 0 || r.pending.link.isSet())
	if !namesPrice && !namesLaterDate {
		return false
	}
	if r.at = end; r.readNamedBy(start) {
		return true
	}
	r.at = start
	return false
}

// readNamedBy reads the comparison that comes next, if one does, as that of a field which the words from start name.
func (r *reader) readNamedBy(start int) bool {
	before, name := r.cursor, strings.ToLower(r.textOf(start, r.at))
	r.take("to")
	if verb := r.peek(0); r.knownVerb(verb) && !r.comparisonAt(r.cursor) { // "last updated", "original price"
		name, r.at = name+" "+verb.text, r.at+1
	}
	afterVerb := r.cursor
	afterVerb.take("is|was")
	if found, ok := r.comparisonFrom(afterVerb, ""); ok && found.dated && !namesDate(name) {
		name += " date"
	}
	// A bare amount after an unknown word may follow "under" in another language.
	if found, ok := r.comparisonFrom(r.cursor, ""); (ok && (found.dated || !found.bare) || r.match("of|is|was") > 0) && r.readLabelled(name) {
		return true
	}
	r.cursor = before
	return false
}

// inherit gives a bare word the link of the one before it in a list.
func (r *reader) inherit(end int) {
	bare := !r.pending.link.isSet() && !r.pending.negated && (r.from == r.at || r.peek(-1).is(articles))
	if len(r.items) == 0 || r.pending.connector == none || !bare {
		return
	}
	last := r.items[len(r.items)-1]
	_, described := last.Test.(query.Meaning)
	bothNames := r.peek(0).proper() == last.proper
	isList := r.pending.connector != comma || bothNames && (last.link.role == query.Feature || r.peek(0).proper() || r.tokens[min(end, len(r.tokens)-1)].is(",|or|and"))
	lendsLink := !last.subject && (described || last.link.literal) && (bothNames || last.link.role != query.Name)
	if !lendsLink || !isList {
		return
	}
	r.pending.link, r.pending.continues = last.link, true
	r.pending.negated = last.negated && (r.pending.connector == or || last.link.isSet())
}

// readAsLabel takes the words from start for a field's name, if its value follows.
func (r *reader) readAsLabel(start int) bool {
	name, c := strings.ToLower(r.textOf(start, r.at)), r.cursor
	abbreviation := r.tokens[start].code() && r.match("of") > 0 // "an APR of"
	isName := r.tokens[start].proper() && start > 0 && !abbreviation
	bound, _ := r.comparisonFrom(cursor{r.tokens, r.at + 1}, "")
	counted := r.match("of") > 0 && bound.Numeric() && !bound.bare && !bound.dated && bound.Field == "" && bound.Values[0].Amount.Unit.Symbol == "" // "in cases of more than 50"
	if isName || r.pending.link.isSet() && r.pending.link.role != query.Feature && !counted {
		return false
	}
	valueFollows := c.take("is|:|=") && r.content(c.peek(0)) && !r.comparisonAt(c)
	if valueFollows && (c.peek(0).proper() || c.peek(-1).is(":")) { // "brand is Bosch"
		r.cursor, r.pending.link = c, link{role: query.Name, field: name}
		return true
	}
	c = r.cursor
	if l, _ := takeOne(&c, links); l.literal && (r.pending.link.isSet() || cursor{r.tokens, start}.peek(-1).is("whose")) { // "whose headline mentions"
		if l.field = name; r.peek(-1).is("headline|name|headlines|names|titles") {
			l.field = titleField
		}
		r.cursor, r.pending.link = c, l
		return true
	}
	linked := r.match("of|is|:") > 0
	c = r.cursor
	c.skip("of|is|:")
	comparison, ok := r.comparisonFrom(c, name)
	switch {
	case !ok:
		return false
	case comparison.Field != name && !linked && !comparison.money && !comparison.dated:
		return false // the amount of "Aro 4-person tents" has a noun of its own
	case comparison.dated && !linked && !strings.HasSuffix(name, "date"):
		return false // "with a timer in May"
	case comparison.money && !linked && !slices.Contains([]string{"revenue", "funding", "raised"}, lastWord(name)) && name != "shipping":
		return false // "with a timer under $30"
	}
	return r.readLabelled(name)
}

// moveListToTitle gives the Python of "with Python or Go in the title" the place that was said after Go.
func (r *reader) moveListToTitle() {
	for i, continues := len(r.items)-1, r.pending.continues; continues && i >= 0; i, continues = i-1, r.items[i].continues {
		if m, ok := r.items[i].Test.(query.Meaning); ok && len(m.Words) > 0 {
			r.items[i].Test = query.Condition{Field: titleField, Op: query.Contains, Values: []query.Value{query.Read(m.Means)}}
			if m.Not {
				r.items[i].Test = query.Not(r.items[i].Test)
			}
		}
	}
}

// addDescription adds the words from start to end, as their link says.
func (r *reader) addDescription(start, end int) {
	l := r.pending.link
	r.pending.proper = r.tokens[start].proper()
	for at := start; at < end-1 && l.field == "maker"; at++ {
		if r.tokens[at].is("judge|justice") { // a page gives the name alone
			start = at + 1
		}
	}
	text := r.textOf(start, end)
	if end == start+1 {
		text = r.tokens[start].written
	}
	switch {
	case r.take("in the title|in the name|in the headline|in its name|in their name|in their title|in their titles|in title"):
		l = link{literal: true, field: titleField}
		r.moveListToTitle()
	case l.field == locationField && r.tokens[end-1].is(groupings) && end > start+1:
		l, text = link{role: query.Name, field: r.tokens[end-1].text}, r.textOf(start, end-1)
	case !l.isSet() && r.tokens[start].proper() && strings.HasSuffix(text, "-based"):
		l, text = link{role: query.Name, field: locationField}, strings.TrimSuffix(text, "-based")
	case l.opposes:
	case l.role == query.Feature && r.tokens[start].proper() && r.peek(0).is("written|published|posted|made"): // "what has Jane Doe written?"
		l = link{role: query.Name, field: "maker"}
	case l.role == query.Name && l.field == "" && len(place.Named(text)) > 0:
		l.field = locationField
	case l.role == query.Quality && !l.literal && r.tokens[start].proper():
		l.role = query.Name
	case l.role == query.Name && l.field == "" && !r.tokens[start].proper():
		l.role = query.Quality
	}
	switch contact := r.tokens[start]; {
	case len(words.Split(text)) == 0, end == start+1 && contact.kind == figure && contact.figure.Number < earliestYear && contact.figure.Unit.Symbol == "" && !l.literal: // the 2 of "2 or 4 beds"
		r.addUnclear()
	case l.leading:
		if !r.pending.proper { // "the letter M"
			text = lastWord(text)
		}
		r.add(query.Condition{Field: l.field, Op: query.StartsWith, Values: []query.Value{query.Read(text)}})
	case l.literal && l.field != "":
		r.add(query.Condition{Field: l.field, Op: query.Contains, Values: []query.Value{query.Read(text)}})
	case l.literal, r.tokens[start].kind == quotation && end == start+1 && l.field == "":
		r.add(query.Words{Any: []string{text}})
	case l.role == query.Feature && contact.is("website|email|phone") && (end == start+1 || r.tokens[end-1].is("number|address")):
		r.add(query.Condition{Field: contact.text, Op: query.Exists})
	case l.opposes: // it must be the second party
		r.add(query.Meaning{Means: text, Words: []string{"v " + text, "vs " + text, "against " + text}, Role: l.role})
	default:
		r.add(query.Meaning{Means: text, Words: []string{text}, Role: l.role, Field: l.field})
	}
}
