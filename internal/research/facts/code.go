package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/value"
	"errand/internal/research/extract/structured"
	"errand/internal/research/query"
)

// leastCode is the shortest text that its form alone shows to be a code. A year has four digits.
const leastCode = 5

var (
	codePattern = lazily(`^[A-Za-z0-9]+([-./_+#][A-Za-z0-9]+)*`)
	// groupedCode is written in groups: "BL 450", "123 456 78".
	groupedCode = lazily(`^[A-Z0-9][A-Z0-9./-]*( [A-Z0-9][A-Z0-9./-]*){1,3}$`)
	// measure is a size, a range or a figure with its unit, which has a code's form: "60x40", "220-240", "1200W".
	measure = lazily(`^\d{1,4}([-x./]\d{1,3})*[A-Za-z]{0,3}$`)
	// numberedPath ends with a number too long to be a part of the subject's name.
	numberedPath = lazily(`[/-](\d{6,})(\.\w+|/)?$`)
)

// asksForOwnCode reports whether the column is the site's own code for the subject, and not one such as a postcode.
func (w *wanted) asksForOwnCode() bool { return w.kind == codeType && w.fit("sku") > 0.9 }

func isCode(text string) bool {
	return len(text) >= leastCode && len(text) <= maxCode && 2*countDigits(text) >= leastCode-1 && readCode(text) == text
}

// readCode returns the code that a text opens with, or "". A word counts if it is the whole text and is in one case.
func readCode(text string) string {
	code := codePattern().FindString(text)
	if hasDigit(text) && groupedCode().MatchString(text) && !slices.ContainsFunc(strings.Fields(text), isCode) {
		code = text
	}
	isWord := code == text && (code == strings.ToUpper(code) || code == strings.ToLower(code))
	if len(code) <= 2 || len(code) > maxCode || !hasDigit(code) && !isWord {
		return ""
	}
	return code
}

// fitOfCode says how surely a code under a label that is not known, as in another language, is the subject's own.
func (s *search) fitOfCode(found pair) float64 {
	if !s.wantsOwnCode || !isCode(found.Text) {
		return 0
	}
	if s.isInAddress(found.Text) {
		return 1.02
	}
	_, isDate := value.ParseDate(found.Text, s.convention)
	isPhone := Fit(query.Column{Name: "phone"}, Subject{}, found.Label) > 0 || otherContacts.in(found.Label)
	isBarcode := len(found.Text) >= 12 && !hasLetter(found.Text)
	switch {
	case isBarcode, isPhone, isDate != value.No, measure().MatchString(found.Text), otherOwners.in(found.Label):
		return 0
	case slices.ContainsFunc(s.attrs, func(a attribute) bool { return a.text == found.Text }), valueOf(s.declared, "sku") == found.Text:
		return 0.85 // scripts know the subject by it
	case s.isEnglish && !strings.ContainsFunc(found.Label, isNonASCIILetter):
		return 0
	case s.fit(found.Label) > 0: // "Kod produktu"
		return 0.85
	case found.Text != strings.ToUpper(found.Text), len(found.Text) == leastCode && !hasLetter(found.Text): // a part's name, or a count
		return 0
	}
	return 0.5 + 0.15*s.nearness(found.from)
}

func (p *Page) isInAddress(code string) bool {
	address := p.URL.RequestURI() + " " + p.meta["canonical"]
	at := strings.Index(address, code)
	end := at + len(code)
	return at > 0 && !isDigit(address[at-1]) && (end == len(address) || !isWordByte(address[end]))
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
	s.fromAttributes()
	if !s.wantsOwnCode {
		return
	}
	if found := numberedPath().FindStringSubmatch(s.URL.Path); found != nil {
		s.offer(candidate{text: found[1], quote: s.URL.String(), at: -1, score: leastScore, place: Place{Data: "path"}})
	}
	parameters := s.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if text := parameters.Get(name); isCode(text) && (name == "pid" || s.fit(name) >= relatedWeight) {
			s.offer(candidate{text: text, quote: name + "=" + text, at: -1, score: 0.52, place: Place{Data: "?" + name}})
		}
	}
	if !slices.ContainsFunc(s.found, func(c candidate) bool { return c.score >= leastScore }) {
		s.fromScripts()
	}
}

func (s *search) fromAttributes() {
	for _, a := range s.attrs {
		if !s.mentions(strings.ToLower(a.name)) {
			continue
		}
		fit := s.fit(a.name)
		if s.wantsOwnCode && isCode(a.text) && s.isInAddress(a.text) {
			fit = 1.02
		} else if s.wantsOwnCode && slices.Contains(wordsOf(a.name), "id") {
			fit *= 0.7 // the key of a row in the shop's database
		}
		s.offer(candidate{text: a.text, quote: a.name + ": " + a.text, at: a.at, score: 0.6 * fit, place: Place{Data: "@" + a.name}})
	}
}

// fromScripts offers the SKU of an object in the page's scripts that has the subject's name. It is the last resort, as it is slow.
// Prices are not read there, because nothing tells 1999 cents from 1999 dollars.
func (s *search) fromScripts() {
	const maxDepth = 12
	var visit func(node gjson.Result, depth int)
	visit = func(node gjson.Result, depth int) {
		if node.Type != gjson.JSON || depth > maxDepth || !strings.Contains(node.Raw, `"sku"`) {
			return
		}
		if node.IsObject() && strings.EqualFold(plain(node.Get("[name,title].0")), s.Title) {
			sku := plain(node.Get("[sku,variants.0.sku].0"))
			s.offer(candidate{text: sku, quote: "sku: " + sku, at: -1, score: 0.55, place: Place{Data: "script"}})
		}
		for _, child := range node.ForEach {
			visit(child, depth+1)
		}
	}
	for _, data := range structured.ScriptData(s.elements[0].Node) {
		visit(data, 0)
	}
}
