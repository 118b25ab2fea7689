package facts

import (
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/value"
)

var (
	// joiner is what may stand between a label and its value in a sentence: "founded in May 1999".
	joiner = lazily(`(?i)^[\s.#]*((is|was|of|in|on|at|by|about|around|approximately|no\.?|number|back|the|year)\s+)*`)
	// figure ends the text before a label that counts: "more than 1,200 full-time".
	figure = lazily(`(?i)((over|under|more than|fewer than|up to) )?\d[\d.,]*( ?(-|–|to) ?\d[\d.,]*)?k?\+? (([a-z]+-[a-z]+|\p{L}+ed) )?$`)
	// ofOthers ends the text before a figure that is other people's: "for teams of 50".
	ofOthers = lazily(`\b(for|of|to) (\w+ )?\w+s (with|of) [^a-z]*$`)
	// having ends the text before a count that is all of something, as what was hired or laid off is not.
	having = lazily(`(?i)(^|[^\pL ]|\b(has|have|having|with|of|to|and|is|are|our|its|employ\w*)) *((about|around|some|almost|just|now|\w+ly) )*$`)
	// planned marks a sentence about what is yet to be.
	planned = lazily(`\b(will|would|to (have|employ|grow)|by 2\d{3})\b`)

	firstPerson = setOf("we our us wir unser unsere")
	// otherParties are whom a company's page talks about besides itself.
	otherParties = setOf("customer customers client clients partner partners helped helps help serve serves their whose companies businesses teams")
)

// fromSentences offers a value that follows the column's label in running text, or a figure that comes before it.
func (s *search) fromSentences() {
	if s.kind == phoneType || s.kind == urlType || s.kind == addressType {
		return // their form finds them
	}
	for i, l := range s.lines {
		if s.standing(l.from) == 0 || len(l.text) > 4*maxText || !s.mentions(s.folded(i)) {
			continue
		}
		for part := range parts(l.text) {
			if len(part) <= maxLabelBytes { // whose full stops may be those of "Est. 1999"
				s.fromSentence(part, l)
				continue
			}
			for sentence := range strings.SplitSeq(part, ". ") {
				s.fromSentence(sentence, l)
			}
		}
	}
	s.fromHead("by", "by")
	s.fromHead("at", "employer")
}

// fromHead offers whom the page's <title> names after the subject, as in "Salt Roads by Ann Lee - Books".
func (s *search) fromHead(joiner, label string) {
	if rest, ok := strings.CutPrefix(s.head, s.Title+" "+joiner+" "); ok && s.kind == partyType {
		name, _, _ := strings.Cut(titleSeparators.Replace(rest), "|")
		if !s.isSiteName(name) {
			s.offer(candidate{text: leadingName(name), quote: s.head, at: -1, score: 0.55 * min(1, s.fit(label)/relatedWeight), place: Place{Data: "<title>"}})
		}
	}
}

func (s *search) fromSentence(sentence string, l line) {
	type token struct {
		word       string
		start, end int
	}
	var tokens []token
	end := 0
	for word := range split(sentence) {
		start := end + strings.Index(sentence[end:], word)
		end = start + len(word)
		if !fillers[strings.ToLower(word)] {
			tokens = append(tokens, token{spellOut(value.Fold(word)), start, end})
		}
	}
	// Running text has no room for a shorter form: "found" is not "founded", nor "employee" a count.
	isFormOf := func(t token, word string) bool { return len(t.word) >= len(word) && sameForm(t.word, word) }
	dropsFormWord := (s.kind == yearType || s.kind == dateType) && !slices.ContainsFunc(tokens, func(t token) bool { return isFormWord(t.word) })
	for _, p := range s.phrases {
		said := p.words
		if len(said) > 1 && isFormWord(said[len(said)-1]) && s.kind == codeType && strings.Contains(sentence, "#") {
			said = said[:len(said)-1] // "Item #418295"
		}
		if dropsFormWord && slices.ContainsFunc(said, func(word string) bool { return !isFormWord(word) }) {
			said = slices.DeleteFunc(slices.Clone(said), isFormWord) // "Built in 1964", for the year built
		}
		for i := range len(tokens) - len(said) + 1 {
			// "Published by" and "Photo by" name someone else than "by" does.
			isOthersBy := said[0] == "by" && i > 0 && s.namesOtherRole(tokens[i-1].word)
			if isOthersBy || !slices.EqualFunc(tokens[i:i+len(said)], said, isFormOf) {
				continue
			}
			start, end := tokens[i].start, tokens[i+len(said)-1].end
			if text := s.valueAround(sentence, start, end); text != "" && s.speaksOfSubject(sentence, start, end) {
				score := 0.72 * max(p.weight, relatedWeight+0.1)
				if p.weight <= relatedWeight {
					score *= 0.6 + 0.4*s.nearness(l.from)
				}
				s.offer(candidate{text: text, quote: sentence, at: l.from, score: score, place: Place{Label: "…" + strings.Join(said, " ")}})
			}
		}
	}
}

