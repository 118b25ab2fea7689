package question

import "slices"

var joiners = []meaning[string]{
	{"or|nor|and / or|, or|, nor|/", "or"},
	{"and|&|, and|plus|as well as", "and"},
	{",", ","},
	{";|.|-|–|—|but|, but|yet|while", ";"},
}

// join reads "and", "or" and punctuation.
func (r *reader) join() bool {
	joiner, n := lookup(r.tokens, r.i, joiners)
	if _, linked := lookup(r.tokens, r.i, links); n <= linked {
		return false
	}
	if t := r.tokens[r.i]; t.text == "-" && t.glued && r.tokens.at(r.i+1).glued {
		return false // COVID-19
	}
	if r.tokens[r.i].text == "/" && r.lastIs(Number) && r.previous.bare && len(r.phrase) == 0 {
		joiner = "and" // 2br/2ba
	}
	if r.tokens.at(r.i+1).raw == "OR" && n == 2 && r.phrase.last().proper() && !r.content(r.i+2) {
		joiner, n = ",", 1 // Portland, OR
	}
	if r.inEntity() && len(r.phrase) > 0 && joiner != ";" && r.entityGoesOn(r.i+n, joiner) {
		r.take(n)
		return true
	}
	if r.drop(idleVerbs); r.tokens.at(r.i + n).is(verbs) { // "made or sold in Italy"
		r.dropVerb()
	}
	r.flush()
	if joiner == "," {
		joiner = r.listJoiner(r.i + n)
	}
	if r.i += n; !r.not && !r.negates {
		r.clause = clause{from: r.i, joiner: joiner}
	}
	return true
}

// entityGoesOn reports whether the words from i still name the entity: "red or blue kettles", "kettles and toasters".
func (r *reader) entityGoesOn(i int, joiner string) bool {
	if !r.content(i) {
		return false
	}
	for ; r.content(i) || r.tokens.at(i).kind == digits && r.tokens.at(i-1).proper() || r.tokens.at(i).is(",|or|and|/"); i++ {
		if f, _ := r.tokens.fieldAt(i); r.tokens[i].plural() && (f.sort == 0 || f.sort == textual) || r.tokens[i].is("news|content") {
			return true
		}
	}
	return joiner == "or" && !r.phrase.last().plural()
}

// listJoiner gives a comma the meaning of the word that ends its list: "red, green or blue".
func (r *reader) listJoiner(i int) string {
	start := i
	for r.content(i) || r.tokens.at(i).text == "," {
		i++
	}
	if t := r.tokens.at(i); i > start && t.is("or|and|nor") && r.content(i+1) && r.alike(r.tokens[start:]) {
		joiner, _ := lookup(r.tokens, i, joiners)
		return joiner
	}
	return ","
}

// alike reports whether a phrase is the same sort of thing as the last one: both names, or both colours.
func (r *reader) alike(phrase tokens) bool {
	last := r.previous.phrase
	a, _ := last.conceptAt(0)
	b, _ := phrase.conceptAt(0)
	if last.at(0).proper() && phrase.at(0).proper() {
		return true
	}
	return len(last) > 0 && !last[0].proper() && !phrase.at(0).proper() && a.class == b.class
}

// sibling reports whether a phrase continues the last one's list, and so shares its link and negation.
func (r *reader) sibling(phrase tokens) bool {
	r.phrase = phrase // kept in previous, for the next
	bare := r.kind == "" && !r.not
	repeated := r.joiner == "or" && r.kind == r.previous.kind && r.field == r.previous.field && !r.not && !r.negates
	if len(r.previous.phrase) == 0 || !bare && !repeated || r.joiner == "" || r.joiner == ";" {
		return false
	}
	if r.joiner == "or" {
		_, known := phrase.conceptAt(0)
		return r.alike(phrase) || known == 0 || r.previous.field == ""
	}
	return r.alike(phrase) && (phrase[0].proper() || r.joiner == "and" && r.previous.kind != "")
}

