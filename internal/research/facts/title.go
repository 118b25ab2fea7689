package facts

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

const (
	maxTitle  = 300
	leastName = 0.2 // above what a minor heading scores for being one
)

var titleNames = setOf("title name headline")

// findTitle finds where the subject's name stands: the text that is most like both a heading and the page's <title>.
func (p *Page) findTitle(things []thing) {
	heads := []string{p.head, p.meta["og:title"]}
	for _, t := range things {
		if t.isSubjectKind() && len(heads) < 4 {
			heads = append(heads, t.name)
		}
	}
	heads = slices.DeleteFunc(heads, func(head string) bool { return head == "" || len(head) > 2*maxTitle })
	for i, head := range heads {
		heads[i] = strings.ToLower(head)
	}
	allHeads := strings.Join(heads, " ")
	said := wordsOf(allHeads)
	consider := func(text string, at int, heading int) {
		if len(text) > maxTitle || len(text) < 2 || heading < 0 && !mayHold(allHeads, text) {
			return
		}
		score, lower := 0.0, strings.ToLower(text)
		for _, head := range heads {
			score = max(score, titleShare(lower, head))
		}
		if heading >= 0 {
			if rank := p.elements[heading].rank(); rank <= 2 {
				score = max(score, 0.35*shared(wordsOf(text), said))
			}
			score += 0.5 / float64(p.elements[heading].rank())
		}
		if score < leastName || !hasContent(text) {
			return
		}
		if p.within(at, 2, func(e element) bool { return titleNames.in(e.names) }) >= 0 {
			score += 0.1
		}
		if p.pieces[at].linked || p.pieces[at].hidden {
			score *= 0.7
		}
		if p.isSiteName(text) {
			score *= 0.3
		}
		p.names = append(p.names, candidate{text: text, quote: text, at: at, score: score, place: Place{Path: "."}})
	}
	for _, l := range p.lines {
		heading := p.within(l.from, 4, element.isHeading)
		consider(l.text, l.from, heading)
		for i := l.from; l.to-l.from > 1 && i < l.to; i++ {
			if i == l.from || heading < 0 || len(p.pieces[i].text) > len(l.text)/2 {
				consider(p.pieces[i].text, i, heading)
			}
		}
	}
	scores := [...]float64{0.45, 0.34} // the second part counts once a recipe has shown the first to be the site's
	for i, part := range p.titleParts(cmp.Or(p.meta["og:title"], p.head)) {
		if i < len(scores) {
			p.names = append(p.names, candidate{text: part, quote: part, score: scores[i], at: -1, place: Place{Data: "<title>"}})
		}
	}
	slices.SortStableFunc(p.names, byScore)
	if len(p.names) > 0 {
		p.Title = p.names[0].text
	}
	if i := slices.IndexFunc(p.names, func(c candidate) bool { return c.at >= 0 }); i >= 0 {
		p.anchor = p.names[i].at
	} else if i := slices.IndexFunc(p.elements, func(e element) bool { return e.DataAtom == atom.Main }); i >= 0 {
		p.anchor = p.elements[i].from
	} else {
		p.anchor = len(p.pieces) / 2
	}
}

// mayHold is a quick test, by its first letters, of whether a lower-case title could hold a text.
func mayHold(title, text string) bool {
	var start [6]byte
	n := 0
	for ; n < min(len(text), len(start)) && text[n] < utf8.RuneSelf; n++ {
		start[n] = byte(unicode.ToLower(rune(text[n])))
	}
	return len(text) <= len(title) && strings.Contains(title, string(start[:n]))
}

// titleShare scores a text by how much of a page's title it is. The subject usually comes first there.
func titleShare(text, head string) float64 {
	at := strings.Index(head, text)
	end := at + len(text)
	if at < 0 || at > 0 && isWordByte(head[at-1]) || end < len(head) && isWordByte(head[end]) {
		return 0
	}
	score := 0.15 + 0.45*float64(len(text))/float64(len(head))
	if at == 0 {
		score += 0.2
	}
	return score
}

var titleSeparators = strings.NewReplacer(" - ", "|", " – ", "|", " — ", "|", " · ", "|", " » ", "|", " :: ", "|", " : ", "|", "｜", "|")

// titleParts returns the parts of a page's title, without the site's name.
func (p *Page) titleParts(title string) (found []string) {
	for part := range strings.SplitSeq(titleSeparators.Replace(title), "|") {
		part = strings.TrimSpace(part)
		if part != "" && len(part) <= maxTitle && !p.isSiteName(part) {
			found = append(found, part)
		}
	}
	return found
}

// isSiteName reports whether a text names the site on a page that is about something else.
func (p *Page) isSiteName(text string) bool {
	return !p.IsHome() && p.namesSite(text)
}

func (p *Page) namesSite(text string) bool {
	host := strings.TrimPrefix(p.URL.Hostname(), "www.")
	first, _, _ := strings.Cut(host, ".")
	joined := strings.Join(wordsOf(text), "")
	return joined != "" && (value.Fold(text) == value.Fold(p.meta["og:site_name"]) || joined == strings.Join(wordsOf(first), "") || joined == strings.Join(wordsOf(host), ""))
}

// IsHome reports whether the page is the front of its site.
func (p *Page) IsHome() bool {
	return p.URL.Host != "" && strings.Trim(p.URL.Path, "/") == "" && p.URL.RawQuery == ""
}
