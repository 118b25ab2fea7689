package extract

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// The parts of a line that a field may take.
const (
	takeDate    = "date" // of "9 May 2026, 6 pm: Board Meeting"
	takeTime    = "time"
	takeRest    = "rest"
	takeRank    = "rank" // of "3. Kestrel Optics"
	takeName    = "name"
	takeNumber  = "number" // of "Case No. 24-0012: Alder v. Finch"
	takeSubject = "subject"
)

var takes = []string{takeDate, takeTime, takeRest, takeRank, takeName, takeNumber, takeSubject}

// cut returns the segment, and the part of that, which a field asks for.
func (f Field) cut(text string) string {
	if f.Segment > 0 {
		parts := segments(text)
		if f.Segment > len(parts) {
			return ""
		}
		text = parts[f.Segment-1]
	}
	return takePart(text, f.Take)
}

func takePart(text, part string) string {
	switch part {
	case takeRank, takeName:
		rank, name, _ := cutRank(text)
		switch {
		case part == takeName && name != "":
			return name
		case part == takeRank && rank > 0:
			return strconv.Itoa(rank)
		case part == takeRank:
			return ""
		}
	case takeNumber:
		number, _ := cutNumber(text)
		return number
	case takeSubject:
		_, subject := cutNumber(text)
		return subject
	case takeDate:
		return splitLine(text).date
	case takeTime:
		return splitLine(text).time
	case takeRest:
		if rest := splitLine(text).rest; rest != "" {
			return rest
		}
	}
	return text
}

// A line is a text that opens or closes with a date, a time or both.
type line struct {
	date, time, rest string
	leads            bool // the date comes first, and punctuation sets it apart
}

const linePunctuation = " ,;:|·•@-–—"

func splitLine(text string) line {
	if len(text) > 4*maxTyped {
		return line{rest: text}
	}
	var l line
	day, hours := value.FindDay(text), value.FindHours(text)
	// A date or a time in the midst of words is part of them: "Minutes of the 5 May meeting".
	for range 2 {
		for _, part := range []struct {
			span *value.Span
			into *string
		}{{&day, &l.date}, {&hours, &l.time}} {
			if *part.into != "" || part.span.End == 0 {
				continue
			}
			before, after := text[:part.span.Start], text[part.span.End:]
			if isJoin(before) || isJoin(after) {
				*part.into = text[part.span.Start:part.span.End]
				l.leads = l.leads || part.into == &l.date && isJoin(before) && strings.IndexAny(strings.TrimLeft(after, " "), "|:·•-–—") == 0
				text = before + strings.Repeat(" ", len(*part.into)) + after
			}
		}
	}
	l.rest = trimJoinWords(dom.Tidy(text))
	return l
}

// isJoin reports whether text has nothing but punctuation and words such as "at".
func isJoin(text string) bool { return trimJoinWords(text) == "" || !hasContent(text) }

func trimJoinWords(text string) string {
	for {
		trimmed := strings.Trim(text, linePunctuation)
		for _, word := range []string{"at", "on", "from", "um", "am", "à", "( )", "[ ]"} {
			trimmed = strings.TrimSuffix(strings.TrimPrefix(" "+trimmed+" ", " "+word+" "), " "+word+" ")
			trimmed = strings.TrimSpace(trimmed)
		}
		if trimmed == text {
			return text
		}
		text = trimmed
	}
}

// part returns a column of one part of col's texts.
func (s *sheet) part(col *column, take string) *column {
	part := *col
	part.take, part.cells = take, nil
	for _, c := range col.cells {
		c.text = takePart(c.text, take)
		if c.text != "" {
			part.cells = append(part.cells, c)
		}
	}
	if len(part.cells) > 0 {
		part.typ = s.typeOf(&part)
	}
	return &part
}

// splitDates parts the columns whose lines hold a date or a time and other words too.
func (s *sheet) splitDates(columns []*column) {
	for _, col := range columns {
		if !s.mixesDates(col) {
			continue
		}
		timed := col.share(func(c cell) bool { return splitLine(c.text).time != "" }) > half
		leads := col.share(func(c cell) bool { return splitLine(c.text).leads }) > half
		date, hours := s.part(col, takeDate), s.part(col, takeTime)
		hours.typ = typeText
		s.columns = append(s.columns, date, hours)
		// "Minutes, 5 May 2024" is the whole name of what it links to or heads.
		if named := col.cells[0].link != nil || col.cells[0].heading; col != s.title || !col.namedByDay() && (!named || leads || timed && len(date.cells) > 0) {
			*col = *s.part(col, takeRest)
		}
	}
	s.dropEmpty()
}