// namesOtherRole reports whether the word before "by" says that what follows did not make the subject.
func (s *search) namesOtherRole(word string) bool {
	return hasLetter(word) && !s.isEntity(word) && !slices.Contains(wordsOf(s.Title), word) && word != "posted" && !isFormWord(word)
}

// valueAround returns the value that a sentence gives for the label between two offsets, or "".
func (s *search) valueAround(sentence string, start, end int) string {
	rest := sentence[end:]
	rest = rest[len(joiner().FindString(rest)):]
	joined := strings.ToLower(sentence[start : len(sentence)-len(rest)])
	switch s.kind {
	case countType, numberType:
		if found := figure().FindString(sentence[:start]); found != "" {
			return found + sentence[start:end]
		}
		if found := figure().FindString(rest[:min(len(rest), strings.IndexByte(rest+" ", ' '))] + " "); found != "" && rest != "" && isDigit(rest[0]) {
			return strings.TrimRight(found, "., ")
		}
	case yearType, dateType:
		const reach = 40 // "founded in Oslo by two sisters in 1999"
		near, _, _ := strings.Cut(rest, ";")
		if v, ok := read(s.kind, near, s.convention); ok && strings.Index(near, v.Text) <= reach {
			return v.Text
		}
	case codeType:
		if code, _, _ := strings.Cut(rest, " "); isCode(code) && strings.Contains(joined, "#") {
			return code
		}
		isInProse := start > 0 && startsLower(sentence[start:]) // "Use code WINTER25"
		if !isInProse && (start == 0 || len(sentence) <= maxLabelBytes) {
			return rest
		}
	case partyType, placeType:
		if strings.HasSuffix(joined, "by ") || strings.HasSuffix(joined, " in ") {
			return leadingName(rest)
		}
	case textType, "":
		switch {
		case strings.HasSuffix(joined, " by "):
			return leadingName(rest)
		case len(sentence) > maxLabelBytes:
		case figure().MatchString(sentence[:start]) && (isDigit(sentence[0]) || end == len(sentence)):
			return sentence // "27 mpg city", "Makes 8 servings"
		}
	default:
	}
	return ""
}

// leadingName returns the capitalised words that a text starts with.
func leadingName(text string) string {
	fields := strings.Fields(text)
	n := 0
	for n < len(fields) && (strings.ToLower(fields[n]) != fields[n] || n > 0 && (isDigit(fields[n][0]) && hasLetter(fields[n]) || fields[n] == "and" || fields[n] == "&")) {
		n++
	}
	return strings.TrimSuffix(strings.TrimRight(strings.Join(fields[:n], " "), ".,"), " and")
}

// speaksOfSubject reports whether a sentence with the label between two offsets is about the subject and nobody else.
func (s *search) speaksOfSubject(sentence string, label, end int) bool {
	before := sentence[:label]
	if otherParties.in(before) || s.kind == countType && ofOthers().MatchString(before) {
		return false
	}
	name := wordsOf(s.Name + " " + s.Title)
	if s.kind == countType && !isPresentTotal(sentence, label) || s.kind == yearType && hasOtherObject(sentence, label, end, name) {
		return false
	}
	isNamed := len(name) > 0 && slices.Contains(wordsOf(sentence), name[0])
	isCut := s.kind == countType && hasLetter(sentence[end:]) && label > 0 // "10,000 employees onboarded"
	isFragment := len(sentence) <= maxLabelBytes && !isCut && (!hasLetter(before) || !strings.Contains(strings.TrimSpace(figure().ReplaceAllString(before, "")), " ") && !strings.ContainsAny(before, ",:"))
	opensWithIt := slices.ContainsFunc([]string{"It ", "This ", "The " + s.Entity, "The company", "The firm"}, func(start string) bool { return strings.HasPrefix(sentence, start) })
	return label == 0 || isFragment || isNamed || opensWithIt || firstPerson.in(sentence)
}

// isPresentTotal reports whether the count beside a label is how many there are now, and not a plan or a change.
func isPresentTotal(sentence string, label int) bool {
	count := figure().FindString(sentence[:label])
	lead := sentence[:label-len(count)]
	isClause := count != "" && strings.Count(lead, " ") > 1
	return !planned().MatchString(sentence) && (!isClause || having().MatchString(lead))
}

// hasOtherObject reports whether the label is a verb done to something else than the subject: "Ann founded Birch in 2001".
func hasOtherObject(sentence string, label, end int, name []string) bool {
	object := wordsOf(leadingName(sentence[end:]))
	isVerb := label > 0 && unicode.IsLower(rune(sentence[label]))
	return isVerb && len(object) > 0 && !slices.Contains(name, object[0]) && !partialDate().MatchString(object[0]+" 2000")
}

// roleSince opens a text that dates a role, as "Member since" does and "Trading since" does not.
var roleSince = lazily(`(?i)^\pL*[^\PLg] since\b`)

// isSinceJoining reports whether a text dates the subject's place on a site, and the column does not ask for that.
func (w *wanted) isSinceJoining(text string) bool {
	label := roleSince().FindString(text)
	return label != "" && w.fit(label) <= relatedWeight
}
