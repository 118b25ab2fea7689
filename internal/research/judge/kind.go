package judge

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A kindSurvey learns whether a list is of one kind of thing, for the check of the entity.
type kindSurvey struct {
	mainHeaded bool // the main heading has the noun, and not only the title
	ofEvents   bool // the page lists events, which are of all kinds

	rows             int
	titleWords       map[string]int // how many titles have each word
	mentioned        int            // rows that have the noun anywhere
	linked           int            // rows whose address has the entity's noun
	priced, authored int
	foreign          int             // titles with letters that English lacks
	categories       map[string]bool // the first few
	// lowestPrice is that of the cheapest row which surely is the entity. What costs much less is likely an accessory.
	lowestPrice float64
	sureWords   map[string]bool // of the titles of such rows
}

func newKindSurvey(heading string, nouns []phrase) *kindSurvey {
	return &kindSurvey{
		mainHeaded: headingHas(heading[strings.LastIndex(heading, "\n")+1:], nouns), ofEvents: headingHas(heading, []phrase{newPhrase("events")}),
		titleWords: map[string]int{}, sureWords: map[string]bool{}, categories: map[string]bool{}, lowestPrice: math.Inf(1),
	}
}

// surveyedRows is how many rows show what a list is of.
const surveyedRows = 500

func (k *kindSurvey) learn(r *record, nouns []phrase, mentioned bool) {
	if k.rows == surveyedRows {
		return
	}
	if k.rows++; mentioned {
		k.mentioned++
	}
	if r.row.Fields[priceField] != nil {
		k.priced++
	}
	if r.row.Fields["author"] != nil {
		k.authored++
	}
	if strings.ContainsFunc(r.row.Title, func(c rune) bool { return c > unicode.MaxASCII && unicode.IsLetter(c) }) {
		k.foreign++
	}
	for i := range r.fields {
		if f := &r.fields[i]; len(k.categories) < 2 && len(f.label) > 0 && slices.Contains([]string{"category", "type", "genre"}, f.label[len(f.label)-1]) {
			k.categories[f.text] = true
		}
	}
	for _, word := range kindWords(r) {
		k.titleWords[word]++
	}
	// The last part of an address is the row's own name.
	folders := r.row.URL[:max(0, strings.LastIndex(strings.TrimSuffix(r.row.URL, "/"), "/"))]
	if slices.ContainsFunc(words.Texts(folders), func(w string) bool { return words.Same(w, nouns[0].joined) }) {
		k.linked++
	}
}

// kindWords returns the words of a title that may show what kind of thing the row is. Its town and its brand do not.
func kindWords(r *record) (kept []string) {
	var names []string
	for i := range r.fields {
		if f := &r.fields[i]; r.list.location.closeness(f) > unrelated || r.list.maker.closeness(f) > unrelated {
			names = append(names, words.Texts(f.text)...)
		}
	}
	for _, w := range r.fields[0].words() {
		if len(w.Text) > 2 && !words.Stop(w.Text) && !isNumber(w.Text) && !slices.Contains(names, w.Text) && !slices.Contains(kept, w.Text) {
			kept = append(kept, w.Text)
		}
	}
	return kept
}

// learnSure notes a row whose title plainly calls it the entity.
func (k *kindSurvey) learnSure(r *record) {
	if price, ok := r.row.Fields[priceField].(float64); ok {
		k.lowestPrice = min(k.lowestPrice, price)
	}
	if k.rows < surveyedRows {
		for _, word := range kindWords(r) {
			k.sureWords[word] = true
		}
	}
}

// resemblesSure reports whether a row is described and priced as those are that surely are the entity. A title's first word is its maker's.
func (k *kindSurvey) resemblesSure(r *record) bool {
	price, _ := r.row.Fields[priceField].(float64)
	title := r.fields[0].words()
	return 2*price >= k.lowestPrice && slices.ContainsFunc(kindWords(r), func(w string) bool { return k.sureWords[w] && w != title[0].Text })
}

