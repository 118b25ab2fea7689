package judge

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"errand/internal/base/measure"
	"errand/internal/base/words"
	"errand/internal/research/query"
)

// A reading is a figure that may be the one that a query means.
type reading struct {
	measure.Figure
	field  *field
	guess  bool // it may be of something else
	byUnit bool // only its unit says that it is the one
}

func (r reading) quote() string { return r.field.quoteAt(r.Start, r.End) }

// A figureFinder finds the figure that a label and a unit stand for. It tries a field of that name, then a
// number that the row's text labels so, and then whichever figure has the unit.
type figureFinder struct {
	list  *List
	label *label
	unit  measure.Unit // none for a plain number
	// starting is set if only the bottom of a range counts.
	starting bool

	// Of the list's rows, how many give a figure in the unit, and how many give several that differ.
	withUnit, withSeveral int
	lowest, highest       float64 // of those figures, in the base unit
}

// The fields whose figures get special care.
const (
	priceField    = "price"
	salaryField   = "salary"
	ratingField   = "rating"
	locationField = "location"
	discountField = "discount"
)

// dimensionsOf gives the units of a label that is itself what is measured.
var dimensionsOf = map[string][]measure.Dimension{
	"length": {measure.Length, measure.Duration}, "duration": {measure.Duration}, "weight": {measure.Mass}, ratingField: {measure.Score},
}

func (l *List) newFigureFinder(name string, unit measure.Unit) *figureFinder {
	starting := name == query.StartingPrice
	if starting || name == "" && (unit.IsMoney() || unit.Symbol == "") {
		name = priceField
	}
	f := &figureFinder{list: l, label: newLabel(name), unit: unit, starting: starting, lowest: math.Inf(1)}
	if unit.Symbol != "" && !unit.IsMoney() {
		l.learners = append(l.learners, f)
	}
	return f
}

func (ff *figureFinder) learn(r *record) {
	readings := ff.inUnit(r)
	if len(readings) > 0 {
		ff.withUnit++
		ff.lowest, ff.highest = min(ff.lowest, readings[0].Unit.Base(readings[0].Number)), max(ff.highest, readings[0].Unit.Base(readings[0].High))
	}
	if !alike(readings) {
		ff.withSeveral++
	}
}

// alike reports whether the readings are one figure, perhaps rounded in another unit.
func alike(readings []reading) bool {
	return !slices.ContainsFunc(readings, func(other reading) bool {
		a, b := readings[0].Unit.Base(readings[0].Number), other.Unit.Base(other.Number)
		if other.Unit == readings[0].Unit {
			return a != b
		}
		return other.Unit.Dimension != readings[0].Unit.Dimension || !roughlyEqual(a, b)
	})
}

func roughlyEqual(a, b float64) bool {
	const rounding = 0.1
	return math.Abs(a-b) <= rounding*max(a, b)
}

func (ff *figureFinder) is(name string) bool {
	return len(ff.label.words) == 1 && ff.label.words[0] == name
}

func (ff *figureFinder) wantsMoney() bool { return ff.is(priceField) || ff.is(salaryField) }

// find returns the readings of the surest kind that the record has.
func (ff *figureFinder) find(r *record) []reading {
	named, closeness := ff.named(r)
	readings := named
	if closeness < standsIn {
		readings = ff.unnamed(r, named)
	}
	// Where the list has a field of that very name, a row's other figures are other things: a former price, a price per kilo.
	if closeness < sameName && (ff.unit.Symbol == "" || ff.unit.IsMoney()) && ff.list.usually(ff.label.name) {
		for i := range readings {
			readings[i].guess = readings[i].guess || readings[i].High > 0 && !readings[i].field.paged && !ff.is(discountField)
		}
	}
	// A lower price beside the price may be the one that is charged.
	second, hasSecond := r.row.Fields[priceField+"_2"].(float64)
	hasTwoPrices := hasSecond && closeness == sameName && ff.is(priceField)
	if hasTwoPrices && second < readings[0].Number && second*2 >= readings[0].Number {
		found, _ := ff.valueOf(r, &r.fields[slices.IndexFunc(r.fields, func(f field) bool { return f.name == priceField+"_2" })])
		readings = append(readings, found)
	}
	for i := range readings {
		if found := &readings[i]; ff.starting && found.Number > 0 {
			found.High = found.Number
		}
	}
	return readings
}

// inRange reports whether an amount is of the size of the list's figures. If it is not, as with acres of land beside
// square feet of floor, it is of something else.
func (ff *figureFinder) inRange(a measure.Amount) bool {
	const reach = 4 // times
	base := a.Unit.Base(a.Number)
	return ff.withUnit == 0 || base*reach >= ff.lowest && base <= ff.highest*reach
}

