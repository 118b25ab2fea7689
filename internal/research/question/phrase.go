package question

import (
	"slices"
	"strings"
)

// flush turns the phrase, if there is one, into the entity or into criteria.
func (r *reader) flush() {
	phrase := r.phrase
	if r.phrase = nil; len(phrase.stems()) == 0 && !hasAmount(phrase) {
		return
	}
	if r.inEntity() {
		if r.joiner == "or" && len(r.criteria) > 0 { // "neither red nor blue mugs"
			r.giveUp(len(r.criteria)-1, r.i)
			phrase = phrase[len(phrase)-1:]
		}
		r.lost = r.lost || r.joiner == "and" && r.previous.negates // "skip the ads and anything by Aro"
		r.entity(phrase)
		r.previous, r.clause = clause{from: r.from}, clause{from: r.i}
		return
	}
	// "Berlin remote" is two things.
	cut := slices.IndexFunc(phrase, func(t token) bool { return t.kind == word && !t.proper() && !t.is("of|the") && !t.glued })
	if _, n := phrase.conceptAt(len(phrase) - 1); n > 0 && !phrase[0].proper() && r.field == locationField {
		cut = len(phrase) - 1
	} else if !phrase[0].proper() || r.field == "" || r.explicit {
		cut = 0
	}
	if f, _ := phrase.fieldAt(max(cut, 0)); cut > 0 && f.sort != textual && !phrase[cut].is("area|county|state|region") {
		to := slices.IndexFunc(r.tokens, func(t token) bool { return t.start == phrase[cut].start })
		at := r.i
		r.add(r.words(phrase[:cut]), to)
		r.i, phrase = at, phrase[cut:]
	}
	r.add(r.words(phrase), r.i)
}

// words makes a criterion of a phrase, given the link before it.
func (r *reader) words(phrase tokens) Criterion {
	if r.sibling(phrase) {
		r.link, r.not = r.previous.link, r.previous.not
	} else if r.adrift(phrase) {
		r.lost = true
	}
	c := Criterion{Kind: r.kind, Field: r.field}
	if f, n := phrase.trailingField(); f.sort == textual && n < len(phrase) && !r.explicit && !phrase.last().proper() && !phrase.isConcept() && !phrase.last().hyphened {
		c.Field, phrase = f.name, phrase[:len(phrase)-n] // "the Fiction category"
	} else if f, n := phrase.fieldAt(0); f.sort == textual && n < len(phrase) && !r.explicit && !phrase[0].proper() && !phrase[n].hyphened {
		c.Kind, c.Field, phrase = Name, f.name, phrase[n:] // "brand Sony"
	}
	if len(phrase) > 1 && phrase[0].text == "rated" && phrase[1].proper() { // PG-13
		c.Kind, phrase = Name, phrase[1:]
	}
	if last := phrase.last(); len(phrase) > 1 && c.Kind != Feature && c.Kind != Mention && !last.proper() && last.is(rowNouns) { // "except contract roles"
		phrase = phrase[:len(phrase)-1]
	}
	if len(phrase) > 1 && phrase.last().is("area|one|ones|listed|shown|given|included") && !phrase.last().proper() {
		phrase = phrase[:len(phrase)-1]
	}
	c.Words = phrase.String()
	common := slices.DeleteFunc(slices.Clone(phrase), func(t token) bool { return t.proper() || t.kind != word })
	switch {
	case c.Kind == Mention || r.explicit:
	case r.field == locationField && phrase[0].is(seasons) && !phrase.at(1).proper(), len(common) > longestPhrase, slices.ContainsFunc(common, func(t token) bool { return t.is(opinions) && !t.hyphened }), hasAmount(phrase):
		return Criterion{Kind: Unclear}
	case r.lastIs(Number) && r.tokens[r.from].is("including|with|excluding") && len(phrase) == 1 && phrase[0].is("shipping|delivery|postage|tax|vat|fees"):
		return Criterion{Kind: Unclear} // no page gives that sum
	case r.near:
		c.Kind = Feature
	case c.Kind == "" && len(common) > 0 && !status(c.Words) && (!r.not || quality(c.Words) || concepts()[key(c.Words)].class != "color"):
		c.Kind = Feature
	case c.Kind == "":
		c.Kind = Name
	}
	return free(c)
}

// adrift reports whether a phrase with no link of its own may be more than one further condition:
// "any brand but Sony", "except mugs and Sony", "mugs under $10 and plates".
func (r *reader) adrift(phrase tokens) bool {
	if r.kind != "" || r.not {
		return false
	}
	if r.joiner == "" { // "that do not concern the State": the denial was spent on the verb
		return r.previous.not && r.previous.kind == "" && r.tokens.at(r.from).is("the|a|an")
	}
	last := phrase.last()
	concept, _ := phrase.conceptAt(0)
	return r.out.Entity != "" && r.joiner != "," && r.previous.kind != Feature && last.plural() && !last.proper() && !quality(last.text) ||
		r.tokens.at(r.from-1).text == "but" && (phrase[0].proper() || concept.class == "color") ||
		r.joiner == "and" && r.previous.negates && r.previous.kind == Name
}

// hasAmount reports whether a price or an operator was left among words, where nothing can test it.
func hasAmount(phrase tokens) bool {
	for i, t := range phrase {
		if _, n := phrase.currencyAt(i); n > 0 && t.kind == sign || t.is("<|>|<=|>=|=|≤|≥") {
			return true
		}
	}
	return false
}

// free turns the word into a price.
func free(c Criterion) Criterion {
	if strings.EqualFold(c.Words, "free") && c.Kind != Mention {
		return Criterion{Text: c.Text, Kind: Number, Not: c.Not, Field: priceField, Bounds: Bounds{Lte: new(0.0)}}
	}
	return c
}
