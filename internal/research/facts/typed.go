package facts

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"errand/internal/base/value"
	"errand/internal/research/query"
)

// A Value is a column's value on one page.
type Value struct {
	Value    any    // a string, a float64 or a bool
	Text     string // the page's wording of it
	Quote    string // that wording with its label or its sentence
	Currency string
}

const (
	maxCode  = 40
	maxName  = 120
	maxText  = 600
	maxQuote = 300
)

// lazily compiles a pattern when it is first used, so that an idle server does not hold it.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	yearPattern = lazily(`\b(1\d|20)\d\d\b`)
	// boundPattern follows a number that is only one end of a range: "51-200", "500+".
	boundPattern = lazily(`^(\+|\s*(-|–|—|to)\s*\d[\d.,]*)`)
	// partialDate is a date without its day or its year, or one that is counted from today.
	partialDate = lazily(`(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,? \d{4}\b|(^|, )\d{4}$|\b\d+\+? (minute|hour|day|week|month)s? ago\b|^(today|yesterday)\b`)
	hostPattern = lazily(`(?i)^(https?://)?([a-z0-9-]+\.)+[a-z]{2,}(:\d+)?(/\S*)?$|^https?://\S+$`)
	// placeholder is what pages write where they have no value.
	placeholder = lazily(`(?i)^(n/?a|none|null|unknown|tb[ad]|not (available|specified|listed|disclosed|provided|applicable))\.?$`)
	// trailingLink is a link that pages put after a value.
	trailingLink = lazily(`(?i)[ ,|(]*\b(see|view|show|read|learn) (more|all|map|full)\b.*$|\((more\)|(see|view|map)\b.*$)`)
)

// Parse reads a text that is known to be a column's value, such as a field of a row or a quote.
func Parse(c query.Column, text string) (Value, bool) {
	return read(newWanted(c, Subject{}).kind, text, value.Convention{})
}

// Quoted reads a column's value from some whole words of a line, which becomes its quote.
func Quoted(c query.Column, line, text string) (Value, bool) {
	v, ok := Parse(c, text)
	_, _, isWhole := cutWords(line, text)
	v.Quote = around(line, v.Text)
	return v, ok && isWhole
}

// read finds a value of a type in a text. What is of the type but has no single reading stays as it is written.
func read(kind valueType, text string, c value.Convention) (Value, bool) {
	if len(text) <= maxText && strings.ContainsAny(text, " (") {
		text = trailingLink().ReplaceAllString(text, "")
	}
	text = trimValue(text)
	if !hasContent(text) || len(text) > maxText || len(text) <= len("not applicable.") && placeholder().MatchString(text) {
		return Value{}, false
	}
	as := func(v any, span value.Span) Value { return Value{Value: v, Text: text[span.Start:span.End]} }
	whole := Value{Value: text, Text: text}
	switch kind {
	case numberType, countType:
		return readNumber(text, kind, c)
	case priceType:
		return readPrice(text, c)
	case ratingType:
		if rating, span, ok := value.FindRating(text); ok {
			return as(rating.Value, span), rating.Value > 0
		}
		v := readUntyped(text, c)
		if score, isNumber := v.Value.(float64); isNumber {
			return v, 0 < score && score <= 100 // else it is a lack of ratings, or their number
		}
		return v, !hasDigit(text) && !startsLower(text) && len(text) <= len("Excellent") || shapes["content rating"]().FindString(text) == text
	case timeType:
		return readUntyped(text, c), hasDigit(text) && len(text) <= maxLabelBytes
	case yearType:
		year := yearPattern().FindString(text)
		n, err := strconv.ParseFloat(year, 64)
		return Value{Value: n, Text: year}, err == nil
	case dateType:
		date, span, match := value.FindDate(text, c)
		if match == value.Yes {
			return as(date.String(), span), true
		}
		written := text[span.Start:span.End]
		if match == value.No {
			written = trimValue(partialDate().FindString(text))
		}
		return Value{Value: written, Text: written}, written != ""
	case emailType:
		text = withAtSign(text)
		email, span, ok := value.FindEmail(text)
		return as(email, span), ok && !strings.Contains(email, "@example.")
	case phoneType:
		if phone, span, ok := value.FindPhone(text); ok {
			return as(phone, span), true
		}
		digits := countDigits(text)
		return whole, !hasLetter(text) && 7 <= digits && digits <= 15
	case urlType:
		if !strings.Contains(text, "://") {
			whole.Value = "https://" + text
		}
		return whole, hostPattern().MatchString(text)
	case boolType:
		b, ok := value.ParseBool(text)
		return Value{Value: b, Text: text}, ok
	case codeType:
		code := readCode(text)
		return Value{Value: code, Text: code}, code != ""
	case partyType, placeType:
		if kind == placeType && streetLine().MatchString(text) && !strings.Contains(text, ",") && isDigit(text[0]) {
			return Value{}, false
		}
		if kind == partyType {
			text = nameIn(text, c)
			whole = Value{Value: text, Text: text}
		}
		_, isDate := value.ParseDate(text, c)
		isSentence := startsLower(text) && strings.Count(text, " ") > 2
		return whole, hasLetter(text) && !isSentence && len(text) <= maxName && isDate == value.No && !strings.Contains(text, "://") && !strings.Contains(text, ": ")
	case addressType:
		return whole, hasLetter(text) && len(text) <= 2*maxName && !strings.Contains(text, "@") && (hasDigit(text) || strings.Contains(text, ","))
	case textType, nameType:
		return whole, true
	}
	return readUntyped(text, c), true
}

