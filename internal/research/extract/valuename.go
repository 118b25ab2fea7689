package extract

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// Names that values give themselves.
const (
	discountField     = "discount"
	savingField       = "saving"
	ageField          = "age"
	availabilityField = "availability"
)

// nameFromValues names a column by what most of its values plainly are, whatever its markup calls it.
func (col *column) nameFromValues() string {
	if col.typ != typeText && col.typ != typeNumber || col.meanLen() > maxLabel {
		return ""
	}
	sample := spread(len(col.cells), sampleRecords/2)
	votes := map[string]int{}
	for _, i := range sample {
		name := nameOfValue(col.cells[i].text)
		votes[name]++
		if 4*votes[name] >= 3*len(sample) || 4*votes[""] > len(sample) {
			return name
		}
	}
	return ""
}

func nameOfValue(text string) string {
	lower := strings.ToLower(strings.Trim(text, "()!. "))
	switch {
	case lower == "" || len(lower) > 2*maxLabel:
		return ""
	case isAge(lower):
		return ageField
	case isClock(lower):
		return "time"
	case isDiscount(text):
		return discountField
	case isRank(text):
		return "rank"
	case containsAny(lower, "in stock", "of stock", "low stock", "sold out", "pre-order", "preorder", "backorder", "auf lager", "ausverkauft", "en stock", "épuisé", "agotado", "esaurito"):
		return availabilityField
	case containsAny(lower, "free shipping", "free delivery", "kostenloser versand", "livraison gratuite", "envío gratis"):
		return "shipping"
	case isTownAndState(text):
		return "location"
	}
	switch strings.ReplaceAll(lower, "-", " ") {
	case "full time", "part time", "contract", "freelance", "internship", "temporary", "permanent", "vollzeit", "teilzeit", "cdi", "cdd":
		return "job_type"
	case "remote", "hybrid", "on site", "onsite":
		return "workplace"
	}
	return ""
}

var soldOut = []string{"out of stock", "sold out", "no longer available", "discontinued", "ausverkauft", "épuisé", "agotado", "esaurito"}

// saysUnavailable reports whether a short text ends by saying that something cannot be bought. "Hide sold out items" and "Sold out (3)" do not.
func saysUnavailable(text string) bool {
	text, _, _ = strings.Cut(strings.ToLower(text), ". ")
	text = strings.TrimRight(text, ".!")
	return len(text) < proseLen && slices.ContainsFunc(soldOut, func(notice string) bool {
		return text == notice || strings.HasSuffix(text, notice) && strings.Count(text, " ") > strings.Count(notice, " ")+1
	})
}

// soldOutNotice finds the words that take the place of a record's button for buying, where no field looks.
func soldOutNotice(el *html.Node) string {
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.TextNode {
			text := strings.TrimSpace(c.Data)
			for _, notice := range soldOut {
				if len(text) == len(notice) && strings.EqualFold(text, notice) {
					return text
				}
			}
		} else if text := soldOutNotice(c); text != "" && !dom.NotText(c) && !dom.Hidden(c) {
			return text
		}
	}
	return ""
}

// isRank reports whether text is a place in a list and no more: "#3" or "3.".
func isRank(text string) bool {
	rank, name, marked := cutRank(text)
	return rank > 0 && marked && name == ""
}

func isDiscount(text string) bool {
	return len(text) < 18 && strings.Count(text, "%") == 1 && hasDigit(text) &&
		(strings.HasPrefix(strings.TrimPrefix(text, "("), "-") || otherAmount(text) == savingField || hasWord(text, "discount", "rabatt"))
}

// isAge reports whether text dates something from today: "3 days ago".
func isAge(lower string) bool {
	return strings.HasSuffix(lower, " ago") || lower == "today" || lower == "yesterday" || hasDigit(lower) &&
		(strings.HasPrefix(lower, "vor ") || strings.HasPrefix(lower, "il y a ") || strings.HasPrefix(lower, "hace ") ||
			strings.HasSuffix(lower, " назад") || strings.HasSuffix(lower, "前") || strings.HasSuffix(lower, "전"))
}

