package judge

import (
	"maps"
	"slices"
	"strings"

	"errand/internal/base/measure"
	"errand/internal/base/nouns"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A kindSurvey learns what a list is of, for the rows that do not use the entity's noun. They are
// presumed to be the entity only if the page or nearly all its rows say so, and nothing shows a mix.
type kindSurvey struct {
	noun     string
	headings [][]string // the words of each line

	rows, linked      int             // linked rows have the noun in their address
	marked            int             // rows whose form shows that they are the entity
	shared            map[string]int  // how many rows have each of the [kindWords]
	ownWords          map[string]bool // those of the rows whose title says that they are the entity
	prices, ownPrices []float64       // of all rows, and of those
	categories        map[string]bool
	ofEvents          bool

	summary *kindSummary // nil when rows have come since it was made
}

// A kindSummary is what a survey has shown so far.
type kindSummary struct {
	habits          []string // the words that nearly all rows have
	price, ownPrice float64  // the medians
}

func newKindSurvey(heading string, noun phrase) *kindSurvey {
	k := &kindSurvey{noun: noun.joined, shared: map[string]int{}, ownWords: map[string]bool{}, categories: map[string]bool{}}
	for line := range strings.Lines(heading) {
		k.headings = append(k.headings, words.Texts(line))
		k.ofEvents = k.ofEvents || slices.Contains(words.Texts(line), "events")
	}
	return k
}

func (k *kindSurvey) learn(r *record, titled bool) {
	const enough = 500 // rows
	if k.rows == enough {
		return
	}
	k.rows, k.summary, k.ofEvents = k.rows+1, nil, k.ofEvents || r.row.Fields["venue"] != nil
	if price, ok := r.row.Fields[priceField].(float64); ok {
		if k.prices = append(k.prices, price); titled {
			k.ownPrices = append(k.ownPrices, price)
		}
	}
	if k.marks(r) {
		k.marked++
	}
	for i := range r.fields {
		if f := &r.fields[i]; len(k.categories) < 2 && f.isCategory() {
			k.categories[f.text] = true
		}
	}
	for _, word := range kindWords(r) {
		k.shared[word]++
		k.ownWords[word] = k.ownWords[word] || titled
	}
	// The last part of an address is the row's own name.
	folders := r.row.URL[:max(0, strings.LastIndex(strings.TrimSuffix(r.row.URL, "/"), "/"))]
	if hasWord(words.Texts(folders), k.noun, words.Same) {
		k.linked++
	}
}

// marks reports whether a row has the form of the entity: a field such as "case_number", a book's author and price, or a case's two parties.
func (k *kindSurvey) marks(r *record) bool {
	if words.Same(k.noun, "book") {
		return r.row.Fields["author"] != nil && r.row.Fields[priceField] != nil
	}
	return k.isLawsuit(r) || slices.ContainsFunc(r.fields, func(f field) bool {
		return len(f.label) == 2 && words.Same(f.label[0], k.noun) && (f.label[1] == "number" || f.label[1] == "date")
	})
}

func (k *kindSurvey) isLawsuit(r *record) bool {
	return strings.Contains(r.row.Title, " v. ") && nouns.Same(k.noun, "lawsuit")
}

// namesOwnKind reports whether a row says that it is something else: a "Crew Sock" whose type is "Socks".
func (k *kindSurvey) namesOwnKind(r *record) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool {
		if !f.isCategory() || len(f.words()) == 0 {
			return false
		}
		kind := f.split[len(f.split)-1].Text
		return hasWord(words.Texts(r.row.Title), kind, words.Same) && nouns.Senses(kind) > 0 && !k.covers(kind) && !k.narrows(kind)
	})
}

func (f *field) isCategory() bool {
	return len(f.label) > 0 && slices.Contains([]string{"category", "type", "genre"}, f.label[len(f.label)-1])
}

