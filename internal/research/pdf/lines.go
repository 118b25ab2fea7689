package pdf

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/responses"
)

const (
	// wrapHyphen is how PDFium gives a hyphen at the end of a line. No line break follows it.
	wrapHyphen = '\x02'
	// cellGap is the space, in heights of the line, that parts two cells rather than two words.
	cellGap = 1.4
	// minHeight, in points, is for a line that so far has only flat marks, such as dashes.
	minHeight = 5
)

// A box is in points, from the bottom left corner of the page.
type box struct{ left, right, bottom, top float64 }

func (b box) height() float64 { return b.top - b.bottom }

func (b box) with(c box) box {
	if b == (box{}) {
		return c
	}
	return box{min(b.left, c.left), max(b.right, c.right), min(b.bottom, c.bottom), max(b.top, c.top)}
}

func (b box) sameRow(c box) bool {
	return min(b.top, c.top)-max(b.bottom, c.bottom) > max(b.height(), c.height())/2
}

func (b box) sameColumn(c box) bool { return b.left < c.right && c.left < b.right }

// A line has tabs between its cells.
type line struct {
	text string
	box
}

func (l line) words() int { return len(strings.Fields(l.text)) }

// linesOf gives a page's lines in the order in which the file draws them, and tells whether most of the text is upright.
func linesOf(chars []*responses.GetPageTextStructuredChar) (lines []line, upright bool) {
	var (
		text            strings.Builder
		bounds          box
		spaced, wrapped bool
		turned          int
	)
	endLine := func() {
		if text.Len() > 0 {
			lines = append(lines, line{text.String(), bounds})
		}
		text.Reset()
		bounds, spaced, wrapped = box{}, false, false
	}
	for _, char := range chars {
		r, _ := utf8.DecodeRuneInString(char.Text)
		at := box{char.PointPosition.Left, char.PointPosition.Right, char.PointPosition.Bottom, char.PointPosition.Top}
		switch {
		case r == '\n', wrapped && unicode.IsSpace(r):
			endLine()
		case r == wrapHyphen:
			wrapped = true
		case unicode.IsSpace(r):
			spaced = text.Len() > 0
		case unicode.IsControl(r), r == utf8.RuneError:
		case wrapped: // the rest of the word stays with its start
			text.WriteRune(r)
		default:
			if text.Len() > 0 && at.left-bounds.right > cellGap*max(bounds.height(), at.height(), minHeight) {
				text.WriteByte('\t')
			} else if spaced {
				text.WriteByte(' ')
			}
			text.WriteRune(r)
			bounds, spaced = bounds.with(at), false
			if math.Cos(char.Angle) < 0.5 {
				turned++
			}
		}
	}
	endLine()
	return lines, turned < len(chars)/3
}