// isClock reports whether text is a time of day, or two. A bare "3:45" may be a length.
func isClock(lower string) bool {
	if !isDigit(lower[0]) {
		return false
	}
	letters := strings.Join(slices.Collect(splitName(lower)), "")
	return slices.Contains([]string{"am", "pm", "amam", "ampm", "pmpm", "uhr"}, strings.Replace(letters, "to", "", 1)) && !strings.Contains(lower, "/")
}

func isTownAndState(text string) bool {
	town, state, _ := strings.Cut(text, ", ")
	state = strings.TrimRight(state, "0123456789 ")
	return len(state) == 2 && strings.Contains(states, state) && hasLetter(state[:1]) && hasLetter(state[1:]) && isProperName(town) && state != "MD" // or a doctor
}

// states are the postal codes of the United States and Canada.
const states = "AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY AB BC MB NB NS ON QC SK"

func isProperName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first) && !hasDigit(text) && strings.Count(text, " ") < 4
}

// likelyName guesses from its values and its neighbours at a column that its markup does not name.
func (s *sheet) likelyName(col *column) string {
	follows := func(typ string) bool {
		return slices.ContainsFunc(s.columns, func(other *column) bool {
			return other.typ == typ && len(col.cells) <= len(other.cells)+len(s.records)/4 && other.order <= col.order && col.order < other.order+2
		})
	}
	switch {
	case col.typ == typeNumber && follows(typeRating) && col.share(func(c cell) bool { return !hasLetter(c.text) && !isFraction(c.text) }) == 1:
		return "reviews"
	case col.typ == typeNumber && slices.ContainsFunc(s.columns, col.countsScoresOf):
		return "reviews"
	case col.typ != typeText || col.meanLen() > maxLabel:
	case col.share(func(c cell) bool { return isFirm(c.text) }) >= 0.2:
		return "company"
	case (s.request.namedIn("job") || s.request.namedIn("event") || s.request.namedIn("company")) && col.share(func(c cell) bool { return isPlace(c.text) }) >= most:
		return "location"
	}
	return ""
}

// countsScoresOf reports whether a column is whole numbers that the records have only where they have a rating, and close to it.
func (col *column) countsScoresOf(ratings *column) bool {
	const mostBetween = 3 // texts, such as those for screen readers
	if ratings.typ != typeRating || float64(col.overlap(ratings)) < nearlyAll*float64(len(col.cells)) {
		return false
	}
	bracketed := col.share(func(c cell) bool { return strings.HasPrefix(c.text, "(") && !isFraction(strings.Trim(c.text, "()")) }) == 1
	return bracketed && math.Abs(col.order-ratings.order) <= mostBetween+1
}

func (col *column) hasFractions() bool {
	return col.share(func(c cell) bool { return isFraction(c.text) }) > half
}

// isFraction reports whether text is a score out of five with a decimal: "4.5".
func isFraction(text string) bool {
	return (len(text) == 3 || len(text) == 4) && text[0] >= '0' && text[0] <= '5' && (text[1] == '.' || text[1] == ',') && isDigit(text[len(text)-1])
}

func isFirm(text string) bool {
	switch strings.ToLower(strings.Trim(text[strings.LastIndex(text, " ")+1:], ".")) {
	case "inc", "llc", "ltd", "limited", "plc", "llp", "corp", "corporation", "gmbh", "ag", "s.a", "sas", "s.r.o", "b.v", "pty", "oy":
		return true
	}
	return false
}

// isPlace reports whether text is spelt like "Porto, Portugal".
func isPlace(text string) bool {
	parts := strings.Split(text, ", ")
	return len(parts) > 1 && len(parts) < 4 && !slices.ContainsFunc(parts, func(part string) bool { return !isProperName(part) })
}
