package sheet

import (
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/value"
)

const (
	headerSample = 60 // rows read to find the header
	maxPreamble  = 30 // rows that may stand above it
)

func (r Row) cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

func (r Row) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool { return cell == "" })
}

// longestTyped is more than any number, price or date needs.
const longestTyped = 100

func isAmount(cell string) bool {
	if len(cell) > longestTyped {
		return false
	}
	_, number := value.ParseNumber(cell, value.Convention{})
	_, price := value.ParsePrice(cell, value.Convention{})
	return number != value.No || price != value.No
}

func isTyped(cell string) bool {
	_, date := value.ParseDate(cell, value.Convention{})
	return date != value.No || isAmount(cell)
}

// IsPlaceholder reports whether cell stands for no value, as "n/a" and "#DIV/0!" do.
func IsPlaceholder(cell string) bool {
	if len(cell) > len("#value!") {
		return false
	}
	switch strings.ToLower(cell) {
	case "-", "--", "–", "—", "?", "n/a", "n.a.", "nan", "null", "tbd", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return true
	}
	return false
}

// isLabels reports whether row could be a header: words, or years.
func isLabels(row Row) bool {
	return !slices.ContainsFunc(row.Cells, func(cell string) bool {
		year, _ := strconv.Atoi(cell)
		return isTyped(cell) && (year < 1900 || year > 2100) || IsPlaceholder(cell)
	})
}

// share returns the share of rows whose cell in the column passes the test.
func share(rows []Row, column int, test func(string) bool) float64 {
	n := 0
	for _, row := range rows {
		if test(row.cell(column)) {
			n++
		}
	}
	return float64(n) / float64(max(len(rows), 1))
}

func isFilled(cell string) bool { return cell != "" }

// findHeader returns the index of the header among a file's first rows. A row is
// passed over only for a better one below it, as a wrong choice loses data.
func findHeader(rows []Row) int {
	at := 0
	for next := 1; next < min(len(rows), maxPreamble); next++ {
		if supersedes(rows[next], rows[at], rows[next-1], rows[next+1:]) {
			at = next
		} else if next-at > 8 && len(rows[at].filled()) > 2 {
			break
		}
	}
	return at
}

// supersedes reports whether row is a better header than the earlier one.
func supersedes(row, earlier, previous Row, below []Row) bool {
	names, earlierNames := len(row.filled()), len(earlier.filled())
	afterGap := row.Line > previous.Line+1 && previous.Line-earlier.Line < 8
	switch {
	case names < earlierNames || names < 2:
		return false
	case earlierNames == 1:
		// A title, unless this is one column with a note beside it, or an unnamed index and one column.
		wide := slices.ContainsFunc(below, func(r Row) bool { return len(r.Cells) > 1 })
		return isLabels(row) && (names > 2 || afterGap || wide || len(below) == 0) || wide && len(earlier.Cells) == 1
	case !isLabels(row):
		return false
	}
	unnamed, headsTyped := 0, false
	for column, name := range row.Cells {
		if name != "" && earlier.cell(column) == "" && share(below, column, isFilled) > 0.3 {
			unnamed++
		}
		headsTyped = headsTyped || name != "" && share(below, column, isTyped) > 0.6 && (afterGap || !isTyped(previous.cell(column)))
	}
	// A detail such as "Exported by:, Ada" or "Date, 2024-03-05".
	isDetail := earlierNames == 2 && (strings.HasSuffix(earlier.Cells[0], ":") && !strings.HasSuffix(row.Cells[0], ":") || !isLabels(earlier))
	if unnamed > 0 {
		return names >= 2*earlierNames || headsTyped || afterGap || isDetail
	}
	return afterGap && isDetail
}

// columnNames widens the header to take in unnamed columns that most rows fill.
func columnNames(header Row, below []Row) []string {
	names := header.Cells
	for len(below) > 2 && share(below, len(names), isFilled) > 0.8 {
		names = append(names, "")
	}
	for i, name := range names {
		names[i] = strings.Join(strings.Fields(name), " ")
		if name == "" {
			names[i] = "column " + strconv.Itoa(i+1)
		}
	}
	return names
}

// isUnitsRow spots "(USD)" or "kg" under the names of number columns.
func isUnitsRow(row Row, below []Row) bool {
	units := 0
	for column, cell := range row.Cells {
		bracketed := len(cell) > 2 && strings.ContainsAny(cell[:1], "([") && strings.ContainsAny(cell[len(cell)-1:], ")]")
		switch {
		case cell == "" || IsPlaceholder(cell):
		case !isTyped(cell) && (bracketed || len(cell) <= 10 && share(below, column, isTyped) > 0.6):
			units++
		default:
			return false
		}
	}
	return units > 0
}