// kindWords returns the words that may show what kind of thing a row is: those of its title, and the last of its
// subtitle or type. Its town and its brand do not, and a title's first word is often its brand.
func kindWords(r *record) (kept []string) {
	found, names := r.fields[0].words(), []string{}
	found = slices.Clip(found[min(1, len(found)):])
	for i := range r.fields {
		switch f := &r.fields[i]; {
		case r.list.namesOther(f):
			names = append(names, words.Texts(f.text)...)
		case (slices.Contains(f.label, "subtitle") || slices.Contains(f.label, "type")) && len(f.words()) > 0 && !f.isProse():
			found = append(found, f.split[len(f.split)-1])
		}
	}
	for _, w := range found {
		if len(w.Text) > 2 && !words.Stop(w.Text) && !isNumber(w.Text) && !slices.Contains(names, w.Text) && !slices.Contains(kept, w.Text) {
			kept = append(kept, w.Text)
		}
	}
	return kept
}

// usual reports whether a count is nearly all of the surveyed rows.
func (k *kindSurvey) usual(count int) bool {
	const fewest = 4 // rows; fewer show no habit
	return count >= fewest && count*10 >= k.rows*8
}

func (k *kindSurvey) summarize() *kindSummary {
	median := func(numbers []float64) float64 {
		if slices.Sort(numbers); len(numbers) == 0 {
			return 0
		}
		return numbers[len(numbers)/2]
	}
	if k.summary == nil {
		habits := slices.DeleteFunc(slices.Sorted(maps.Keys(k.shared)), func(word string) bool { return !k.usual(k.shared[word]) })
		k.summary = &kindSummary{habits, median(k.prices), median(k.ownPrices)}
	}
	return k.summary
}

// covers reports whether what a page calls by a word is surely the entity. Houses are homes, and not all homes are houses.
func (k *kindSurvey) covers(word string) bool {
	const shortest = 4 // letters, of a clipped word such as "repo"
	clipped := strings.TrimSuffix(k.noun, "s")
	if nouns.Senses(k.noun) == 0 {
		return len(clipped) >= shortest && abbreviates(clipped, word) && strings.HasPrefix(word, clipped)
	}
	return words.Same(word, k.noun) || (nouns.Same(word, k.noun) || nouns.KindOf(word, k.noun)) && !k.narrows(word)
}

func (k *kindSurvey) narrows(word string) bool {
	return nouns.KindOf(k.noun, word) && !nouns.KindOf(word, k.noun)
}

// headedAs reports whether a line of the heading calls the rows by the noun, or by a plural that the noun covers.
func (t *meaningTest) headedAs(line string) bool {
	names := slices.DeleteFunc(words.Texts(line), func(w string) bool { return !strings.HasSuffix(w, "s") || !t.kind.covers(w) })
	return headingHas(line, append(newPhrases(names), t.phrases...))
}

// kindOfList returns the ground on which the list's rows are the entity, and a word that a row must have for it to hold.
func (t *meaningTest) kindOfList() (ground Presumption, habit string) {
	const loose = 3 // meanings; a word with so many, as "piece" or "case", is a way to say "row"
	k, heading, j := t.kind, t.list.source.Heading, t.list.judge
	isShop, habits := len(k.prices)*2 > k.rows, k.summarize().habits
	// A shop sells accessories beside the thing itself, and a calendar has events of all kinds. There the noun may be what tells rows apart.
	tellsApart := (isShop && !t.rarelyStated() || k.ofEvents && t.stating > 0) && !j.asksMore()
	covered := slices.IndexFunc(habits, k.covers)
	switch {
	case covered >= 0 && !words.Same(habits[covered], k.noun):
		return bySource, habits[covered]
	case tellsApart:
		return "", ""
	case t.headedAs(heading[strings.LastIndex(heading, "\n")+1:]), t.rarelyStated() && t.headedAs(heading): // a title is often written for search engines
		return byHeading, ""
	case k.usual(k.linked) && (!isShop || t.rarelyStated()):
		return bySource, ""
	case t.stating > 0, !t.list.source.Named, !j.asksMore(), slices.ContainsFunc(slices.Concat(append(k.headings, habits)...), k.narrows):
		return "", ""
	}
	// The caller has named the list, and has a word for its rows that the page does not use. It stands
	// only where it cannot well be the word for some of them, or for something else.
	english := slices.ContainsFunc(habits, func(word string) bool { return nouns.Senses(word) > 0 })
	switch {
	case len(habits) > 0 && (!english && isShop || j.asksFigure(isPhysical)):
		return bySource, slices.MaxFunc(habits, func(a, b string) int { return k.shared[a] - k.shared[b] })
	case !isShop && len(k.categories) < 2 && !k.ofEvents && (nouns.Senses(k.noun) >= loose || j.asksFigure(func(u measure.Unit) bool { return !u.IsMoney() })):
		return bySource, ""
	}
	return "", ""
}

