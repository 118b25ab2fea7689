package judge

import (
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A meaningTest decides a meaning where the row states it plainly, or where the list does so for all of its rows.
type meaningTest struct {
	query.Meaning
	list    *List
	phrases []phrase
	label   *label
	place   *placeTest // if the words are a country or a state
	asField *label     // the words as a field's name
	headed  bool       // the page's heading says it of the whole list

	// What the list's rows have shown so far.
	stating        int                      // rows that state it
	statingPlainly int                      // those that do so outside running text
	inFields       map[string]bool          // the fields in which they do
	wholeFields    map[string]bool          // those that had nothing else
	inOwnField     bool                     // some do so in the field that the query names
	repeats        map[string]*repeatedText // by the name of a field that has the words

	// For the entity's check: the survey, and what it showed when the list had so many rows.
	kind     *kindSurvey
	surveyed int
	ground   Presumption
	habit    string
}

// repeatedText counts the rows that have one and the same text in a field.
type repeatedText struct {
	text string
	rows int
}

func (l *List) newMeaningTest(m query.Meaning) *meaningTest {
	t := &meaningTest{
		Meaning: m, list: l, phrases: newPhrases(m.Words), label: newLabel(m.Field), asField: newLabel(m.Means),
		inFields: map[string]bool{}, wholeFields: map[string]bool{}, repeats: map[string]*repeatedText{},
	}
	if len(t.phrases) > 0 {
		t.headed = headingHas(l.source.Heading, t.phrases)
		l.learners = append(l.learners, t)
	}
	if m.Field == locationField && len(m.Words) == 1 {
		t.place = newPlaceTest(m.Words[0])
	}
	if m.Role == query.Kind && len(t.phrases) > 0 {
		t.kind = newKindSurvey(l.source.Heading, t.phrases[0])
	}
	return t
}

func (t *meaningTest) learn(r *record) {
	titled, stated, plainly := false, false, false
	for i := range r.fields {
		f := &r.fields[i]
		h, found := t.firstHit(f)
		if !found {
			continue
		}
		if seen := t.repeats[f.name]; seen == nil {
			t.repeats[f.name] = &repeatedText{f.text, 1}
		} else if seen.text == f.text {
			seen.rows++
		}
		inGist := t.Role == query.Kind && isGist(h) && !h.modifies()
		if (!f.isProse() || inGist) && !t.namesSomethingElse(h) {
			stated, plainly = true, plainly || !f.isProse()
			t.inFields[f.name] = true
			t.wholeFields[f.name] = t.wholeFields[f.name] || h.whole()
			t.inOwnField = t.inOwnField || t.label.closeness(f) > unrelated
		}
		titled = titled || t.kind != nil && f.isTitle() && !h.modifies() && !h.attached()
	}
	if stated {
		t.stating++
	}
	if plainly {
		t.statingPlainly++
	}
	if t.kind != nil {
		t.kind.learn(r, titled)
	}
}

func (t *meaningTest) firstHit(f *field) (hit, bool) {
	for _, p := range t.phrases {
		for h := range p.hits(f) {
			if !h.loose {
				return h, true
			}
		}
	}
	return hit{}, false
}

func (t *meaningTest) apply(r *record) outcome {
	if len(t.phrases) == 0 {
		return unknown(needsRuling, "").forGood()
	}
	o, said := t.stated(r)
	if t.place != nil {
		// The words alone would take "New Mexico" for Mexico. But a row with two addresses is in both.
		if located, known := t.place.apply(r); known && (located.truth == filter.Yes || !said || o.truth != filter.Yes) {
			o, said = located, true
		} else if known && located.truth == filter.No {
			o = o.guess(unclearWords)
		}
	}
	if o.truth == filter.Unknown && (!said || o.leans == filter.Yes) && !t.Not {
		if ground := t.listSays(r); ground != "" {
			return decided(true, t.groundEvidence(ground)).on(ground)
		}
	}
	if !said {
		o = t.unstated(r)
	}
	if t.Not {
		return o.not()
	}
	return o
}

// stated returns the strongest thing that the row says about the words, if it has them at all.
func (t *meaningTest) stated(r *record) (best outcome, said bool) {
	best = unknown(lacksWords, "")
	var denial outcome
	for i := range r.fields {
		f := &r.fields[i]
		for _, p := range t.phrases {
			for o := range t.statements(r, f, p) {
				if o.truth == filter.No {
					denial = o
				} else if !said || o.strength() > best.strength() || o.truth == filter.Yes && best.presumed != "" && o.presumed == "" {
					best, said = o, true
				}
			}
		}
	}
	switch {
	case denial.truth == filter.No && best.truth == filter.Yes:
		return unknown(unclearWords, best.evidence+"; "+denial.evidence), true
	case denial.truth == filter.No:
		return denial, true
	case best.truth != filter.Yes:
		if o, ok := t.scattered(r); ok && (!said || o.strength() > best.strength()) {
			return o, true
		}
	}
	return best, said
}

// statements yields what each of a field's uses of a phrase shows.
func (t *meaningTest) statements(r *record, f *field, p phrase) func(func(outcome) bool) {
	const most = 20 // uses; a page can repeat a word without end
	return func(yield func(outcome) bool) {
		uses := 0
		for h := range p.hits(f) {
			if uses++; uses > most || !yield(t.weigh(r, h)) {
				return
			}
		}
		namedSo := t.asField.closeness(f) >= standsIn && len(f.label) <= len(p.words) && !f.isTitle() // "Waterproof: yes"
		if _, counts := f.value.(float64); namedSo && (uses == 0 || counts) && (t.Role == query.Feature || t.Role == query.Quality) {
			yield(t.weighField(f))
		}
	}
}

// weighField says what a field shows that has the words as its name.
func (t *meaningTest) weighField(f *field) outcome {
	holds, isBool := value.ParseBool(f.text)
	if isBool {
		return decided(holds, f.quote())
	}
	_, counts := f.value.(float64)
	o := decided(!startsWith(f.words(), negations...) && !startsWith(f.words(), "0") || f.value != 0.0 && counts, f.quote())
	isHeading := !counts && t.Role != query.Feature // for other words
	mayDeny := f.isBlank() || strings.HasPrefix(strings.ToLower(f.text), "un")
	if o.truth == filter.Yes && (isHeading || mayDeny) {
		return o.guess(unclearWords)
	}
	return o
}

// weigh says what one use of the words shows.
func (t *meaningTest) weigh(r *record, h hit) outcome {
	f := h.field
	maybe := func(holds bool) outcome { return leaning(holds, unclearWords, h.quote()) }
	switch {
	case t.Role == query.Kind && f.isProse() && !isGist(h) && !pointsAtRow(h):
		return maybe(true)
	case h.denied() && t.Role != query.Topic && t.Role != query.Name && !h.loose:
		return decided(false, h.quote())
	case h.hedged() && t.Role != query.Topic, h.denied():
		return maybe(false)
	case h.loose && (t.Role != query.Topic || f.isProse()), t.isBoilerplate(h):
		return maybe(true)
	case t.namesSomethingElse(h):
		return maybe(true)
	case t.Role == query.Kind:
		return t.weighKind(r, h)
	case h.inCompound() && t.Role != query.Topic, t.Role == query.Name && (h.attached() && f.isTitle() || t.isPlainWord(h)):
		return maybe(false)
	case !f.isTitle() && (t.Field == locationField || t.Role == query.Name && t.list.location.closeness(f) > unrelated) && h.inLongerName():
		return maybe(true)
	case t.label.closeness(f) > unrelated:
		return decided(true, h.quote())
	case t.belongsElsewhere(r, f):
		return maybe(false)
	case f.isProse() && t.countsInProse(h):
		return decided(true, h.quote()).on(byMention)
	case f.isProse():
		return maybe(true)
	}
	return decided(true, h.quote())
}

// isPlainWord reports whether a name stands in a text as an ordinary word would: the Go of "ready to go" and "Go To Market".
func (t *meaningTest) isPlainWord(h hit) bool {
	const short = 2 // letters
	before, after := h.around()
	written := h.field.text[h.start():h.end()]
	inLowerCase := written == strings.ToLower(written) && written != strings.ToUpper(written) && t.Means != strings.ToLower(t.Means)
	amidGrammar := endsWith(before, "to", "the") || startsWith(after, "to", "the")
	return len(before)+len(after) > 0 && (inLowerCase && h.first == h.last || len(written) <= short && written != strings.ToUpper(written) && amidGrammar)
}

// namesSomethingElse reports whether the hit is a part of another thing's name, such as a venue's, and so says nothing of the row.
func (t *meaningTest) namesSomethingElse(h hit) bool {
	f := h.field
	if t.Role == query.Name || f.isTitle() || f.isProse() {
		return false
	}
	before, after := h.around()
	alone := len(before)+len(after) == 0
	if t.Role == query.Kind && len(before) == 1 && isNumber(before[0].Text) { // "3 reviews"
		return true
	}
	if t.list.namesOther(f) {
		return !alone && !h.coordinated() || t.Role != query.Quality // "Remote" is a quality
	}
	describesRow := slices.ContainsFunc(f.label, func(w string) bool { return slices.Contains([]string{"subtitle", "category", "tag", "text"}, w) })
	return t.Role == query.Topic && !alone && !describesRow
}

// countsInProse reports whether a use in running text is about the row.
func (t *meaningTest) countsInProse(h hit) bool {
	before, after := h.around()
	switch {
	case t.Role == query.Feature:
		return true
	case t.Role == query.Topic:
		const summary = 40 // words; a longer text touches names in passing, and any text does so with common words
		return !h.field.paged && len(h.field.split) <= summary && t.Means != strings.ToLower(t.Means)
	case h.field.paged:
		return t.Role == query.Quality && len(after) == 0
	}
	return len(before)+len(after) == 0 && !h.coordinated() && !strings.Contains(h.field.text[:h.start()], ":") // "Manual."
}

// isBoilerplate reports whether the hit is in a text that nearly every row repeats.
func (t *meaningTest) isBoilerplate(h hit) bool {
	const fewest = 5 // rows; fewer may agree by chance
	seen := t.repeats[h.field.name]
	return seen != nil && seen.text == h.field.text && seen.rows >= fewest && seen.rows*10 >= t.list.rows*9 && !h.whole() &&
		t.Role != query.Kind && t.label.closeness(h.field) == unrelated
}

// hasOwnField reports whether the row has the field in which the words belong.
func (t *meaningTest) hasOwnField(r *record) bool {
	return t.Field != "" && len(fieldsCalled(r, t.label)) > 0
}

// belongsElsewhere reports whether the words are in the wrong field, as with Berlin Ltd of Munich. The words
// of "jobs in Python" are in no row's location, so they are no place, and count anywhere but in a company's name.
func (t *meaningTest) belongsElsewhere(r *record, f *field) bool {
	if t.hasOwnField(r) {
		return t.inOwnField || t.Not || t.Field != locationField || slices.Contains(f.label, "company")
	}
	// Under a name that errand does not know, the field still shows itself by having the words as its whole text.
	other := t.contrasted(r, t.wholeFields)
	if other == nil || other == f {
		return false
	}
	return t.Field != "" && !f.isTitle() || t.Role == query.Quality && t.isOwnValue(other) && !t.list.namesOther(other)
}

// isOwnValue reports whether a field has one value in each row, as a job's type has, and the words are one of its values.
func (t *meaningTest) isOwnValue(f *field) bool {
	numbered := strings.ContainsAny(f.name, "0123456789") || t.list.fieldRows[f.name+"_2"] > 0
	return t.wholeFields[f.name] && !numbered && f.name != "text" && t.list.usually(f.name)
}

// scattered finds a phrase of several words whose words the row has apart: "Austen, Jane", or a "senior engineer" who is "Senior Go Engineer".
func (t *meaningTest) scattered(r *record) (outcome, bool) {
	for _, p := range t.phrases {
		parts := newPhrases(slices.DeleteFunc(slices.Clone(p.words), words.Stop))
		if len(parts) < 2 || p.words[0] == "against" || slices.ContainsFunc(parts, func(p phrase) bool { return len(p.joined) < 2 || isNumber(p.joined) || p.joined[0] >= 0xE0 }) {
			continue
		}
		var fields []*field
		for _, part := range parts {
			if f := t.plainField(r, part); f != nil {
				fields = append(fields, f)
			}
		}
		inOneField := len(slices.Compact(slices.Clone(fields))) == 1
		together := inOneField && (!fields[0].isTitle() || t.Role == query.Name && !t.hasOwnField(r))
		switch {
		case len(fields) == len(parts) && (t.Role == query.Quality || together):
			return decided(true, fields[0].quote()), true
		case len(fields) == len(parts), len(fields) > 0 && t.Role == query.Quality && !t.Not:
			return leaning(true, unclearWords, fields[0].quote()), true
		}
	}
	return outcome{}, false
}

// plainField returns the first field that states a word plainly.
func (t *meaningTest) plainField(r *record, word phrase) *field {
	for i := range r.fields {
		for h := range word.hits(&r.fields[i]) {
			if !h.loose && !h.field.isProse() && !h.denied() && !h.hedged() && !h.attached() && !h.inCompound() {
				return h.field
			}
		}
	}
	return nil
}

// rarelyStated reports whether the list's rows do not make a habit of saying it, so that a row's silence means nothing.
func (t *meaningTest) rarelyStated() bool {
	const rarely = 5
	return t.statingPlainly*rarely <= t.list.rows
}

// contrasted returns a field in which other rows have the words, and this one has something else.
func (t *meaningTest) contrasted(r *record, among map[string]bool) *field {
	for i := range r.fields[1:] {
		if f := &r.fields[i+1]; among[f.name] && !f.isProse() {
			return f
		}
	}
	return nil
}

// listSays returns the ground on which the words hold for every row of the list, if there is one.
func (t *meaningTest) listSays(r *record) Presumption {
	switch {
	case t.list.rows == 0, t.Role == query.Feature:
		return ""
	case t.kind != nil:
		return t.presumedKind(r)
	case t.headed && t.stating == 0 && !t.hasOwnField(r):
		return byHeading
	}
	return ""
}

func (t *meaningTest) groundEvidence(ground Presumption) string {
	if ground == byHeading {
		return "heading: " + strings.ReplaceAll(t.list.source.Heading, "\n", "; ")
	}
	return grounds[ground]
}

// unstated judges a row that does not have the words.
func (t *meaningTest) unstated(r *record) outcome {
	for _, p := range t.phrases {
		if f := p.partOfWord(r); f != nil {
			return leaning(true, unclearWords, f.quote())
		}
	}
	other := t.contrasted(r, t.inFields)
	// A name has no synonyms, unless it is a place, which may lie in another. A participle such as "cancelled" is a state that lists point out.
	noPlace := t.Field != locationField || t.place == nil && other != nil && t.isOwnValue(other) && len(other.label) > 1 // "programming_language"
	isName := t.Role == query.Name && noPlace && (other == nil || t.list.location.closeness(other) == unrelated)
	isState := t.Role == query.Quality && isParticiple(t.phrases[0].joined)
	surname := t.phrases[0].words[len(t.phrases[0].words)-1]
	switch {
	case isName && other != nil && hasWord(words.Texts(other.text), surname, words.Same): // "A. Lee" may be Ann Lee
		return leaning(true, unclearWords, other.quote())
	case isName && other != nil && (t.label.closeness(other) > unrelated || t.wholeFields[other.name] && (other.name == "brand" || other.name == "author")):
		return decided(false, other.quote())
	case t.Not && (isName || isState) && t.stating > 0:
		return decided(false, "the row does not have the words").on(bySilence)
	// Where the list states such things itself, the row's own page is not worth its price.
	case t.Role == query.Name && t.stating > 0:
		return leaning(false, lacksName, "").forGood()
	case other != nil && t.Role != query.Feature:
		return leaning(false, lacksWords, other.quote()).forGood()
	case t.Role == query.Kind && t.stating > 0:
		return leaning(false, lacksWords, "").forGood()
	case t.Not, t.stating > 0 && !t.rarelyStated():
		return leaning(false, lacksWords, "")
	}
	return unknown(lacksWords, "")
}