// add ends the clause with a criterion whose last token is before to.
func (r *reader) add(c Criterion, to int) {
	c.Text, c.Not = r.textOf(r.from, to), c.Not != (r.not != r.negates)
	if r.continuesDenial(c) {
		c.Not = true
	}
	if c.Not && r.joiner != "" && len(r.criteria) > 0 && r.criteria[len(r.criteria)-1].Not && !r.tokens[r.from:to].deny() {
		c.Text = "not " + c.Text // a person or a model may read it alone
	}
	switch last := len(r.criteria) - 1; {
	case last >= 0 && r.mixedOr && r.joiner == "":
		// In "A or B C", nothing tells whether C is asked of A too.
		r.giveUp(last, to)
	case last >= 0 && r.joiner == "" && r.criteria[last].Kind == Unclear && (c.Kind == Unclear || r.bare || c.Kind.wordy() && r.field != locationField):
		r.giveUp(last, to) // the rest of "cheaper than the Breville" asks for no Breville
	case last >= 0 && r.joiner == "" && c.Kind == Unclear && r.kind == "" && r.criteria[last].Kind == Feature && r.previous.kind == "":
		r.giveUp(last, to)
	case last >= 0 && r.alternative(r.criteria[last], c):
		r.either(&r.criteria[last], c, to)
	default:
		r.push(c)
	}
	r.i = to
	r.previous, r.clause = r.clause, clause{from: to}
}

// deny reports whether the tokens hold a word of denial.
func (ts tokens) deny() bool {
	for i, t := range ts {
		if l, _ := lookup(ts, i, links); l.negates || t.is(negations+"|non") {
			return true
		}
	}
	return false
}

// continuesDenial reports whether the last criterion's "not" reaches c, as in
// "neither red nor over $50" and "not in March or April", but not in "no more than $10 or over $50".
func (r *reader) continuesDenial(c Criterion) bool {
	if len(r.criteria) == 0 || r.joiner != "or" {
		return false
	}
	last := r.criteria[len(r.criteria)-1]
	bound := slices.ContainsFunc(r.tokens[r.previous.from:r.from], func(t token) bool { return t.text == "no" })
	return last.Not && (r.tokens.at(r.from-1).text == "nor" || last.Kind == c.Kind && !c.Kind.wordy() && !bound)
}

func (r *reader) push(c Criterion) {
	r.criteria, r.starts, r.mixedOr = append(r.criteria, c), append(r.starts, r.from), false
}

// giveUp marks everything from a criterion up to a token as not understood.
func (r *reader) giveUp(criterion, to int) {
	r.criteria[criterion] = Criterion{Text: r.textOf(r.starts[criterion], to), Kind: Unclear}
}

// alternative reports whether c is another way to satisfy the last criterion.
// "Not A or B" is neither, and "in Berlin and Munich" is either.
func (r *reader) alternative(last, c Criterion) bool {
	if last.Kind == Any {
		last = last.Parts[len(last.Parts)-1]
	}
	if last.Kind == Entity || last.Not && c.Not {
		return false
	}
	if r.joiner == "or" {
		return true
	}
	if r.joiner != "and" && r.joiner != "," || last.Kind != c.Kind || last.Field != c.Field || last.Not || c.Not {
		return false
	}
	if c.Kind == Date { // two spans that no day is in: "in 2019 and 2021"
		return len(c.Weekdays) > 0 && len(last.Weekdays) > 0 || min(c.From, c.To, last.From, last.To) != "" && (c.From > last.To || c.To < last.From)
	}
	wider, narrow := regionOf(c.Words), regionOf(last.Words)
	qualifies := r.joiner == "," && wider != nil && (narrow == nil || wider.contains(narrow)) // "Portland, Oregon"
	return c.Kind == Name && c.Field != "" && !qualifies && (c.Field != anyOrigin || r.link == r.previous.link) && r.tokens[r.from].start == r.phrase.at(0).start
}

func (r *reader) either(last *Criterion, c Criterion, to int) {
	if last.Kind != Any {
		*last = Criterion{Text: last.Text, Kind: Any, Parts: []Criterion{*last}}
	}
	first := last.Parts[0]
	if first.Kind != c.Kind && (!first.Kind.wordy() || !c.Kind.wordy()) {
		r.mixedOr = true
	}
	if first.Field != c.Field && (r.previous.joiner == "and" || first.Not) {
		r.out.assume(`"or" was read as a choice between %q and %q alone`, first.Text, c.Text)
	}
	last.Parts = append(last.Parts, c)
	if last.Text += " or " + c.Text; r.joiner != "or" && c.Field == makerField {
		r.out.assume("%q was read as either, not both", r.textOf(r.previous.from, to))
	}
	if slices.ContainsFunc(last.Parts, func(part Criterion) bool { return part.Kind == Unclear }) {
		r.giveUp(len(r.criteria)-1, to)
	}
}