// presumedKind returns the ground on which a row that does not say so is the entity.
func (t *meaningTest) presumedKind(r *record) Presumption {
	if t.surveyed != t.list.rows {
		t.surveyed = t.list.rows
		t.ground, t.habit = t.kindOfList()
	}
	if t.kind.usual(t.kind.marked) || t.kind.isLawsuit(r) {
		return bySource
	}
	saysOtherwise := t.stating > 1 && (t.contrasted(r, t.wholeFields) != nil || !t.rarelyStated() && t.contrasted(r, t.inFields) != nil)
	if t.ground == "" || saysOtherwise || t.kind.namesOwnKind(r) || !t.likeTheRest(r) {
		return ""
	}
	return t.ground
}

// accessory is how many times cheaper than the middle one of its like a row is taken to be something else.
const accessory = 10

// likeTheRest reports whether a row is described and priced as the list's others are.
func (t *meaningTest) likeTheRest(r *record) bool {
	k := t.kind
	switch {
	case costsUnder(r, k.summarize().price/accessory):
		return false
	case t.habit != "":
		return hasWord(slices.Concat(words.Texts(r.row.Title), kindWords(r)), t.habit, words.Same)
	case len(k.ownPrices) > 0 && !t.rarelyStated():
		return !costsUnder(r, k.ownPrices[0]/2) && slices.ContainsFunc(kindWords(r), func(word string) bool { return k.ownWords[word] })
	}
	return true
}

func costsUnder(r *record, limit float64) bool {
	price, _ := r.row.Fields[priceField].(float64)
	return price > 0 && price < limit
}

// asksMore reports whether the query picks rows by anything but their kind. If it does not, the noun is all that tells them apart.
func (j *Judge) asksMore() bool {
	return j.query.Sort != "" || j.asks(func(t query.Test) bool {
		m, ok := t.(query.Meaning)
		return !ok || m.Role != query.Kind
	})
}

// asksFigure reports whether the query compares a figure in some sort of unit. The rows that give it are those that the caller has in mind.
func (j *Judge) asksFigure(in func(measure.Unit) bool) bool {
	return j.asks(func(t query.Test) bool {
		c, ok := t.(query.Condition)
		return ok && c.Numeric() && c.Field != "date" && !isOwnDate(words.Texts(c.Field)) && in(c.Values[0].Amount.Unit)
	})
}

func isPhysical(u measure.Unit) bool {
	return u.Symbol != "" && !u.IsMoney() && u.Dimension != measure.Score && u.Dimension != measure.Percent
}

// weighKind says whether a use of the entity's noun names the row itself.
func (t *meaningTest) weighKind(r *record, h hit) outcome {
	before, _ := h.around()
	f, ownPrices := h.field, t.kind.ownPrices
	_, priced := r.row.Fields[priceField].(float64)
	switch cheap := costsUnder(r, t.kind.summarize().ownPrice/accessory); {
	case f.isProse() && h.modifies(), !f.isTitle() && h.coordinated() && strings.HasSuffix(f.split[h.last].Text, "s"): // "Fun & Games" is a category of both
		return leaning(true, unclearWords, h.quote())
	case h.attached() && !pointsAtRow(h):
		return leaning(false, unclearWords, h.quote())
	case cheap, endsWith(before, "and"), !f.isTitle() && endsWith(before, "of"): // "Pot and Saucer", "Board of Elections"
		return unknown(unclearWords, h.quote())
	case f.isProse():
		return decided(true, h.quote()).on(byMention)
	case !h.modifies():
		return decided(true, h.quote())
	case len(ownPrices) > 0 && costsUnder(r, 0.8*ownPrices[0]), strings.HasSuffix(f.split[h.last+1].Text, "s") && priced:
		return unknown(unclearWords, h.quote())
	case !priced || t.stating*10 < t.list.rows*9: // a list that is nearly all of one thing has few accessories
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

// pointsAtRow reports whether a description uses the hit for its own row: "edits for this track".
func pointsAtRow(h hit) bool { return !h.field.paged && endsWith(h.field.split[:h.first], "this") }
