package record

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/fit"
	"errand/internal/base/value"
)

func wordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Words splits text into its words, folded.
func Words(text string) []string {
	return strings.FieldsFunc(value.Fold(text), func(r rune) bool { return !wordRune(r) })
}

// Slug is what two spellings of one field name or choice have in common.
// Signs that carry meaning stay: "Growth %" is not "Growth".
func Slug(text string) string {
	return strings.Join(strings.FieldsFunc(value.Fold(text), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || r == '-'
	}), "_")
}

// Stem is a name without case, accents, punctuation and legal form: the same
// for "ACME, Inc." and "Acme".
func Stem(name string) string {
	words := Words(strings.ReplaceAll(name, ".", ""))
	for len(words) > 1 && legalForm(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		words = []string{value.Fold(name)}
	}
	stem, _ := fit.Bytes(strings.Join(words, " "), 200)
	return stem
}

func legalForm(word string) bool {
	switch word {
	case "inc", "incorporated", "corp", "corporation", "co", "company", "llc", "llp", "lp", "ltd", "limited", "plc", "pty", "pte",
		"pvt", "gmbh", "ag", "kg", "se", "sa", "sas", "sarl", "srl", "spa", "sl", "bv", "nv", "ab", "oy", "aps", "ltda", "kk":
		return true
	}
	return false
}

// Edge surrounds each name, domain and address in a record's search text.
const Edge = "\n"

// SearchText is what a query is looked for in.
func (s Schema) SearchText(v Values) string {
	o := s.Object
	var text strings.Builder
	text.WriteString(Edge)
	for _, part := range append([]string{v.Text(Name), v.Text(o.Identity)}, Split(v.Text(o.Aliases))...) {
		if part != "" {
			text.WriteString(Searchable(part))
			text.WriteString(Edge)
		}
	}
	for i := range s.Fields {
		if s.Fields[i].IsPhone() {
			for _, number := range Phones(v.Text(s.Fields[i].Key)) {
				text.WriteString(number.Trigram())
			}
		}
	}
	return text.String()
}

// Searchable folds text, and writes each Chinese, Japanese or Korean character
// three times. One or two of those make a word, which a trigram index could not
// otherwise find; a fragment stays a fragment when both sides are written so.
func Searchable(text string) string {
	text = strings.Join(strings.Fields(value.Fold(text)), " ")
	if !strings.ContainsFunc(text, dense) {
		return text
	}
	var spread strings.Builder
	for _, r := range text {
		spread.WriteRune(r)
		if dense(r) {
			spread.WriteRune(r)
			spread.WriteRune(r)
		}
	}
	return spread.String()
}

func dense(r rune) bool {
	return r >= 0x2E80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// A Reading is one way to understand a query: fragments that a record's search
// text must all hold. An empty one matches every record.
type Reading []string

// phoneMark starts the one fragment of a Reading that is a phone number. Searchable text has no tabs.
const phoneMark = "\t"

// Phone returns the number that a reading stands for, if it does.
func (r Reading) Phone() (Phone, bool) {
	if len(r) != 1 {
		return "", false
	}
	digits, ok := strings.CutPrefix(r[0], phoneMark)
	return Phone(digits), ok
}

// Trigrams picks runs of three characters that every match holds. A few, spread
// over each fragment, narrow a search nearly as well as all and cost far less.
func (r Reading) Trigrams() []string {
	if number, ok := r.Phone(); ok {
		return []string{number.Trigram()}
	}
	const most = 8
	var trigrams []string
	for _, fragment := range r {
		runes := []rune(fragment)
		last := len(runes) - 3
		n := min(last+1, most)
		for i := range n {
			at := i * last / max(n-1, 1)
			trigrams = append(trigrams, string(runes[at:at+3]))
		}
	}
	return trigrams
}

// Short tells whether a reading is one fragment that has no trigram.
func (r Reading) Short() bool { return len(r) == 1 && utf8.RuneCountInString(r[0]) < 3 }

// ShortFragments yields the empty fragment, and those of one or two characters in a search text. Dense ones have trigrams.
func ShortFragments(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		more, previous := yield(""), -1
		for i, r := range text {
			if !more || dense(r) || r >= phoneRunes {
				previous = -1
				continue
			}
			end := i + utf8.RuneLen(r)
			more = yield(text[i:end]) && (previous < 0 || yield(text[previous:end]))
			previous = i
		}
	}
}

// maxWords bounds the fragments of a Reading.
const maxWords = 8

// Readings lists the ways to understand a query, strictest first: as one
// fragment, as a phone number, as the address of a site, and as separate words. A search uses the
// first that finds anything.
func (o *Object) Readings(query string) []Reading {
	query = strings.TrimSpace(query)
	if query == "" {
		return []Reading{nil}
	}
	whole := Searchable(query)
	if whole == "" {
		whole = query // accents alone: nothing matches, rather than everything
	}
	readings := []Reading{{whole}}
	if number, ok := ParsePhone(query); ok && slices.ContainsFunc(o.Fields, Field.IsPhone) {
		readings = append(readings, Reading{phoneMark + string(number)})
	}
	words := strings.Fields(query)
	if len(words) == 1 {
		for _, site := range o.sites(query) {
			readings = append(readings, Reading{site})
		}
		return readings
	}
	var each Reading
	for _, word := range words {
		fragment := Searchable(strings.Trim(word, ",;()<>\""))
		if sites := o.sites(strings.Trim(word, ",;()")); len(sites) > 0 {
			fragment = strings.Trim(sites[len(sites)-1], Edge)
		}
		if strings.ContainsFunc(fragment, wordRune) {
			each = append(each, fragment)
		}
	}
	if len(each) > 0 && len(each) <= maxWords {
		readings = append(readings, each)
	}
	return readings
}

// sites gives the fragments that find records at the host in a URL or an
// address, and then at the domain above it.
func (o *Object) sites(text string) []string {
	host, lead := Domain(text), Edge
	if o == Contact {
		lead = "@"
	}
	if host == "" || o.Identity == "" || o == Contact && Email(text) != "" {
		return nil
	}
	return slices.Compact([]string{lead + Searchable(host) + Edge, lead + Searchable(registered(host)) + Edge})
}
