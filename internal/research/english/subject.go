package english

import (
	"strings"

	"errand/internal/base/words"
	"errand/internal/research/query"
)

// Nouns for the rows of a list as such. No row calls itself a product or a job, so they ask nothing of it.
const (
	anyRow = "thing|anything|everything|something|stuff|one|item|product|model|pair|result|row|record|entry|listing|option|title|place|" +
		"job|position|role|opening|vacancy|event|activity|company|business|property|home"
	// What describes one of these is its topic.
	textRow = "article|story|news|post|thread|topic|discussion|opinion|decision|ruling|paper"
)

func generic(noun string) bool {
	t := wordToken(noun)
	t.text = singular(t)
	return t.is(anyRow) || t.is(textRow)
}

// headOf returns the place of the subject's noun in the run of words up to end, or -1 if the run is no subject.
func (r *reader) headOf(end int) int {
	awaited := r.needsSubject && !r.hasSubject && len(r.items) > 0
	if awaited && r.peek(-1).is("on") && r.tokens[end-1].plural() && !r.peek(0).proper() { // "spend $50 on headphones"
		r.pending.link = link{}
	}
	another := r.hasSubject && (r.pending.connector == or || r.pending.connector == and) && r.from == r.at
	if r.peek(0).is("anything|something") && (end > r.at+1 || r.pending.link.role == query.Feature) { // "something red"
		r.pending.link = link{}
		return r.at
	}
	if r.pending.link.isSet() || r.hasSubject && !another {
		return r.pronounIn(end)
	}
	for at := r.at; at < end-2; at++ { // "companies hiring interns"
		if generic(r.tokens[at].text) && r.tokens[at].plural() && strings.HasSuffix(r.tokens[at+1].text, "ing") {
			return at
		}
	}
	for at := end - 1; at >= r.at; at-- {
		t := r.tokens[at]
		inName := t.proper() && at > 0 && at < end-1 // the Rings of "Lord of the Rings film"
		pronoun := at == end-1 && t.is("one") || (!another || r.pending.connector == or) && t.is("anything|everything")
		if t.plural() && !inName || pronoun {
			return at
		}
	}
	if r.tokens[end-1].participle() {
		return -1
	}
	mayBeSingular := !another && !r.pending.negated && (r.needsSubject || singular(r.tokens[end-1]) == r.ownNoun)
	// Of a named list, "score above 100" says which number is meant.
	found, compares := r.comparisonFrom(cursor{r.tokens, end}, "")
	namesNumber := compares && len(r.out.URLs) > 0 && !r.peek(-1).is(articles) && found.Field == "" && found.Numeric() && found.Values[0].Amount.Unit.Symbol == ""
	if !mayBeSingular || namesNumber || r.nounFollows(cursor{r.tokens, end}) {
		return -1
	}
	return end - 1
}

// nounFollows reports whether the description goes on at c, as in "red or blue kettles" and "second cheapest kettle".
func (r *reader) nounFollows(c cursor) bool {
	if r.orderAt(c) {
		return !r.superlative && r.content(c.peek(1))
	}
	if found, ok := r.comparisonFrom(c, ""); ok && found.bare && wordToken(found.Field).is(countedNouns) { // "Aro 4-person tents"
		return r.content(found.end.peek(0))
	}
	return c.take(",|or|and|nor|/") && r.content(c.peek(0)) && !r.comparisonAt(c) && !r.orderAt(c) && r.linkLength(c) == 0
}

// pronounIn returns the place of a noun that only points at the rows, as in "drop the blue ones" or "no senior roles", or -1.
func (r *reader) pronounIn(end int) int {
	last, l := r.tokens[end-1], r.pending.link
	namesRows := (generic(last.text) || singular(last) == r.ownNoun) && !last.proper()
	described, plainLink := end > r.at+1, l.role == query.Quality
	if namesRows && (plainLink && (described || !l.literal) || described && last.is("one|ones")) {
		return end - 1
	}
	return -1
}

// readSubject reads the noun at head, and the words before it that describe it.
func (r *reader) readSubject(head int) {
	noun, first := r.tokens[head], r.at
	afterName := r.pending.connector == or && len(r.items) > 0 && r.items[len(r.items)-1].proper // "Nike or Adidas"
	isName := noun.proper() && (!noun.plural() || afterName) && head > 0 || noun.kind != word
	if isName { // "the Repair Cafe" names one thing, and no kind
		r.at = head + 1
		r.addDescription(first, r.at)
		r.hasSubject = noun.kind != figure || head > first
		return
	}
	isNew := !r.pending.link.isSet() && (!r.hasSubject || r.pending.connector == or || r.pending.connector == and)
	opensBranch := isNew && r.hasSubject
	if opensBranch {
		r.items, r.pending = append(r.items, item{subject: true, connector: or, apart: noun.is("anything|everything|something")}), item{}
	}
	kept := r.pending
	for r.at < head {
		r.readModifier(head, wordToken(singular(noun)).is(textRow))
		r.pending = item{link: kept.link, negated: kept.negated && kept.link.negates && r.at < head}
	}
	r.at = head + 1
	r.pluralHead = r.pluralHead || noun.plural() || noun.is("anything|everything|something")
	if first == head && !isNew { // "drop anything over $20" goes on to what it drops
		r.pending = kept
		return
	}
	if r.pending, r.from = (item{}), head; !isNew {
		r.from = r.at
		return
	}
	r.hasSubject = true
	if r.needsSubject && !noun.is("anything|everything|something|one|ones|stuff") {
		if r.out.Entity != singular(noun) {
			r.out.Entity = strings.TrimPrefix(r.out.Entity+" or "+singular(noun), " or ")
		}
	}
	if generic(noun.text) || singular(noun) == r.ownNoun {
		r.from, r.pending.negated = r.at, kept.negated && first == head
		return
	}
	if r.pending.negated = kept.negated && first == head; first == head && kept.connector == or { // "Kindle or tablets"
		r.pending.connector = or
	}
	r.add(query.Meaning{Means: noun.written, Words: []string{noun.written}, Role: query.Kind})
}

// readModifier reads the next words before the noun that belong together: a name, or a description.
func (r *reader) readModifier(head int, ofText bool) {
	start := r.at
	first := r.peek(0)
	for r.at++; r.at < head; r.at++ {
		t := r.peek(0)
		continuesName := first.proper() && (t.proper() || t.kind == figure || words.Stop(t.text))
		continuesDescription := !first.proper() && !t.proper() && r.pending.connector != or && !first.participle() && !strings.Contains(first.written, "'")
		if !continuesName && !continuesDescription {
			break
		}
	}
	if r.at == start+1 && generic(r.tokens[head].text) && (generic(first.text) || first.is("blog|court|forum")) { // "job openings"
		r.from = r.at
		return
	}
	if ofText && !r.pending.link.isSet() && !first.participle() {
		r.pending.link.role = query.Topic
	}
	r.addDescription(start, r.at)
}
