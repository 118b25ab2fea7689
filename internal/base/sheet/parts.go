package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// A text that is too long for one of Excel's cells goes on in cells to the right of the table, so it
// stays with its row when the sheet is sorted. Each part ends by naming the next, which starts with that name.
const (
	continuedIn = " [continued in "
	partLabel   = "[part %d] "
	// partUnits leaves room for both marks.
	partUnits = maxCellUnits - 64
)

// splitLong returns a row whose cells all fit a workbook.
func splitLong(cells []any) []any {
	width := len(cells)
	for i := 0; i < len(cells); i++ {
		text, kind, _ := spell(cells[i]) // the caller meets the error
		if kind != textCell || len(text) <= maxCellUnits || unitsEnd(text, maxCellUnits) == len(text) {
			continue
		}
		if len(cells) == width {
			cells = slices.Clone(cells)
		}
		label, end := fmt.Sprintf(partLabel, len(cells)-width+1), unitsEnd(text, partUnits)
		cells[i] = text[:end] + continuedIn + strings.TrimSpace(label[1:])
		cells = append(cells, label+text[end:])
	}
	return cells
}

// unitsEnd is the length in bytes of the start of text that takes at most n units of UTF-16.
func unitsEnd(text string, n int) int {
	for i, r := range text {
		n -= utf16.RuneLen(r)
		if n < 0 {
			return i
		}
	}
	return len(text)
}

// joinParts undoes splitLong.
func joinParts(cells []string) []string {
	if !slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > partUnits/2 }) {
		return cells
	}
	parts := map[string]int{} // columns, by "part 1]"
	for i, cell := range cells {
		if label, _, ok := strings.Cut(cell, "] "); ok && strings.HasPrefix(label, "[part ") {
			parts[label[1:]+"]"] = i
		}
	}
	for i, rest := range cells {
		var whole strings.Builder
		for len(rest) > partUnits/2 {
			mark := strings.LastIndex(rest, continuedIn)
			if mark < 0 {
				break
			}
			label := rest[mark+len(continuedIn):]
			next, found := parts[label]
			if !found || next <= i {
				break
			}
			delete(parts, label)
			whole.WriteString(rest[:mark])
			rest, cells[next] = cells[next][len(label)+len("[ "):], ""
		}
		cells[i] = whole.String() + rest
	}
	return cells
}
