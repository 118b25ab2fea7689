package question

import (
	"slices"
	"strings"
)

// Something for a thing costs a small share of what the thing does.
const (
	likePrice      = 0.5
	accessoryPrice = 0.1
)

// namedThing judges a row that has the entity's name, which something for it has too.
func (t *test) namedThing(s *sheet, found outcome) outcome {
	switch u := s.list.usage(t); {
	case t.namesLast(s), s.price() == 0 && !among(t.wanted.spellings[0], things):
		return found
	case 2*u.headed <= u.titled && (u.share(s) == 0 || u.share(s) > accessoryPrice):
		return found.on(byMention)
	case u.share(s) >= likePrice:
		return found.on(byPrice)
	}
	return unknowable("it may be an accessory: " + found.evidence)
}

// namesLast is false for a title that goes on from the entity to another noun. Where
// most titles end in the entity, "Monitor Arm" is an arm; elsewhere "Kettle Aro" is a kettle.
func (t *test) namesLast(s *sheet) bool {
	line := s.facts[0].stemLine()
	start, end := wordsAt(line, t.wanted.spellings[0], 0)
	if start == 0 {
		return true
	}
	rest, last := line[end:], true
	const sequels = ",|(|-|:|;|with|w|for|by|in|and|of|on|at|to|set|pack|kit|bundle|pro|plus|max|mini|small|medium|large|men|women"
	for word := range strings.FieldsSeq(rest) {
		if word == "|" || among(word, sequels) {
			break
		}
		if len(word) < 3 || strings.ContainsFunc(word, isDigit) || len(concepts()[word].spellings) > 0 { // a model or a variant
			return true
		}
		last = false
	}
	return last
}

// unnamedThing judges a row that does not say that it is the entity. A guitar's
// title need not say "guitar", so it is out only if it names something else.
func (t *test) unnamedThing(s *sheet) outcome {
	w, u, title := t.wanted, s.list.usage(t), &s.facts[0]
	names := func(nouns string) bool {
		return slices.ContainsFunc(strings.Fields(title.subject()), func(s string) bool { return among(s, nouns) })
	}
	thing := among(w.spellings[0], things)
	other, trusted := thing && names(things), w.trusted()
	usual := 2*u.headed >= s.list.rows && u.headed > 1 // so a title that does not name it stands out
	switch heading, share := t.heading(s), u.share(s); {
	case heading != "" && !trusted && (other || names(accessories) || share > 0 && share <= accessoryPrice):
		return unknowable("it may be something else: " + title.quote())
	case heading != "" && usual && !trusted && share < likePrice:
		return unknown(w.absent + ", though most titles and the page's heading do")
	case heading != "":
		return yes(heading).on(byHeading)
	case other && u.titled > 0: // these titles say what they are
		return no(title.quote())
	case other:
		return no(title.quote()).on(byContrast)
	case trusted && 10*u.rows <= s.list.rows && !s.ownPage && !slices.Contains(t.entity, "or") && !s.list.general():
		return yes(title.quote()).on(bySource)
	case u.titled > 0 && thing && names(accessories):
		return no(title.quote()).on(byContrast)
	}
	return unknown(w.absent)
}

func (w *wanted) trusted() bool { return among(w.spellings[0], trustedNouns) }

// subject is a title's stem line as far as it says what the thing is, and not what it has.
func (f *fact) subject() string {
	subject, _, _ := strings.Cut(f.stemLine(), " with ")
	subject, _, _ = strings.Cut(subject, " , ")
	return subject + " "
}
