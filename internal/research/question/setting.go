package question

import (
	"slices"
	"strings"
)

// Finding words proves little: "5 minutes from a pool" has no pool. They count
// only where nothing around them may change their sense. The lists here hold
// stems, and need not say what a word does, only that it does something.
var (
	deniersBefore = []string{" no ", " not ", " non ", " without ", " isnt ", " never ", " lack ", " not a ", " not an ", " without a ", " without an ", " no longer ", " not currently "}
	deniersAfter  = []string{": no ", ": none ", ": not ", "not includ ", "not available ", "not allowed ", "is not includ ", "is not available ", "are not allowed ", "sold separately "} //nolint:misspell // stems
)

const (
	// A likeness is not the thing, even in a title: "case for iPhone", "oak effect".
	likenessBefore = "for|fit|like|faux|imitation|fake|ex|former|near|semi|anti|pseudo|half"
	likenessAfter  = "style|inspired|effect|look|like|alternative|compatible|ready"

	hedgesInSentence = "no|not|without|never|nor|neither|lack|isnt|arent|doesnt|dont|cannot|cant|wont|except|exclud|unless|if|instead|unlike|than|" +
		"formerly|previously|would|could|might|optional"
	hedgesBefore = "from|to|for|around|near|nearby|opposite|beside|behind|compatible|versus|vs|back"
	hedgesAfter  = "no|not|never|none|isnt|arent|unavailable|closed|broken|soon|later|planned|pending|extra|separately|optional|fee|surcharge|" +
		"request|nearby|away|if|unless|until"

	hedgeReach = 4 // how many words before them a preposition governs
)

// A setting is the stems on each side of some words, within their sentence.
type setting struct{ before, after []string }

func settingOf(before, after string) setting {
	ends := func(s string) bool { return among(s, ".|;|!|?") || s == "|" }
	b, a := strings.Fields(before), strings.Fields(after)
	return setting{trailing(b, ends), leading(a, ends)}
}

// clause narrows the setting to the nearest commas. A colon after the words leads to what is said of them.
func (s setting) clause() setting {
	return setting{
		trailing(s.before, func(w string) bool { return among(w, ",|:|(|-") }),
		leading(s.after, func(w string) bool { return w == "," }),
	}
}

func leading(words []string, ends func(string) bool) []string {
	if i := slices.IndexFunc(words, ends); i >= 0 {
		return words[:i]
	}
	return words
}

func trailing(words []string, ends func(string) bool) []string {
	i := len(words)
	for i > 0 && !ends(words[i-1]) {
		i--
	}
	return words[i:]
}

// weigh says what the words are worth where they stand in a fact, between two parts of its stem line.
func (t *test) weigh(f *fact, before, after, quote string) outcome {
	free := strings.HasPrefix(after, "free ") && !strings.HasPrefix(after, "free shipping") && !strings.HasPrefix(after, "free delivery")
	switch {
	case t.Kind == Mention, t.Kind == Topic && !f.prose() && f.name != "":
		return yes(quote)
	case t.Kind == Topic:
		return t.dweltOn(f, before, after, quote)
	case free, endsInDenial(before), slices.ContainsFunc(deniersAfter, func(denier string) bool { return strings.HasPrefix(after, denier) }):
		return no(quote)
	case t.Kind == Entity && accessory(before, after, f.name == titleField):
		return unknowable("it may be an accessory: " + quote)
	case t.likened(before, after):
		return unknowable(otherSense + quote)
	case f.name == titleField:
		return yes(quote)
	}
	sentence := settingOf(before, after)
	clause := sentence.clause()
	switch {
	case t.hedged(sentence.before, hedgesInSentence), t.hedged(clause.before[max(len(clause.before)-hedgeReach, 0):], hedgesBefore), t.hedged(clause.after, hedgesAfter):
	case f.prose() && t.wanted.contested(sentence):
	case t.Kind != Feature && f.prose() && !t.saidOfTheRow(clause):
		return unknown("it is only mentioned: " + quote)
	case f.prose():
		return yes(quote).on(byMention)
	default:
		return yes(quote)
	}
	return unknowable(otherSense + quote)
}

