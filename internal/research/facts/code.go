package facts

import (
	"maps"
	"slices"
	"strings"
)

// leastCode is the shortest text that its form alone shows to be a code. A year has four digits.
const leastCode = 5

// numberedPath ends with a number too long to be a part of the subject's name.
var numberedPath = lazily(`[/-](\d{6,})(\.\w+|/)?$`)

// asksForOwnCode reports whether the column is the site's own code for the subject, and not one such as a postcode.
func (w *wanted) asksForOwnCode() bool { return w.kind == codeType && w.fit("sku") > 0.9 }

func isCode(text string) bool {
	return len(text) >= leastCode && len(text) <= maxCode && 2*countDigits(text) >= min(len(text), leastCode) && codePattern().FindString(text) == text
}

// fitByAddress trusts a code under any label, in any language, if the page's own address has it too.
func (s *search) fitByAddress(text string) float64 {
	if !s.wantsOwnCode || !isCode(text) {
		return 0
	}
	address := s.URL.RequestURI() + " " + s.meta["canonical"]
	at := strings.Index(address, text)
	if end := at + len(text); at < 1 || isDigit(address[at-1]) || end < len(address) && isWordByte(address[end]) {
		return 0
	}
	return 1.02
}

// fromCodes offers the codes that the markup holds for scripts, and those in the page's address. It
// trusts a declared code less if no reader sees it, since shops often declare an internal one.
func (s *search) fromCodes() {
	for i, c := range s.found {
		if c.at < 0 && c.score < 0.9 { // another code than the one asked for
			s.found[i].score *= 0.9
		}
		if c.at < 0 && s.wantsOwnCode && !slices.ContainsFunc(s.lines, func(l line) bool { return strings.Contains(l.text, c.value.Text) }) {
			s.found[i].score *= 0.76
		}
	}
	for _, a := range s.attrs {
		if s.mentions(strings.ToLower(a.name)) {
			s.offer(candidate{text: a.text, quote: a.name + ": " + a.text, at: a.at, score: 0.6 * max(s.fit(a.name), s.fitByAddress(a.text)), place: Place{Data: "@" + a.name}})
		}
	}
	if found := numberedPath().FindStringSubmatch(s.URL.Path); found != nil && s.wantsOwnCode {
		s.offer(candidate{text: found[1], quote: s.URL.String(), at: -1, score: leastScore, place: Place{Data: "path"}})
	}
	parameters := s.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if text := parameters.Get(name); s.wantsOwnCode && isCode(text) && (name == "pid" || s.fit(name) >= relatedWeight) {
			s.offer(candidate{text: text, quote: name + "=" + text, at: -1, score: 0.52, place: Place{Data: "?" + name}})
		}
	}
}
