package english

import (
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/measure"
	"errand/internal/base/words"
)

var (
	numberWords = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tensWords   = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	scaleWords  = map[string]float64{"dozen": 12, "hundred": 100, "thousand": 1e3, "grand": 1e3, "million": 1e6, "billion": 1e9}
)

// inDigits rewrites a text as it would be typed: numbers in digits, and no hesitations.
func inDigits(text string) string {
	var typed strings.Builder
	c, done := cursor{tokens: tokenize(text)}, 0
	for !c.done() {
		first, replacement := c.peek(0), ""
		afterNumber := c.peek(-1).kind == figure || smallNumber(c.peek(-1).text) >= 0 || scaleWords[c.peek(-1).text] > 0
		if number, ok := c.takeSpokenNumber(); ok {
			replacement = strconv.FormatFloat(number, 'f', -1, 64)
		} else if whole, isWhole := first.integer(); isWhole && (cursor{c.tokens, c.at + 1}).match("and a half") > 0 {
			c.at, replacement = c.at+4, strconv.Itoa(whole)+".5"
		} else if amount, ok := c.takeSpokenAmount(); ok {
			replacement = amount.String()
		} else if count, noun, _ := strings.Cut(first.text, "-"); smallNumber(count) >= 0 && wordToken(noun).is(countedNouns) {
			c.at, replacement = c.at+1, strconv.Itoa(smallNumber(count))+"-"+noun
		} else if afterNumber && c.take("bucks|quid|francs|zloty") {
			replacement = map[string]string{"bucks": "dollars", "quid": "GBP", "francs": "CHF", "zloty": "PLN"}[first.text]
		} else if !c.take("um|uh|umm|er|erm|um ,|uh ,") {
			c.at++
			continue
		}
		typed.WriteString(text[done:first.start] + replacement)
		done = c.peek(-1).end
	}
	return typed.String() + text[done:]
}

// smallNumber returns the value of a word below a hundred, such as "twenty-five", or -1.
func smallNumber(text string) int {
	tens, units, compound := strings.Cut(text, "-")
	n := slices.Index(tensWords, tens)
	switch {
	case n < 0:
		return slices.Index(numberWords, text)
	case !compound:
		return 20 + 10*n
	case slices.Index(numberWords[:10], units) > 0:
		return 20 + 10*n + slices.Index(numberWords, units)
	}
	return -1
}

// takeSpokenAmount reads the "a mile", "half an hour" or "an hour and a half" of a comparison.
func (c *cursor) takeSpokenAmount() (measure.Amount, bool) {
	n, amount := *c, measure.Amount{Number: 1}
	if n.take("half") {
		amount.Number = 0.5
	}
	isBound := c.peek(-1).is("than|least|most|under|over|below|above|between|to|about|around") || c.peek(-1).is("and") && !c.peek(-2).figure.Unit.IsMoney() && c.peek(-2).kind == figure
	if !n.take("a|an") || len(n.peek(0).text) <= len("in") {
		return amount, false
	}
	unit, isUnit := measure.Named(n.peek(0).text)
	if n.at++; n.take("and a half") {
		amount.Number += 0.5
	}
	if amount.Unit = unit; !isUnit || !isBound && amount.Number == 1 && n.match("or|of") == 0 || c.peek(-1).kind == figure {
		return amount, false
	}
	*c = n
	return amount, true
}

func (c *cursor) takeSpokenNumber() (float64, bool) {
	first, next := c.peek(0), c.peek(1)
	// "The blue one" counts nothing, and "Three Mobile" is a name.
	pronoun := first.text == "one" && !c.peek(-1).is("than|least|most|under|over|to|and|exactly") && scaleWords[next.text] == 0 && !next.is("point|and|"+countedNouns)
	counts := c.peek(-1).is("with|only|just") && !c.peek(-2).is("the") && next.kind == word && !words.Stop(next.text) // "with only one reply"
	if first.kind != word || pronoun && !counts || first.proper() && (c.at > 0 || next.proper()) {
		return 0, false
	}
	n := *c
	var total, group float64
	switch {
	case n.match("half a") > 0 && scaleWords[n.peek(2).text] > 0:
		n.at, group = n.at+2, 0.5
	case first.is("a") && scaleWords[next.text] > 0:
		n.at, group = n.at+1, 1
	case smallNumber(first.text) < 0:
		return 0, false
	}
	for {
		text := n.peek(0).text
		small, scale, rest := float64(smallNumber(text)), scaleWords[text], int(group)%100
		switch {
		case small >= 0 && (rest == 0 || rest >= 20 && rest%10 == 0 && small < 10):
			group += small
		case small >= 10 && total == 0 && group >= 15 && group <= 20: // "nineteen ninety four"
			group = group*100 + small
		case scale == 100:
			group *= scale
		case scale > 0:
			total, group = total+group*scale, 0
		case n.match("and a half") > 0 && scaleWords[n.peek(-1).text] > 0 && total > 0: // "a million and a half"
			n.at, total = n.at+2, total+scaleWords[n.peek(-1).text]/2
		case n.match("and a half") > 0:
			n.at, group = n.at+2, group+0.5
		case text == "point" && smallNumber(n.peek(1).text) >= 0:
			digits := strconv.Itoa(int(group)) + "."
			for ; smallNumber(n.peek(1).text) >= 0; n.at++ {
				digits += strconv.Itoa(smallNumber(n.peek(1).text))
			}
			group, _ = strconv.ParseFloat(digits, 64)
		case text == "and" && n.peek(-1).is("hundred") && smallNumber(n.peek(1).text) >= 0 && !n.peek(2).is("hundred"):
		case text == "and" && n.peek(-1).is("thousand") && smallNumber(n.peek(1).text) >= 0 && scaleWords[n.peek(2).text]+scaleWords[n.peek(3).text] == 0:
		default:
			*c = n
			return total + group, true
		}
		n.at++
	}
}