// nameIn returns the name in a byline such as "By Ann Lee, March 5, 2020 | 3 comments".
func nameIn(text string, c value.Convention) string {
	text, _, _ = strings.Cut(withoutBy(text), " | ")
	if _, date, match := value.FindDate(text, c); match != value.No {
		text = strings.TrimSuffix(strings.TrimSpace(text[:date.Start]), " on")
		if !strings.Contains(text, " ") {
			return "" // the date's label
		}
	}
	return trimValue(text)
}

func withoutBy(text string) string { return strings.TrimPrefix(strings.TrimPrefix(text, "By "), "by ") }

// readUntyped types a text that is nothing but a number, a price or a date.
func readUntyped(text string, c value.Convention) Value {
	if n, match := value.ParseNumber(text, c); match == value.Yes {
		return Value{Value: n, Text: text}
	}
	if price, match := value.ParsePrice(text, c); match == value.Yes {
		return Value{Value: price.Amount, Text: text, Currency: price.Currency}
	}
	if date, match := value.ParseDate(text, c); match == value.Yes {
		return Value{Value: date.String(), Text: text}
	}
	return Value{Value: text, Text: text}
}

// readNumber keeps a range or a bound as it is written, because neither end is the value.
func readNumber(text string, kind valueType, c value.Convention) (Value, bool) {
	n, span, match := value.FindNumber(text, c)
	if match == value.Ambiguous && kind == countType {
		// Nobody counts in thousandths, so the mark groups digits.
		c.Decimal = value.Point
		if strings.Contains(text[span.Start:span.End], ".") {
			c.Decimal = value.Comma
		}
		n, span, match = value.FindNumber(text, c)
	}
	if match == value.No || len(text) > maxName {
		return Value{}, false
	}
	before := strings.ToLower(text[:span.Start])
	if kind == countType && (strings.Count(before, " ") > 2 || strings.ContainsAny(before, "$€£")) {
		return Value{}, false
	}
	isBound := boundPattern().MatchString(text[span.End:]) || boundWords.in(before) || strings.ContainsAny(before, "<>")
	if isBound || match == value.Ambiguous {
		return Value{Value: text, Text: text}, true
	}
	return Value{Value: n, Text: text}, kind != countType || n == math.Trunc(n)
}

var boundWords = setOf("over under than least most up")

func readPrice(text string, c value.Convention) (Value, bool) {
	price, span, match := value.FindPrice(text, c)
	if match == value.No {
		span = value.Span{End: len(text)}
		price.Amount, match = value.ParseNumber(strings.TrimRight(text, ",.:-–"), c) // "24,-" has no cents
	}
	return Value{Value: price.Amount, Text: text[span.Start:span.End], Currency: price.Currency}, match == value.Yes && price.Amount > 0
}

func countDigits(text string) (count int) {
	for i := range len(text) {
		if isDigit(text[i]) {
			count++
		}
	}
	return count
}
