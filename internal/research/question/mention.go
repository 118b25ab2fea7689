package question

import (
	"math"
	"slices"
	"strings"
	"time"

	"errand/internal/base/value"
)

// A mention is a figure in a text.
type mention struct {
	figure
	tokens     tokens
	start, end int
}

// label returns the field that the words beside the figure name, if any: "16GB RAM", "weight: 2 kg".
func (m mention) label() string {
	ts := m.tokens
	if f, n := ts.fieldAt(ts.skip(m.end, "of|in|+")); n > 0 && f.suits(m.unit) && !ts.at(m.end+n).is(":") {
		return f.name
	}
	if f, _ := ts[:ts.skipBack(m.start)+1].trailingField(); f.suits(m.unit) {
		if before := ts.at(m.start - 3); ts.at(m.start-1).text == ":" || before.kind != digits && ts.at(m.start-2).kind != digits {
			return f.name
		}
	}
	if m.outOf > 0 {
		return ratingField
	}
	return ""
}

// hedged reports whether a figure that has no label seems to be of something else: "fits 15 inch", "5 minutes from".
func (m mention) hedged() bool {
	return m.tokens.at(m.start-1).is("fits|for|holds|supports|carries|within") && m.unit.dimension != "volume" ||
		m.tokens.at(m.start-1).is("to") && m.tokens.at(m.start-3).is("fits|for|holds|supports|carries") ||
		m.tokens.at(m.end).is("from|away|ago|walk|drive|cable|cord|warranty|load|left")
}

func (m mention) precedes(stems []string) bool {
	at := m.tokens.skip(m.end, "of|+")
	return len(stems) > 0 && slices.Equal(m.tokens[at:min(at+len(stems), len(m.tokens))].stems(), stems)
}

// mentions finds the figures in a fact's words.
func mentions(f *fact) (found []mention) {
	if !strings.ContainsFunc(f.text, isDigit) {
		return nil
	}
	ts := f.tokens()
	if clock, ok := strings.CutPrefix(f.text, "PT"); ok { // ISO 8601, as structured data writes durations
		if d, err := time.ParseDuration(strings.ToLower(clock)); err == nil {
			return []mention{{figure{low: d.Minutes(), high: d.Minutes(), unit: unitOf("minute"), evidence: f.quote()}, ts, 0, len(ts)}}
		}
	}
	for i := 0; i < len(ts); i++ {
		low, high, isRange := ts.rangeAt(i, rangeMarks)
		if !isRange || low.value > high.value {
			var ok bool
			if low, ok = ts.amountAt(i); !ok || low.spelt {
				continue
			}
			high = low
		}
		m := mention{figure{low: low.value, high: high.value, unit: high.unit, per: high.per, evidence: f.quoteNear(ts[i].start)}, ts, i, high.end}
		if low.unsure {
			m.high *= 1000
		}
		// "1h 30min" is one figure.
		if rest, ok := ts.amountAt(m.end); ok && !isRange && rest.unit.dimension == m.unit.dimension && rest.unit.factor < m.unit.factor && rest.value*rest.unit.factor < m.unit.factor &&
			(m.unit.dimension == "duration" || m.unit.symbol == "ft" || m.unit.symbol == "lb") {
			m.low += rest.value * rest.unit.factor / m.unit.factor
			m.high, m.end = m.low, rest.end
		}
		if best, ok := ts.numberAt(m.end + ts.match(m.end, "/|out of")); ok && ts.match(m.end, "/|out of") > 0 && (best.value == 5 || best.value == 10) && m.high <= best.value {
			m.outOf, m.end = best.value, best.end
		}
		switch before := ts.at(i - 1); {
		case ts.at(m.end).text == "+" && ts[m.end].glued:
			m.high = math.Inf(1)
		case before.is("from|ab") || before.text == "at" && ts.at(i-2).is("starting|starts"):
			m.high, m.starts = math.Inf(1), m.unit.money()
		case before.text == "to" && ts.at(i-2).text == "up":
			m.low = 0
		case before.is("/|x|×") && ts.at(i-2).kind == digits: // a fraction, or one of several dimensions
			i = m.end - 1
			continue
		}
		found, i = append(found, m), m.end-1
	}
	return found
}

func hasCurrency(text string) bool {
	_, _, match := value.FindPrice(text, value.Convention{})
	return match != value.No
}