// usual reports whether a count is most of the surveyed rows.
func (k *kindSurvey) usual(count int) bool {
	const fewest = 4 // rows; fewer show no habit
	return count >= fewest && count*10 >= k.rows*8
}

// uniform reports whether nearly all the titles share a word, as "Monitor" or "Wohnung".
func (k *kindSurvey) uniform() bool {
	for _, count := range k.titleWords {
		if k.usual(count) {
			return true
		}
	}
	return false
}

// kindOfList returns the ground on which every row is the entity, if the list is not mixed.
func (t *meaningTest) kindOfList(r *record) Presumption {
	k, noun := t.kind, t.phrases[0].joined
	// A shop sells accessories beside the thing itself, so there a row must say what it is if the others do.
	isShop := k.priced*2 > k.rows
	sortsByKind := len(k.categories) > 1 || k.ofEvents
	saysOtherwise := t.stating > 1 && t.contrasted(r, t.inFields) != nil
	oneKindOfEvent := k.ofEvents && t.stating > 0 && !t.list.judge.asksMore()
	likeTheRest := k.mainHeaded && t.list.judge.asksMore() && k.resemblesSure(r)
	switch {
	case isShop && words.Same(noun, "book") && k.usual(k.authored), !isShop && words.Same(noun, "case") && t.stating == 0:
		return bySource
	case saysOtherwise, isShop && !t.rarelyStated() && !likeTheRest, oneKindOfEvent:
		return ""
	case t.headed && (t.rarelyStated() || k.mainHeaded): // a title is often written for search engines
		return byHeading
	case k.usual(k.linked), k.usual(k.mentioned) && t.rarelyStated():
		return bySource
	case t.stating > 0 || !t.list.source.Named || !t.list.judge.asksMore():
		return ""
	}
	// The caller has named the list, and has a word for its rows that none of them uses. Were it the word for some of them, one would.
	// That does not hold in another language, nor on a list that tells its rows apart by kind.
	if k.uniform() || !isShop && !sortsByKind && k.foreign*3 <= k.rows {
		return bySource
	}
	return ""
}

// asksMore reports whether the query picks rows by anything but their kind. If it does not, the noun is all that tells them apart.
func (j *Judge) asksMore() bool {
	for _, c := range j.query.Criteria {
		for leaf := range c.Leaves() {
			if m, ok := leaf.(query.Meaning); !ok || m.Role != query.Kind {
				return true
			}
		}
	}
	return j.query.Sort != ""
}

// weighKind says whether a use of the entity's noun names the row itself.
func (t *meaningTest) weighKind(r *record, h hit) outcome {
	const cheaper = 0.8 // than the cheapest sure row, at most
	price, priced := r.row.Fields[priceField].(float64)
	switch {
	case h.field.isProse() && h.modifies(), !h.field.isTitle() && h.coordinated():
		return leaning(true, unclearWords, h.quote())
	case h.attached():
		return leaning(false, unclearWords, h.quote())
	case h.field.isProse():
		return decided(true, h.quote()).on(byMention)
	case h.modifies() && (priced && price < cheaper*t.kind.lowestPrice || strings.HasSuffix(h.field.split[h.last+1].Text, "s")):
		return unknown(unclearWords, h.quote())
	case h.modifies() && (!priced || t.stating*10 < t.list.rows*9): // a list that is nearly all of one thing has few accessories
		return leaning(true, unclearWords, h.quote())
	}
	return decided(true, h.quote())
}

// isGist reports whether a hit is among the words with which a description says what its row is: "A card game for four".
func isGist(h hit) bool {
	const opening = 5 // words
	before := h.field.split[:h.first]
	return !h.field.paged && len(before) < opening && !slices.ContainsFunc(before[min(1, len(before)):], func(w words.Word) bool { return words.Stop(w.Text) })
}
