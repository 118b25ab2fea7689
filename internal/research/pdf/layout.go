package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Most files draw their text in reading order, columns included, and so that order is where layOut starts from.
// It mends the ways in which files depart from it.

const (
	// cellWords is the most words that the cells of a table's column have on average. Prose has more in a line.
	cellWords = 4
	// cellLines is the most lines of a wrapped cell.
	cellLines = 5
	// paragraphGap is the space between two lines, in heights of a line, that starts a paragraph.
	paragraphGap = 0.9
)

func layOut(lines []line) string {
	var text strings.Builder
	lines = slices.Concat(topDown(runsOf(joinRows(splitProseColumns(lines))))...)
	for i, l := range lines {
		if i > 0 {
			text.WriteByte('\n')
			above := lines[i-1]
			if above.bottom-l.top > paragraphGap*max(above.height(), l.height()) {
				text.WriteByte('\n')
			}
		}
		text.WriteString(l.text)
	}
	return text.String()
}

// runsOf splits lines wherever the file goes back up the page.
func runsOf(lines []line) (runs [][]line) {
	start := 0
	for i := range lines {
		if i+1 == len(lines) || lines[i+1].top > lines[i].top {
			runs, start = append(runs, lines[start:i+1]), i+1
		}
	}
	return runs
}

// joinRows puts a table's cells back on the line of their row, where the file drew a wrapped cell or a whole column at a time.
func joinRows(lines []line) (joined []line) {
	for _, run := range runsOf(lines) {
		// Only the lines drawn last can be the same table's. Those before are another column of the page.
		reach := cellLines
		if isNarrow(run) {
			reach += len(run)
		}
		earlier := joined[max(len(joined)-reach, 0):]
		rowOf := func(l line) int {
			return slices.IndexFunc(earlier, func(e line) bool { return e.sameRow(l.box) && e.right < l.left })
		}
		for len(run) > 0 && rowOf(run[0]) >= 0 {
			row := &earlier[rowOf(run[0])]
			*row, run = line{row.text + "\t" + run[0].text, row.with(run[0].box)}, run[1:]
		}
		joined = append(joined, run...)
	}
	return joined
}

func isNarrow(run []line) bool {
	words := 0
	for _, l := range run {
		words += l.words()
	}
	return words <= cellWords*len(run)
}

// splitProseColumns reads two columns of prose one after the other, where the file drew them across, a line at a time.
func splitProseColumns(lines []line) (split []line) {
	const minLines = 4
	for len(lines) > 0 {
		var left, right []line
		continued := 0 // the lines of prose often start in the middle of a sentence, and a table's cells do not
		for _, l := range lines {
			first, second, _ := strings.Cut(l.text, "\t")
			middle := (l.left + l.right) / 2
			a, b := line{first, box{l.left, middle, l.bottom, l.top}}, line{second, box{middle, l.right, l.bottom, l.top}}
			if strings.Contains(second, "\t") || min(a.words(), b.words()) <= cellWords {
				break
			}
			left, right = append(left, a), append(right, b)
			if start, _ := utf8.DecodeRuneInString(first); unicode.IsLower(start) {
				continued++
			}
		}
		taken := max(len(left), 1)
		if len(left) >= minLines && 2*continued >= len(left) {
			split = append(append(split, left...), right...)
		} else {
			split = append(split, lines[:taken]...)
		}
		lines = lines[taken:]
	}
	return split
}

// topDown moves a run before those that lie directly below it, such as a footer that was drawn first.
func topDown(runs [][]line) (ordered [][]line) {
	var bounds []box
	for _, run := range runs {
		var own box
		for _, l := range run {
			own = own.with(l.box)
		}
		at := len(ordered)
		for at > 0 && bounds[at-1].top < own.bottom && (bounds[at-1].sameColumn(own) || at == 1 && len(ordered[0]) == 1) {
			at--
		}
		ordered, bounds = slices.Insert(ordered, at, run), slices.Insert(bounds, at, own)
	}
	return ordered
}
