package question

import (
	"slices"
	"strconv"
	"strings"
)

const hesitations = "um|umm|uh|uhh|er|erm|hmm|you know|i mean|i guess|i think|kind of like|sort of like"

var (
	ordinals = strings.Fields("- first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth " +
		"fifteenth sixteenth seventeenth eighteenth nineteenth twentieth")
	decades = strings.Fields("- - twenties thirties forties fifties sixties seventies eighties nineties")
)

// written turns a question as it was spoken into one as it would be typed:
// with no hesitations or honorifics, and with years, days and fractions in digits.
func written(spoken tokens) tokens {
	out := make(tokens, 0, len(spoken))
	for i, quoted := 0, false; i < len(spoken); {
		t := spoken[i]
		if quoted = quoted != t.is(`"|“|”`); quoted && slices.ContainsFunc(spoken[i+1:], func(t token) bool { return t.is(`"|”`) }) {
			out, i = append(out, t), i+1
			continue
		}
		if n := spoken.idleAt(i); n > 0 {
			i += n
			continue
		}
		if t.text == "were" && len(t.raw) > len(t.text) { // "we're"
			t.text = "we"
		}
		if mark := spoken.at(i + 1); t.plural() && mark.is("'|’") && mark.glued && !slices.ContainsFunc(out, func(t token) bool { return t.is("'|‘") }) {
			t.raw, t.end = t.raw+mark.raw, mark.end // "workers' rights" are no workers
			out, i = append(out, t), i+2
			continue
		}
		digit, suffix, end := spoken.spokenNumberAt(i)
		if end == 0 {
			out, i = append(out, t), i+1
			continue
		}
		t.kind, t.raw, t.text, t.end = digits, digit, digit, spoken[end-1].end
		if out, i = append(out, t), end; suffix != "" {
			out = append(out, token{kind: word, raw: suffix, text: suffix, start: t.end, end: t.end, glued: true})
		}
	}
	return out
}

// idleAt returns the length of a hesitation, a stutter or an honorific at i, or 0.
func (ts tokens) idleAt(i int) int {
	t, before, next := ts[i], ts.at(i-1), ts.at(i+1)
	_, compared := lookup(ts, i+1, comparators)
	switch n := ts.match(i, hesitations); {
	case n > 0 && t.raw[1:] == t.text[1:] && (i == 0 || !t.proper() || t.text == "i" && !next.proper()) && !ts.at(i+n).hyphened && !before.is("do|about") && i+n < len(ts):
		return ts.skip(i+n, ",") - i
	case t.is("the|a|an|of|in|for|with|i|me") && before.raw == t.raw,
		t.text == "like" && (compared > 0 || before.is("me|for|spend|than|under|over|um|uh|,|any|some") && !next.proper()),
		t.is("chief|judge|justice|professor|user") && next.kind == word && (before.is("by|chief") || next.proper() && ts.at(i+2).is("opinions|decisions|rulings|cases|wrote|authored")):
		return 1
	}
	return 0
}

// spokenNumberAt reads the numbers that are not said as they count: "nineteen ninety four", "the
// nineties", "March third", "four and a half". It returns the index after one, or 0.
func (ts tokens) spokenNumberAt(i int) (digit, suffix string, end int) {
	if decade := slices.Index(decades, ts[i].text); decade > 0 && ts.at(i-1).is("the|nineteen") {
		return strconv.Itoa(1900 + 10*decade), "s", i + 1
	}
	if day, end := ts.ordinalAt(i); end > 0 {
		_, follows := monthOf(ts.at(i - 1 - ts.match(i-1, "the")))
		if _, precedes := monthOf(ts.at(end + 1)); follows || precedes && ts[end].text == "of" {
			return strconv.Itoa(day), "th", end
		}
	}
	whole, ok := ts.numberAt(i)
	if !ok || ts[i].is("a|an|half") {
		return "", "", 0
	}
	if n := ts.match(whole.end, "and a half"); n > 0 {
		return formatNumber(whole.value + 0.5), "", whole.end + n
	}
	fraction := ""
	for end = whole.end + 1; ts.at(whole.end).text == "point" && slices.Contains(smallNumbers[:10], ts.at(end).text); end++ {
		fraction += strconv.Itoa(slices.Index(smallNumbers, ts[end].text))
	}
	if fraction != "" {
		return formatNumber(whole.value) + "." + fraction, "", end
	}
	if year, end := ts.spokenYearAt(i); end > 0 {
		return strconv.Itoa(year), "", end
	}
	return "", "", 0
}

func (ts tokens) ordinalAt(i int) (day, end int) {
	if ts.at(i).text == "thirtieth" {
		return 30, i + 1
	}
	if ten := slices.Index(tens[:2], ts.at(i).text); ten >= 0 {
		day, i = 20+10*ten, i+1
	}
	if n := slices.Index(ordinals, ts.at(i).text); n > 0 && ts[i].kind == word {
		return day + n, i + 1
	}
	return 0, 0
}

// spokenYearAt reads "eighteen eighty nine", "twenty oh five" and "two thousand and five", where a date may stand.
func (ts tokens) spokenYearAt(i int) (year, end int) {
	if ts.match(i, "two thousand") > 0 {
		rest, ok := ts.speltAt(ts.skip(i+2, "and"), 0)
		if ok && rest.value < 100 {
			return 2000 + int(rest.value), rest.end
		}
		return 0, 0
	}
	century := slices.Index(append(smallNumbers[:20:20], "twenty"), ts[i].text)
	rest, ok := ts.speltAt(ts.skip(i+1, "oh|o"), 0)
	_, linked := lookup(ts, i-1, dateLinks)
	_, compared := lookup(ts, i-2, dateLinks)
	_, month := monthOf(ts.at(i - 1))
	_, day := ts.ordinalAt(i - 1)
	expected := linked > 0 && !ts[i-1].is("for|over|at") || compared == 2 || month || day > 0 || ts.at(i-1).is("and|or|to|,|year") || i == 0
	if century < 15 || !ok || rest.value > 99 || rest.value < 10 && !ts[i+1].is("oh|o") || !expected {
		return 0, 0
	}
	return 100*century + int(rest.value), rest.end
}