const otherSense = "the words may mean something else there: "

// likened reports whether the stems on each side make the words a likeness, or what something is for.
func (t *test) likened(before, after string) bool {
	before = strings.TrimSuffix(before, " ")
	previous := before[strings.LastIndexByte(before, ' ')+1:]
	next, _, _ := strings.Cut(after, " ")
	return t.hedged([]string{previous}, likenessBefore) && (t.wanted.proper || previous != "for") || t.hedged([]string{next}, likenessAfter) ||
		strings.HasSuffix(before, " "+stem("inspired")+" by")
}

// dweltOn judges a topic by running text, which is about what it opens with or comes back to.
func (t *test) dweltOn(f *fact, before, after, quote string) outcome {
	const opening = 40 // words
	if _, again := t.wanted.cut(" " + after); again || f.name != "" && strings.Count(before, " ") <= opening {
		return yes(quote).on(byMention)
	}
	return unknown("it is only mentioned: " + quote)
}

// saidOfTheRow reports whether words in prose are about the row, and not about some part or other thing: they
// stand alone ("Automatic."), lead to the entity ("a wireless kettle"), or are the entity in a short opening.
func (t *test) saidOfTheRow(clause setting) bool {
	const longestOpening = 4
	parts := func(w string) bool { return among(w, "and|or|with|in|by") }
	after := leading(clause.after, parts)
	if t.Kind == Entity {
		governed := slices.ContainsFunc(clause.before, func(w string) bool { return among(w, "a|an|the|any|your|its|of") })
		return (len(after) == 0 || !governed && len(clause.before) > 0) && len(clause.before) <= longestOpening && !slices.ContainsFunc(clause.before, parts)
	}
	if len(after) > 0 {
		return slices.Contains(t.entity, after[0])
	}
	return containsAll(t.wanted.asked, trailing(clause.before, func(w string) bool { return w == "and" || w == "or" }))
}

// hedged reports whether one of some stems is a hedge that the question did not use itself, as "for Sony E" does.
func (t *test) hedged(stems []string, hedges string) bool {
	return slices.ContainsFunc(stems, func(s string) bool { return among(s, hedges) && !slices.Contains(t.wanted.asked, s) })
}

// contested reports whether a sentence also names a quality that excludes the wanted one: "hybrid, with remote Fridays".
func (w *wanted) contested(s setting) bool {
	if w.concept.class == "color" || w.concept.class == "material" { // these mix
		return false
	}
	return w.concept.rivalIn(" " + strings.Join(slices.Concat(s.before, s.after), " ") + " ")
}

// prose reports whether a fact is running text, and not a name, a list of tags or a field's value.
func (f *fact) prose() bool {
	const mostWords = 6
	if f.field.sort != 0 {
		return f.field.name == "description"
	}
	words := 0
	for _, t := range f.tokens() {
		if t.kind == word && !t.proper() {
			words++
		}
	}
	return words > mostWords || words > 2 && f.tokens().last().is(".|!|…")
}

// accessory reports whether the words around a thing's name make it that of
// something for it: "bike rack", "stand for any laptop", "clarinet, box of 10 reeds".
func accessory(before, after string, title bool) bool {
	switch next, _, _ := strings.Cut(after, " "); {
	case among(next, accessories):
		return true
	case !title:
		return false
	case strings.Contains(after, "of "):
		rest := strings.Fields(after)
		if slices.Contains(rest, "of") && !slices.Contains(rest, "with") && among(rest[len(rest)-1], accessories) {
			return true
		}
	}
	return strings.Contains(before, " for ")
}

// endsInDenial reports whether the start of a stem line denies what follows it.
func endsInDenial(before string) bool {
	return slices.ContainsFunc(deniersBefore, func(denier string) bool { return strings.HasSuffix(before, denier) })
}