// unnamed finds a figure that no field is plainly named after.
func (ff *figureFinder) unnamed(r *record, named []reading) []reading {
	labelled := ff.labelled(r)
	switch {
	case len(named) > 0 && (len(named) == 1 || len(labelled) == 0):
		return named
	case len(labelled) > 0 && !labelled[0].guess:
		return labelled
	case ff.is(discountField):
		return ff.discount(r)
	}
	inUnit := ff.inUnit(r)
	if len(inUnit) == 0 || len(labelled) > 0 && inUnit[0].guess {
		return labelled
	}
	// An unlabelled figure is the one meant only if the list's rows have one such figure each.
	const rarely = 5
	oneOfThree := ff.is("width") || ff.is("height") || ff.is("depth")
	listHasOne := ff.withUnit > 0 && rarely*ff.withSeveral <= ff.withUnit && !ff.unit.IsMoney() && !oneOfThree
	unitSuffices := len(ff.label.words) == 0 || ff.wantsMoney() || ff.unit.Symbol == "" || ff.is(ratingField)
	for i := range inUnit {
		stray := ff.unit.Symbol != "" && !ff.unit.IsMoney() && !inUnit[i].field.isTitle() && !ff.list.common(ff.withUnit)
		inUnit[i].guess = inUnit[i].guess || stray || !unitSuffices && !listHasOne
		inUnit[i].byUnit = true
	}
	return inUnit
}

// suits reports whether a figure could be the one meant, going by its unit.
func (ff *figureFinder) suits(f measure.Figure) bool {
	const highestScore = 100
	switch {
	case ff.is(ratingField) && f.Number > highestScore:
		return false // a count of ratings
	case f.Unit.Symbol == "":
		return true
	case ff.unit.IsMoney(), ff.wantsMoney():
		return f.Unit.IsMoney()
	}
	return ff.unit.Symbol == "" || f.Unit.Dimension == ff.unit.Dimension
}

func (ff *figureFinder) named(r *record) ([]reading, closeness) {
	var usable []reading
	fields, closeness := ff.label.closest(r, func(f *field) bool {
		found, ok := ff.valueOf(r, f)
		if ok {
			usable = append(usable, found)
		}
		return ok
	})
	usable = usable[len(usable)-len(fields):] // a closer field displaces all before it
	if len(usable) == 2 && usable[1].field.name == usable[0].field.name+"_2" && roughlyEqual(usable[0].Number, usable[1].Number) {
		usable = usable[:1] // "5,623 views" and "5.6K"
	}
	return surest(usable), closeness
}

// valueOf reads a field that is named after the figure.
func (ff *figureFinder) valueOf(r *record, f *field) (reading, bool) {
	number, typed := f.value.(float64)
	found := reading{field: f, Figure: measure.Figure{Amount: measure.Amount{Number: number}, High: number}}
	if typed && f.name == priceField && ff.wantsMoney() && strings.Trim(f.text, "$€£0123456789., ") == "" && r.row.Fields["currency"] != nil {
		ff.complete(r, &found) // the commonest case by far needs no second reading
		return found, true
	}
	if !typed && len(r.datesIn(f)) > 0 && len(f.text) > len("2000") { // "last_reply" is no count of replies
		return found, false
	}
	if ff.label.closeness(f) == standsIn && !slices.Contains(ff.label.standIns, f.label[len(f.label)-1]) && !ff.wantsMoney() {
		return found, false // "ratings_summary_score" is no count of reviews
	}
	var figures []measure.Figure
	for _, figure := range f.figures(r.list.convention) {
		if ff.suits(figure) && (!typed || figure.Number == number) {
			figures = append(figures, figure)
		}
	}
	switch {
	case len(figures) > 0:
		found.Figure = figures[0]
		lead := words.Texts(f.text[:found.Start])
		inName := len(lead) > 0 && found.Unit.Symbol == "" && !slices.ContainsFunc(lead, func(w string) bool { return hasWord(f.label, w, abbreviates) }) // "PG-13"
		found.guess = !typed && (f.isProse() || inName || len(figures) > 1 && figures[1].Unit.Dimension == found.Unit.Dimension)
	case !typed && ff.wantsMoney() && isFree(f):
		return found, true
	case !typed || !ff.suits(found.Figure) || slices.ContainsFunc(f.amounts, func(g measure.Figure) bool { return g.Number == number }):
		return found, false
	}
	// Under a header that names two things, "200 Replies" is not the views.
	next := wordsAfter(f, found.End, 1)
	if len(next) > 0 && len(f.label) > 1 && hasWord(f.label, next[0], words.Same) && !hasWord(ff.label.words, next[0], abbreviates) {
		return found, false
	}
	isOpen := found.Unit.Symbol == "" && slices.Equal(next, []string{"or"}) // "50 or more"
	found.guess = found.guess || isOpen || ff.namesOtherFigure(f)
	ff.complete(r, &found)
	return found, true
}

