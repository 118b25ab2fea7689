package facts

import (
	"regexp"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A Subject is what is known of a page's subject from elsewhere.
type Subject struct {
	Entity string // what sort of thing it is
	Name   string
	// OwnsSite says that the whole site is the subject's, so that its header and footer speak for it.
	OwnsSite bool
}

// A valueType is what a column holds. With none, each value's spelling decides.
type valueType string

// The types that a caller may give a column.
const (
	textType   valueType = "text"
	numberType valueType = "number"
	priceType  valueType = "price"
	dateType   valueType = "date"
	emailType  valueType = "email"
	phoneType  valueType = "phone"
	urlType    valueType = "url"
	boolType   valueType = "bool"
)

// The types that only a column's name can imply.
const (
	nameType    valueType = "name"    // the subject's own
	partyType   valueType = "party"   // a person's or an organisation's name
	yearType    valueType = "year"    // of a date, or alone
	countType   valueType = "count"   // a number that is never a fraction
	ratingType  valueType = "rating"  // a score, with or without its scale
	codeType    valueType = "code"    // digits and letters that identify
	addressType valueType = "address" // postal
	timeType    valueType = "time"    // of day, or how long something takes
	placeType   valueType = "place"   // a town or a region
)

var (
	// fillers say nothing of what a label is for.
	fillers = setOf("of the a an s on in our your us")
	// otherOwners make a label that of something else: "Seller rating".
	otherOwners = setOf("seller other parent previous former related promo coupon zip")
	// formWords say what form a value has, and so may be in a column's name or in a label without being in the other.
	formWords = map[string]valueType{"date": dateType, "year": yearType, "number": "", "count": countType, "total": "", "time": timeType, "name": "", "type": "", "info": "", "information": ""}
)

// A phrase is one way to label a column.
type phrase struct {
	words  []string
	weight float64
	starts []string // of the words that a label must have, for passing over most text quickly
}

// wanted is a column, ready to be looked for.
type wanted struct {
	Subject
	kind    valueType
	shape   func() *regexp.Regexp // nil for most
	phrases []phrase
	entity  []string
}

// relatedWeight puts a related label below the column's own, and above the least score.
const relatedWeight = 0.72

func labelWords(label string) []string {
	said := wordsOf(strings.ReplaceAll(label, "#", " number "))
	if of := slices.Index(said, "of"); of > 0 {
		said = slices.Concat(said[of+1:], said[:of]) // a "type of school" is a "school type"
	}
	said = slices.DeleteFunc(said, func(word string) bool { return fillers[word] })
	for i, word := range said {
		said[i] = spellOut(word)
	}
	return said
}

func spellOut(word string) string {
	if word == "no" || word == "nr" || word == "numbers" {
		return "number"
	}
	return word
}

func isFormWord(word string) bool { _, ok := formWords[word]; return ok }

func newWanted(c query.Column, subject Subject) *wanted {
	w := &wanted{Subject: subject, entity: wordsOf(subject.Entity)}
	name := labelWords(c.Name)
	if IsPerson(subject.Entity) && slices.Equal(name, []string{"title"}) {
		w.add(1, name)
		name = []string{"job", "title"}
	}
	w.add(1, name)
	for _, label := range c.Labels {
		w.add(1.1, labelWords(label))
	}
	bare := name
	if rest := slices.DeleteFunc(slices.Clone(name), w.isEntity); len(rest) > 0 {
		bare = rest // "company name", for a company
	}
	if p, ok := propertyNamed(bare); ok {
		w.kind, w.shape = p.kind, p.shape
		w.add(0.95, p.names...)
		w.add(relatedWeight, p.related...)
	} else {
		w.kind = impliedType(name)
	}
	if len(bare) == 1 && isAgent(bare[0]) {
		verb := strings.TrimSuffix(bare[0], "s")
		w.add(0.95, []string{verb[:len(verb)-2] + "ed", "by"}) // a director is whom it is directed by
	}
	// A thing's model, or a company's "company", is its name unless the page labels another.
	if slices.Equal(name, []string{"model"}) || len(name) > 0 && slices.Equal(name, w.entity) {
		w.kind = nameType
	}
	given := valueType(c.Type)
	refines := given == numberType && (w.kind == countType || w.kind == yearType || w.kind == priceType) ||
		given == textType && slices.Contains([]valueType{nameType, partyType, codeType, addressType, placeType}, w.kind)
	if given != "" && !refines {
		w.kind = given
	}
	return w
}

func (w *wanted) isEntity(word string) bool {
	return slices.ContainsFunc(w.entity, func(e string) bool { return sameWord(e, word) })
}

func (w *wanted) add(weight float64, phrases ...[]string) {
	const startBytes = 4
	for _, words := range phrases {
		p := phrase{words: words, weight: weight}
		for _, word := range words {
			if !isFormWord(word) && !w.isEntity(word) {
				p.starts = append(p.starts, word[:min(len(word), startBytes)])
			}
		}
		if len(words) == 0 {
			continue
		}
		if p.starts == nil {
			p.starts = words[:1]
		}
		w.phrases = append(w.phrases, p)
	}
}

// sameForm is sameWord, except that a "publisher" is not what was "published".
func sameForm(a, b string) bool { return sameWord(a, b) && isAgent(a) == isAgent(b) }

// isAgent reports whether a word has the ending of one who does something.
func isAgent(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return strings.HasSuffix(word, "er") || strings.HasSuffix(word, "or")
}

// impliedType is the type that a word of a name gives away: "sales email", "closing date".
func impliedType(name []string) valueType {
	for _, word := range slices.Backward(name) {
		switch {
		case formWords[word] != "":
			return formWords[word]
		case word == "price", word == "email", word == "phone", word == "url":
			return valueType(word)
		case value.NamesCode(word):
			return textType // its digits are no number
		}
	}
	return ""
}

// mentions is a quick test of whether a folded text could hold one of the column's labels.
func (w *wanted) mentions(folded string) bool {
	return slices.ContainsFunc(w.phrases, func(p phrase) bool {
		return !slices.ContainsFunc(p.starts, func(start string) bool { return !strings.Contains(folded, start) })
	})
}

// fit says how surely a label is the column's, from 0 to about 1.
func (w *wanted) fit(label string) (best float64) {
	const maxAbbreviated = 12 // "Pub. Date"
	if len(label) > maxAbbreviated && !w.mentions(value.Fold(label)) {
		return 0
	}
	if outside, inside, ok := strings.Cut(label, "("); ok && hasLetter(outside) {
		best = max(0.95*w.fit(outside), 0.85*w.fit(inside))
	}
	if before, _, ok := strings.Cut(strings.Replace(label, " and ", "/", 1), "/"); ok { // "City/State", "Tuition and fees"
		best = max(best, 0.85*w.fit(before))
	}
	said := labelWords(label)
	for _, p := range w.phrases {
		best = max(best, p.weight*w.likeness(p, said))
		if isCompound(p.words, said) || isCompound(said, p.words) {
			best = max(best, p.weight)
		}
	}
	return best
}

// isCompound reports whether one word is two others written together, as "runtime" is "running time".
func isCompound(one, two []string) bool {
	if len(one) != 1 || len(two) != 2 {
		return false
	}
	start, ok := strings.CutSuffix(one[0], two[1])
	return ok && words.Related(start, two[0])
}

// likeness compares a label's words with a phrase's. A word before them narrows the meaning
// ("Standard engine"); a word after them usually changes it ("Engine warranty").
func (w *wanted) likeness(p phrase, label []string) float64 {
	phrase := p.words
	score, last, matched := 1.0, -1, 0
	var used uint64
	mayAbbreviate := p.weight > relatedWeight && (len(label) <= len(phrase) || len(label) == len(phrase)+1 && isFormWord(label[0]))
	for _, word := range phrase {
		i := slices.IndexFunc(label, func(said string) bool { return sameForm(said, word) })
		if i < 0 && mayAbbreviate {
			isLonger := func(said string) bool { return len(phrase) > 1 && len(word) > 3 && strings.HasPrefix(said, word) } // "prep time"
			if i = slices.IndexFunc(label, func(said string) bool { return abbreviates(said, word) || isLonger(said) }); i >= 0 {
				score = min(score, 0.75)
			}
		}
		switch {
		case i >= 0:
			used, last = used|1<<i, max(last, i)
			if !isFormWord(word) || len(phrase) == 1 {
				matched++
			}
		case isFormWord(word) || w.isEntity(word):
			score *= 0.85
		case w.kind == dateType && len(label) == 1 && label[0] == "date":
			return 0.6 // the page's one date
		default:
			return 0
		}
	}
	if matched == 0 {
		return 0
	}
	narrowed := 0.76
	for i, word := range label {
		switch {
		case used&(1<<i) != 0:
		case otherOwners[word]:
			return 0
		case w.isEntity(word) || isFormWord(word) && (formWords[word] == "" || formWords[word] == w.kind || w.isStrict()):
			score *= 0.92
		case i < last && w.kind != nameType && w.kind != partyType, i > last && w.isStrict():
			score, narrowed = score*narrowed, 0.8
		default:
			score *= 0.45
		}
	}
	return score
}

// read reads the column's value from a text. A typed column that has a shape takes nothing else.
func (w *wanted) read(text string, c value.Convention) (Value, bool) {
	if w.shape != nil && (w.kind == codeType || w.kind == textType) {
		found := w.shape().FindString(text)
		if found == "" {
			return Value{}, false
		}
		if w.kind == codeType {
			text = found
		}
	}
	if w.kind == numberType || w.kind == countType {
		text = w.pastScore(text)
	}
	return read(w.kind, text, c)
}

var scorePattern = lazily(`\d[.,]\d\d?\b|\d( out of |/)\d`)

// pastScore returns the "17 reviews" of "4.1 out of 5 from 17 reviews", if that is what the column counts, and otherwise the text.
func (w *wanted) pastScore(text string) string {
	score := scorePattern().FindStringIndex(text)
	if score == nil {
		return text
	}
	rest := text[score[1]:]
	for word := range split(rest) {
		before, _, _ := strings.Cut(rest, word)
		if count := figure().FindString(before); count != "" && w.fit(word) > relatedWeight {
			return count + word
		}
	}
	return text
}

// isFreeText reports whether any text would do as the column's value, so that its type turns nothing away.
func (w *wanted) isFreeText() bool { return w.shape == nil && (w.kind == "" || w.kind == textType) }

// isStrict reports whether the column's type turns away most wrong values by itself.
func (w *wanted) isStrict() bool {
	return slices.Contains([]valueType{dateType, yearType, emailType, phoneType, priceType}, w.kind)
}

// Fit says how surely a row's field holds what a column asks for, from 0 to about 1.
func Fit(c query.Column, subject Subject, field string) float64 {
	return newWanted(c, subject).fit(field)
}
