package pager

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/value"
)

// An address is a URL taken apart, to see how two pages of one list differ.
type address struct {
	key    string // equal for two spellings of one page
	path   string
	shape  string // the address without its position
	slots  []slot // its numbers
	cursor bool
}

const maxSlotName = 32

// A slot is a number in an address, with the word before it.
type slot struct {
	name  string
	value int
	kind  slotKind
}

type slotKind uint8

const (
	plainNumber slotKind = iota
	pageIndex
	itemOffset
)

func kindOf(name string) slotKind {
	switch name = strings.ToLower(name); name {
	case "p", "pg", "pn", "pno", "pi", "seite", "strona", "strana", "sida", "side", "sivu", "sayfa", "oldal", "index", "idx":
		return pageIndex
	case "start", "from", "skip", "first", "begin", "st", "limitstart", "startat", "startrow", "startindex", "start_index", "$skip":
		return itemOffset
	}
	switch {
	case containsAny(name, "size", "per", "limit", "count", "total", "page_id", "pageid"):
		return plainNumber
	case strings.Contains(name, "pag"):
		return pageIndex
	case strings.Contains(name, "offset"):
		return itemOffset
	}
	return plainNumber
}

func isCursorName(name string) bool {
	return containsAny(strings.ToLower(name), "cursor", "after", "pagetoken", "page_token", "nexttoken", "next_token", "continuation", "updated-max", "max_id", "marker")
}

func parseAddress(u *url.URL) address {
	a := address{path: strings.TrimRight(strings.ReplaceAll(u.Path, "//", "/"), "/")}
	a.shape = a.readPath()
	var pairs, kept []string
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if plain, err := url.QueryUnescape(pair); err == nil {
			pair = plain
		}
		name, text, _ := strings.Cut(pair, "=")
		if pair == "" {
			continue
		}
		pairs = append(pairs, name+"="+text)
		n, err := strconv.Atoi(text)
		if err == nil {
			a.slots = append(a.slots, slot{name, n, kindOf(name)})
		}
		a.cursor = a.cursor || isCursorName(name)
		if text != "" && (err != nil || kindOf(name) == plainNumber) {
			kept = append(kept, pair)
		}
	}
	slices.Sort(pairs)
	slices.Sort(kept)
	a.key = strings.TrimPrefix(strings.ToLower(u.Host), "www.") + a.path + "?" + strings.Join(pairs, "&")
	a.shape += "?" + strings.Join(kept, "&")
	return a
}

// readPath fills the slots from the path, and returns the path without its page number or extension.
func (a *address) readPath() string {
	path := a.path
	if dot := strings.LastIndexByte(path, '.'); dot > strings.LastIndexByte(path, '/') {
		path = path[:dot]
	}
	var position value.Span
	for i := 0; i < len(path); i++ {
		if path[i] < '0' || path[i] > '9' {
			continue
		}
		end := i
		for end < len(path) && '0' <= path[end] && path[end] <= '9' {
			end++
		}
		if n, err := strconv.Atoi(path[i:end]); err == nil {
			before := strings.TrimRight(path[:i], "/-_=:,")
			from := max(len(before)-maxSlotName, 0)
			word := from + strings.LastIndexAny(before[from:], "/-_,.") + 1
			s := slot{before[word:], n, kindOf(before[word:])}
			a.slots = append(a.slots, s)
			if s.kind != plainNumber {
				position = value.Span{Start: len(strings.TrimRight(before[:word], "/-_,.")), End: end}
			}
		}
		i = end
	}
	return strings.TrimSuffix(path[:position.Start]+path[position.End:], "/index")
}

// page returns the slot that says where in its list the address is.
func (a address) page() (slot, bool) {
	for _, s := range slices.Backward(a.slots) {
		if s.kind != plainNumber {
			return s, true
		}
	}
	return slot{}, false
}

// relate returns what the address of a link says about it.
func (a address) relate(to address) (s signs) {
	if a.path == to.path {
		s |= samePath
	}
	from, wasPaged := a.page()
	next, paged := to.page()
	if paged || to.cursor {
		s |= pagedURL
	}
	if !paged {
		switch {
		case a.countsOn(to) && len(to.slots) > len(a.slots):
			return s | pagedURL | movesOn // an added 2 may also be part of a name
		case a.countsOn(to):
			return s | stepsOn
		case s == 0 && isSlug(to.path[strings.LastIndexByte(to.path, '/')+1:]) && !strings.HasPrefix(to.shape, strings.TrimSuffix(a.shape, "?")+"-"):
			return otherArticle
		}
		return s
	}
	sameList := a.shape == to.shape
	if wasPaged && from.name != next.name {
		if i := slices.IndexFunc(a.slots, func(s slot) bool { return s.name == next.name }); i >= 0 {
			from = a.slots[i]
		} else {
			wasPaged = false
		}
	}
	if !wasPaged && next.kind == pageIndex {
		from.value = 1
	} else if !wasPaged {
		from.value = 0
	}
	switch step := next.value - from.value; {
	case step <= 0 && wasPaged && sameList:
		return s | stepsBack
	case next.kind == itemOffset && step > 0 && sameList:
		return s | movesOn
	case next.kind == itemOffset || step <= 0:
		return s // some sites count pages from 0
	case step == 1 && sameList:
		return s | stepsOn
	case step > 1 && step%5 != 0 && step%12 != 0: // a round step is an offset under a page's name
		return s | skipsAhead
	}
	return s
}

// countsOn reports whether to is a with its last number one higher, or with a 2 added, as in /news/2.
func (a address) countsOn(to address) bool {
	if len(to.slots) == 0 {
		return false
	}
	last := to.slots[len(to.slots)-1].value
	at := strings.LastIndex(to.shape, strconv.Itoa(last))
	if at < 0 || last > 999 || slices.ContainsFunc(to.slots, isDatePart) {
		return false
	}
	before, after := to.shape[:at], to.shape[at+len(strconv.Itoa(last)):]
	return !strings.HasSuffix(strings.ToLower(before), "id=") &&
		(a.shape == before+strconv.Itoa(last-1)+after || last == 2 && a.shape == strings.TrimRight(before, "/-_,")+after)
}

func isDatePart(s slot) bool { return 1990 <= s.value && s.value <= 2100 }

// isSlug reports whether a path's last part is a headline.
func isSlug(part string) bool {
	return strings.Count(part, "-")+strings.Count(part, "_") >= 3
}

// hasPageParameter is a quick look for a page number, fit to run on every link.
func hasPageParameter(href string) bool {
	i := strings.LastIndex(href, "page")
	return i >= 0 && len(href) > i+4 && strings.ContainsAny(href[i+4:min(i+6, len(href))], "0123456789")
}