// mixesDates reports whether most of a column's lines have a date or a time beside words that are no caption.
func (s *sheet) mixesDates(col *column) bool {
	plain := col.attr == "" && col.take == "" && len(col.cells) > 1 && (col.typ == typeText || col.typ == typeDate)
	if !splitLines.on() || !plain || col.meanLen() > 2*proseLen || !hasDigit(col.cells[0].text+col.cells[len(col.cells)-1].text) {
		return false
	}
	if col.typ == typeText && col.share(isDaysWithHours) >= usualShare || col == s.title && col.namedByDay() {
		return true
	}
	// The rest of "Posted 5 May 2024" is only a caption, and middle dots part a line better.
	rests := map[string]bool{}
	mixed := col.share(func(c cell) bool {
		l := splitLine(c.text)
		rests[l.rest] = true
		return (l.date != "" || l.time != "") && len(l.rest) > len("GMT+10") && (wordy(l.rest) || numberSuffix().MatchString(l.rest)) && (col == s.title || !strings.ContainsAny(l.rest, "·•|"))
	})
	return mixed >= usualShare && (col == s.title || len(rests) > 1 && !isAge(strings.ToLower(col.cells[0].text)))
}

// isDaysWithHours reports whether a line is just a run of days and its opening hours, which together are no one date.
func isDaysWithHours(c cell) bool {
	l := splitLine(c.text)
	return l.time != "" && l.rest == "" && l.date != "" && len(segments(l.date)) > 1
}

// splitRank parts titles that are numbered in order into a rank and a name.
func (s *sheet) splitRank() {
	_, _, marked := cutRank(s.title.cells[0].text) // "1 Mill Lane" and "2 Mill Lane" are no ranking
	if s.title.attr == "" && (marked || s.title.part == 0) && isNumbered(s.title.cells) {
		s.columns = append(s.columns, s.part(s.title, takeRank))
		*s.title = *s.part(s.title, takeName)
	}
}

const (
	numberLabel = `((?:\pL+ )?(?i:nos?|nr|number)\.? ?|#)`
	fileNumber  = `(\d{4} [A-Z]{2,5} \d+|\pL{0,4}-?\d[\w./–-]{2,}\w)`
)

var (
	numberPrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + numberLabel + `?` + fileNumber + `(?:[:,.] | [-–—] | )`)
	})
	numberSuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[,;] | [-–—] | \()` + numberLabel + `?` + fileNumber + `\)?$`)
	})
)

// cutNumber parts a title into its file number and its subject, without any date at their side. The number
// must be called one, or stand beside two parties, since a model's number is part of its name.
func cutNumber(text string) (number, subject string) {
	if !hasDigit(text) || !namesTwoParties(text) && !containsAny(strings.ToLower(text), "no", "nr", "number", "#") {
		return "", text
	}
	line := splitLine(text).rest
	for _, pattern := range []*regexp.Regexp{numberPrefix(), numberSuffix()} {
		m := pattern.FindStringSubmatch(line)
		if m != nil && len(m[0]) < len(line) && (m[1] != "" && pattern == numberPrefix() || namesTwoParties(line)) {
			return m[2], strings.Replace(line, m[0], "", 1)
		}
	}
	return "", text
}

// splitNumber parts titles that nearly all open with a file number.
func (s *sheet) splitNumber() {
	numbered := func(c cell) bool {
		number, _ := cutNumber(c.text)
		return number != ""
	}
	if s.title.attr == "" && (s.title.take == "" || s.title.take == takeRest) && s.title.share(numbered) > most {
		number := s.part(s.title, takeNumber)
		number.typ = typeText
		s.columns = append(s.columns, number)
		*s.title = *s.part(s.title, takeSubject)
	}
}

// isNumbered reports whether nearly all of the cells open with the number after, or before, the last one's.
func isNumbered(cells []cell) bool {
	inOrder, last := 1, -1
	for _, c := range cells {
		rank, name, _ := cutRank(c.text)
		if name != "" && (rank == last+1 || rank == last-1) {
			inOrder++
		}
		last = rank
	}
	return len(cells) >= leastRanked && float64(inOrder) >= usualShare*float64(len(cells))
}

// joinNumberedHeading makes one column of the numbered headings that open the records. Authors
// format each by hand, so the number, the name and a link fall differently in every one.
func (s *sheet) joinNumberedHeading() {
	whole := &column{typ: typeText}
	for i, r := range s.records {
		el := r.root.FirstChild
		if r.root == r.start || el == nil || el.DataAtom != r.start.DataAtom || !dom.Heading(el) || s.slots[el] == nil {
			return
		}
		whole.cells = append(whole.cells, cell{record: i, el: el, text: dom.Text(el), heading: true})
		if !slices.Contains(whole.slots, s.slots[el]) {
			whole.slots = append(whole.slots, s.slots[el])
		}
	}
	if !isNumbered(whole.cells) {
		return
	}
	s.columns = slices.DeleteFunc(s.columns, func(col *column) bool {
		return col.attr == "" && len(col.slots) > 0 && slices.ContainsFunc(whole.slots, col.slots[0].isUnder)
	})
	s.columns = slices.Insert(s.columns, 0, whole)
	s.title = whole
}

// isDay reports whether text is a date, perhaps with a time and a short remark.
func isDay(text string) bool {
	if len(text) > maxTyped || !hasDigit(text) {
		return false
	}
	l := splitLine(text)
	return l.date != "" && len(l.rest) <= len("(cancelled)")
}

func (col *column) namedByDay() bool {
	return col.share(func(c cell) bool { l := splitLine(c.text); return l.date != "" && l.rest == "" }) > most
}
