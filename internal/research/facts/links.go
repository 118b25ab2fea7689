package facts

import (
	"net/url"
	"slices"
	"strings"
)

// isElsewhere reports whether a link leads to another site.
func (p *Page) isElsewhere(href string) bool {
	u, err := url.Parse(href)
	if err != nil || u.Host == "" {
		return false
	}
	theirs, ours := "."+strings.TrimPrefix(strings.ToLower(u.Host), "www."), "."+strings.TrimPrefix(strings.ToLower(p.URL.Host), "www.")
	return !strings.HasSuffix(theirs, ours) && !strings.HasSuffix(ours, theirs)
}

// fromLinks offers the links to other sites that say that they are the subject's, or that show their address.
func (s *search) fromLinks() {
	name := strings.Join(wordsOf(s.Title), "")
	for _, a := range s.links {
		u, err := url.Parse(a.href)
		if a.to == a.from+1 && isWebAddress(s.pieces[a.from].text) { // whatever counter the link goes through
			s.offer(candidate{text: s.pieces[a.from].text, at: a.from, score: 0.7, place: Place{Path: "."}})
		}
		if err != nil || !s.isElsewhere(a.href) || a.to == a.from {
			continue
		}
		text, host := s.textOf(a.from, a.to), strings.TrimPrefix(u.Hostname(), "www.")
		site, _, _ := strings.Cut(strings.ReplaceAll(host, "-", ""), ".")
		score := 0.0
		switch {
		case isLabel(text) && s.fit(text) > leastScore:
			score = 0.8
		case strings.Contains(strings.ToLower(text), host):
			score = 0.65
		case len(site) > 3 && strings.HasPrefix(name, site):
			score = 0.6
		}
		s.offer(candidate{text: a.href, quote: text + " (" + a.href + ")", at: a.from, score: score, place: Place{Data: "link"}})
	}
	for _, l := range s.lines {
		if isWebAddress(l.text) {
			s.offer(candidate{text: l.text, at: l.from, score: 0.62, place: Place{Path: "."}})
		}
	}
}

func isWebAddress(text string) bool {
	return (strings.HasPrefix(text, "www.") || strings.HasPrefix(text, "http")) && !strings.HasSuffix(text, "...") && !strings.HasSuffix(text, "…")
}

// fromNamedLinks offers a link whose text or host is the column's name: "careers url", "linkedin url".
func (s *search) fromNamedLinks() {
	for _, a := range s.links {
		u, err := s.base.Parse(a.href)
		if err != nil || !leadsToPage(a.href) || strings.Contains(u.RawQuery, "http") { // a button for sharing carries this page's address
			continue
		}
		text := s.textOf(a.from, min(a.to, a.from+2))
		fit := max(s.fit(text+" url"), s.fit(siteOf(u)+" url"), s.fit(siteOf(u)))
		s.offer(candidate{text: u.String(), at: min(a.from, s.elements[a.owner].to-1), score: 0.7 * fit, place: Place{Data: "link"}})
	}
}

// namesLinkedSite reports whether a column with no type has the name of a site that the page links to, as "linkedin" may.
func (p *Page) namesLinkedSite(w *wanted) bool {
	return w.kind == "" && slices.ContainsFunc(p.links, func(a link) bool {
		if !w.mentions(a.href) || !p.isElsewhere(a.href) {
			return false
		}
		u, _ := url.Parse(a.href)
		return slices.Equal(w.phrases[0].words, []string{siteOf(u)})
	})
}

func siteOf(u *url.URL) string {
	site, _, _ := strings.Cut(strings.TrimPrefix(u.Hostname(), "www."), ".")
	return site
}

// linkTarget returns the address, the mailbox or the number that a link leads to.
func linkTarget(href string) string {
	scheme, rest, _ := strings.Cut(href, ":")
	if !strings.EqualFold(scheme, "mailto") && !strings.EqualFold(scheme, "tel") {
		return href
	}
	rest, _, _ = strings.Cut(rest, "?")
	if plain, err := url.PathUnescape(rest); err == nil {
		return plain
	}
	return rest
}
