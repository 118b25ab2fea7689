package judge

import (
	"math"
	"slices"
	"strings"

	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A kindSurvey learns whether a list is of one kind of thing, for the check of the entity.
type kindSurvey struct {
	titleWords map[string]int // how many titles have each word
	linked     int            // rows whose address has the entity's noun
	priced     int
	// lowestPrice is that of the cheapest row which surely is the entity. What costs much less is likely an accessory.
	lowestPrice float64
}

func newKindSurvey() *kindSurvey {
	return &kindSurvey{titleWords: map[string]int{}, lowestPrice: math.Inf(1)}
}

// surveyedRows is how many rows show what a list is of.
const surveyedRows = 500

func (k *kindSurvey) learn(r *record, nouns []phrase) {
	if _, ok := r.row.Fields[priceField].(float64); ok {
		k.priced++
	}
	if r.list.rows > surveyedRows && len(k.titleWords) > 0 {
		return
	}
	var seen []string
	for _, w := range r.fields[0].words() {
		if len(w.Text) > 2 && !words.Stop(w.Text) && !isNumber(w.Text) && !slices.Contains(seen, w.Text) {
			seen = append(seen, w.Text)
			k.titleWords[w.Text]++
		}
	}
	// The last part of an address is the row's own name.
	folders := r.row.URL[:max(0, strings.LastIndex(strings.TrimSuffix(r.row.URL, "/"), "/"))]
	if slices.ContainsFunc(words.Texts(folders), func(w string) bool { return words.Same(w, nouns[0].joined) }) {
		k.linked++
	}
	k.titleWords[""]++
}

func (k *kindSurvey) learnPrice(r *record) {
	if price, ok := r.row.Fields[priceField].(float64); ok {
		k.lowestPrice = min(k.lowestPrice, price)
	}
}

// usual reports whether a count is most of the surveyed rows.
func (k *kindSurvey) usual(count int) bool {
	const fewest = 4 // rows; fewer show no habit
	return count >= fewest && count*10 >= k.titleWords[""]*8
}

// uniform reports whether nearly all the titles share a word, as "Monitor" or "Wohnung".
func (k *kindSurvey) uniform() bool {
	for word, count := range k.titleWords {
		if word != "" && k.usual(count) {
			return true
		}
	}
	return false
}

// kindOfList returns the ground on which every row is the entity, if the list is not mixed.
func (t *meaningTest) kindOfList(r *record) Presumption {
	switch {
	case !t.rarelyStated(), t.contrasted(r) != nil && t.stating > 1:
		return "" // its rows say what they are, and this one does not
	case t.headed:
		return byHeading
	case t.kind.usual(t.kind.linked):
		return bySource
	case t.stating == 0 && t.list.source.Named && t.kind.uniform() && t.list.judge.asksMore():
		return bySource // the caller has named a list of one kind of thing, and has its own word for it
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
	case h.attached() && !strings.HasSuffix(h.field.name, "category"):
		return leaning(false, unclearWords, h.quote())
	case h.field.isProse() && (!isGist(h) || h.modifies()), !h.field.isTitle() && h.coordinated():
		return leaning(true, unclearWords, h.quote())
	case h.field.isProse():
		return decided(true, h.quote()).on(byMention)
	case h.modifies() && (priced && price < cheaper*t.kind.lowestPrice || !priced && t.stating*2 < t.list.rows):
		return unknown(unclearWords, h.quote())
	}
	return decided(true, h.quote())
}

// isGist reports whether a hit is among the words with which a description says what its row is: "A card game for four".
func isGist(h hit) bool {
	const opening = 5 // words
	before := h.field.split[:h.first]
	return !h.field.paged && len(before) < opening && !slices.ContainsFunc(before[min(1, len(before)):], func(w words.Word) bool { return words.Stop(w.Text) })
}