// namesOtherFigure reports whether the label only describes the noun of a field's name: "weight_capacity" is no weight, and
// "rating_count" no rating. But "weight_kg" is a weight, and "review_count" counts the reviews.
func (ff *figureFinder) namesOtherFigure(f *field) bool {
	if ff.label.closeness(f) != sharesWord || unitInName(f).Symbol != "" || slices.ContainsFunc(f.label, words.Stop) { // "weight_with_lid"
		return false
	}
	switch noun := f.label[len(f.label)-1]; noun {
	case "count", "quantity":
		return ff.is(ratingField)
	case "value", priceField:
		return false
	default:
		return len(noun) > len("usd") // a shorter word is a code
	}
}

// complete gives a figure the unit that its field's name or its row has, and the open end of "from $20".
func (ff *figureFinder) complete(r *record, found *reading) {
	f := found.field
	currency, _ := r.row.Fields["currency"].(string)
	isPrice := slices.Contains(f.label, priceField) || slices.Contains(f.label, salaryField)
	if currency != "" && !f.paged && isPrice && (found.Unit.Symbol == "" || found.Unit.IsMoney()) {
		found.Unit = measure.Money(currency)
	}
	if found.Unit.Symbol == "" {
		found.Unit = unitInName(f)
	}
	if _, typed := f.value.(float64); typed {
		if top, isRange := r.row.Fields["max_"+strings.TrimPrefix(f.name, "min_")].(float64); isRange {
			found.High = max(found.High, top)
		}
	}
	switch bound, isTop := boundBefore(f.text[:found.Start]); {
	case bound == "", found.High > found.Number:
	case isTop:
		found.Number = 0
	default:
		found.High = math.Inf(1)
	}
}

var boundPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(\b(?:up to|under|less than)|[<≤]=?)|\b(?:from|starting at|over|more than)|[>≥]=?)[\s\pZ]*$`)
})

// boundBefore returns the words at the end of a text that make the next figure one end of a range, or "".
func boundBefore(text string) (bound string, isTop bool) {
	m := boundPattern().FindStringSubmatch(text[max(0, len(text)-len(" starting at ")):])
	if m == nil {
		return "", false
	}
	return m[0], m[1] != ""
}

// unitInName reads the unit of a field such as "weight_kg".
func unitInName(f *field) measure.Unit {
	if len(f.label) == 0 {
		return measure.Unit{}
	}
	last := f.label[len(f.label)-1]
	if unit, ok := measure.Named(strings.Join(f.label[max(0, len(f.label)-2):], " ")); ok && len(f.label) > 1 {
		return unit // "sq_ft"
	}
	unit, _ := measure.Named(last)
	if partOfDate := unit.Dimension == measure.Duration && !strings.HasSuffix(last, "s"); partOfDate || last == "in" {
		return measure.Unit{}
	}
	return unit
}

func isFree(f *field) bool {
	return len(f.text) <= len("Free!") && strings.HasPrefix(strings.ToLower(f.text), "free") && len(f.words()) == 1 && f.words()[0].Text == "free"
}

// labelled returns the figures that have the label beside them: "16GB RAM", or "Employees: 250".
func (ff *figureFinder) labelled(r *record) (readings []reading) {
	if len(ff.label.words) == 0 {
		return nil
	}
	for i := range r.fields {
		f := &r.fields[i]
		figures := f.figures(r.list.convention)
		for n, figure := range figures {
			if !ff.suits(figure) || figure.Unit.Symbol == "" && ff.unit.Symbol != "" && !ff.is(ratingField) {
				continue
			}
			previousEnd := -1
			if n > 0 {
				previousEnd = figures[n-1].End
			}
			if used, ok := ff.labelBeside(f, figure, previousEnd); ok {
				found := reading{Figure: figure, field: f, guess: !standsAlone(f, figure, used, 0)}
				ff.complete(r, &found)
				readings = append(readings, found)
			}
		}
	}
	return surest(readings)
}

// labelBeside reports whether the label follows a figure or leads to it, and how many words it takes.
func (ff *figureFinder) labelBeside(f *field, figure measure.Figure, previousEnd int) (used int, ok bool) {
	noun := ff.label.words[len(ff.label.words)-1]
	names := func(word string) bool { return abbreviates(word, noun) || hasWord(ff.label.standIns, word, words.Same) }
	// One word may come between: "1600 ANSI lumens".
	after := wordsAfter(f, figure.End, len(ff.label.words)+1)
	if at := slices.IndexFunc(after, names); at >= 0 && !slices.ContainsFunc(after[:at], func(w string) bool { return w != "of" && words.Stop(w) || isNumber(w) }) {
		return at + 1, true
	}
	from, _ := f.clause(figure.Start, figure.End)
	before := slices.DeleteFunc(words.Texts(f.text[from:figure.Start]), func(w string) bool { return w == "of" || w == "is" })
	claimed := previousEnd >= from && !strings.Contains(f.text[previousEnd:figure.Start], ":") // the SSD of "512GB SSD 8GB"
	return len(ff.label.words), len(before) > 0 && names(before[len(before)-1]) && !claimed
}

// wordsAfter returns the first words that follow text[:end] in its clause.
func wordsAfter(f *field, end, most int) []string {
	_, to := f.clause(end, end)
	after := words.Texts(f.text[end:to])
	return after[:min(len(after), most)]
}

// standsAlone reports whether a figure is stated of the row itself. In a title it is. Elsewhere its clause may hold
// the words of its label, and so many spare ones, but no grammar: "which has 40,000 employees" is of something else.
func standsAlone(f *field, figure measure.Figure, labelWords, spare int) bool {
	if f.isTitle() {
		return true
	}
	from, to := f.clause(figure.Start, figure.End)
	if colon := strings.LastIndex(f.text[from:figure.Start], ":"); colon >= 0 {
		from += colon
	}
	around := slices.Concat(words.Texts(f.text[from:figure.Start]), words.Texts(f.text[figure.End:to]))
	if len(around) <= labelWords {
		return true
	}
	if !f.isProse() && figure.Unit.Symbol != "" {
		spare = longestLabel
	}
	return len(around) <= labelWords+spare && !slices.ContainsFunc(around, words.Stop)
}

// inUnit returns the figures that measure what the unit does.
func (ff *figureFinder) inUnit(r *record) (readings []reading) {
	dimensions := dimensionsOf[strings.Join(ff.label.words, " ")]
	if ff.unit.Symbol != "" {
		dimensions = []measure.Dimension{ff.unit.Dimension}
	}
	money := ff.wantsMoney() || ff.unit.IsMoney()
	if len(dimensions) == 0 && !money {
		return nil
	}
	for i := range r.fields {
		f := &r.fields[i]
		if money && isFree(f) && !slices.Contains(f.label, "shipping") && !slices.Contains(f.label, "delivery") {
			readings = append(readings, reading{field: f, guess: f.paged})
		}
		for _, figure := range f.figures(r.list.convention) {
			found := reading{Figure: figure, field: f}
			ff.complete(r, &found)
			if slices.Contains(dimensions, measure.Duration) && ff.unit.Symbol != "" && mayBeMinutes(found) {
				found.Unit, _ = measure.Named("minute")
			}
			if !slices.Contains(dimensions, found.Unit.Dimension) && (!money || !found.Unit.IsMoney()) {
				continue
			}
			isAge := slices.Equal(wordsAfter(f, figure.End, 1), []string{"ago"})
			if isAge || f.isTitle() && (found.Unit.Dimension == measure.Score || found.Unit.Symbol == "year") { // "12 Years a Slave"
				continue
			}
			// An amount of money is the price only where it is the field's whole text: "$20 off" is none.
			partial := money && (figure.End-figure.Start < len(f.text) || slices.Contains(f.label, "shipping"))
			found.guess = partial || f.paged || !standsAlone(f, figure, 0, 1)
			readings = append(readings, found)
		}
	}
	return surest(readings)
}

// mayBeMinutes reports whether a figure is written as the "46m" of an episode is.
func mayBeMinutes(found reading) bool {
	const minutesInHour = 60
	return found.Unit.Symbol == "m" && found.Number < minutesInHour && !found.field.isTitle() && found.field.text[found.Start:found.End] == spell(found.Number)+"m"
}

// surest drops the guesses from readings that have something better.
func surest(readings []reading) []reading {
	isGuess := func(r reading) bool { return r.guess }
	if slices.ContainsFunc(readings, func(r reading) bool { return !r.guess }) {
		return slices.DeleteFunc(readings, isGuess)
	}
	return readings
}

// discount works the reduction out from the price and the former price.
func (ff *figureFinder) discount(r *record) []reading {
	now, _ := r.row.Fields[priceField].(float64)
	was, _ := r.row.Fields["original_price"].(float64)
	if was <= 0 || now <= 0 {
		return nil
	}
	off := measure.Amount{Number: was - now, Unit: ff.unit}
	if !ff.unit.IsMoney() {
		off.Unit, _ = measure.Named("%")
		off.Number = math.Round(100 * (was - now) / was)
	}
	shown := &field{name: priceField, text: spell(now) + ", was " + spell(was)}
	return []reading{{Figure: measure.Figure{Amount: off, High: off.Number}, field: shown}}
}
