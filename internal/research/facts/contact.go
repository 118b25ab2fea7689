package facts

import (
	"slices"
	"strings"

	"errand/internal/base/value"
)

// otherContacts mark a number or a mailbox that is not the way to reach the subject.
var otherContacts = setOf("fax telefax f noreply webmaster privacy abuse isbn report advertise")

// credit ends the text before the name of whoever made a site: "Design by".
var credit = lazily(`(?i)\b(site|website|design|designed|built|made|powered|hosted) by:? ?$`)

// isOthersContact reports whether a piece's label, or a credit before it, shows that it is not the way to reach the subject.
func (p *Page) isOthersContact(at int) bool {
	c := p.pieces[at]
	return otherContacts.in(p.labelAt(at)) || credit().MatchString(p.lines[c.line].text[:c.offset])
}

// withAtSign mends an address that is spelt out against harvesters.
var withAtSign = strings.NewReplacer(" [at] ", "@", "[at]", "@", " (at) ", "@", "(at)", "@", " [dot] ", ".", "[dot]", ".").Replace

func (s *search) fromContacts() {
	for _, a := range s.links {
		if target := linkTarget(a.href); target != a.href && !otherContacts.in(target) && a.from < len(s.pieces) {
			text := s.textOf(a.from, a.to)
			if !otherContacts.in(text) && !s.isOthersContact(a.from) {
				s.offer(candidate{text: target, quote: strings.TrimSpace(text + " (" + a.href + ")"), at: min(a.from, s.elements[a.owner].to-1), score: 0.72, place: Place{Data: "link"}})
			}
		}
	}
	for _, l := range s.lines {
		if s.kind == emailType && strings.ContainsAny(l.text, "[(") {
			l.text = withAtSign(l.text)
		}
		if s.kind == emailType && !strings.Contains(l.text, "@") || s.kind == phoneType && countDigits(l.text) < 7 {
			continue
		}
		_, span, ok := value.FindPhone(l.text)
		if s.kind == emailType {
			_, span, ok = value.FindEmail(l.text)
		}
		at := s.pieceAt(l, span.Start)
		if ok && !otherContacts.in(l.text[max(0, span.Start-len("fax number: ")):span.End]) && !s.isOthersContact(at) {
			s.offer(candidate{text: l.text[span.Start:span.End], quote: l.text, at: at, score: 0.56 + 0.12*s.nearness(at), place: Place{Path: "."}})
		}
	}
}

// trustInMailbox weighs an email address by its domain. One at the site's domain is the site's, or a member of its staff's,
// unless the site is the subject's own or the address has the subject's name. One that a sentence gives may be anybody's.
func (s *search) trustInMailbox(address string, c candidate) float64 {
	address = strings.ToLower(address)
	_, domain, _ := strings.Cut(address, "@")
	isSites := !s.isElsewhere("//" + domain)
	name := slices.DeleteFunc(wordsOf(s.Title), func(word string) bool { return len(word) <= 2 })
	if isSites && IsOrganisation(s.Entity) {
		name = name[:min(len(name), 1)] // its other words name a trade, as a directory's desks do
	}
	isNamed := slices.ContainsFunc(name, func(word string) bool { return strings.Contains(address, word) })
	switch {
	case !s.OwnsSite && !isNamed && IsOrganisation(s.Entity) && s.isAboutAnother(c):
		return 0
	case isSites == s.OwnsSite, isNamed && !s.OwnsSite:
		return 1.07
	case s.OwnsSite:
		return 1
	case c.stated && !IsOrganisation(s.Entity):
		return 1
	case IsPerson(s.Entity): // who may be on that staff
		return 0.75
	}
	return 0
}

// isAboutAnother reports whether a candidate stands in a sentence that neither names the subject nor speaks as it: "Spotted an error? Write to …".
func (s *search) isAboutAnother(c candidate) bool {
	const leastWords = 4 // in lower case, as few in an address or a row of labels are
	if c.at < 0 || c.at >= len(s.pieces) {
		return false
	}
	text := s.lines[s.pieces[c.at].line].text
	said := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !startsLower(word) || strings.Contains(word, "@") })
	isSubject := func(word string) bool {
		return word == "us" || len(word) > 2 && slices.Contains(wordsOf(s.Title), word)
	}
	return len(said) >= leastWords && !slices.ContainsFunc(wordsOf(text), isSubject)
}
