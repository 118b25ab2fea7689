// Package pager finds the address of a list's next page. It never leaves the
// site, and never returns the page that it was given.
//
// In HTML no one sign is enough: carousels say "next" and calendars count days.
// So one pass gathers the signs on each link, the signs for one address add up,
// and the best address wins if it has enough.
package pager

import (
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/publicsuffix"
)

// signs is a set of reasons for and against a link.
type signs uint16

const (
	relNext      signs = 1 << iota // rel="next"
	saysNext                       // "Next", "Older posts", "Load more"
	hintsNext                      // an arrow, or a word such as "More" that also ends teasers
	mentionsMore                   // a longer label with such a word in it
	styledNext                     // a class, id or image named next
	nextNumber                     // the number after the current one
	inPager                        // inside an element named as pagination
	inOtherNav                     // inside a carousel, a calendar or links between articles
	stepsOn                        // the address is this one with its page number advanced
	movesOn                        // or with its offset advanced, perhaps by one page
	stepsBack                      // or with either moved back
	skipsAhead                     // or advanced by several pages
	pagedURL                       // the address holds a page number or cursor
	samePath                       // it differs only in its query
	otherArticle                   // it names something else in words
)

// enough is the score that a link needs.
const enough = 8

func (s signs) score() (total int) {
	for _, w := range [...]struct {
		sign   signs
		weight int
	}{
		{relNext, 8}, {saysNext, 8}, {nextNumber, 6}, {styledNext, 4}, {hintsNext, 3}, {mentionsMore, 2},
		{stepsOn, 6}, {movesOn, 3}, {inPager, 3}, {pagedURL, 2}, {samePath, 1},
		{inOtherNav, -7}, {otherArticle, -5}, {skipsAhead, -4}, {stepsBack, -7},
	} {
		if s&w.sign != 0 {
			total += w.weight
		}
	}
	return total
}

// Find returns the absolute address of the page after doc. Links resolve against
// base; page is where doc was served. With no such address, scripted reports
// whether a control fetches more by script, so that the list may be incomplete.
func Find(doc *html.Node, base, page *url.URL) (next string, scripted bool) {
	found := scan(doc)
	here := parseAddress(page)
	links := append(found.links, numberedLinks(found.numbers, base, here)...)

	type candidate struct {
		url   *url.URL
		signs signs
	}
	var candidates []*candidate
	byAddress := map[string]*candidate{}
	for _, l := range links {
		u := onSite(l.href, base, page)
		if u == nil {
			isControl := l.signs&(saysNext|nextNumber) != 0 || l.signs&(styledNext|hintsNext) != 0 && surroundings(l.node) == inPager
			scripted = scripted || isControl && isScript(l.href) && surroundings(l.node)&inOtherNav == 0 && !isDisabled(l.node)
			continue
		}
		there := parseAddress(u)
		if there.key == here.key || isDisabled(l.node) {
			continue
		}
		c := byAddress[there.key]
		if c == nil {
			c = &candidate{u, here.relate(there)}
			candidates, byAddress[there.key] = append(candidates, c), c
		}
		c.signs |= l.signs | surroundings(l.node)
	}
	best := enough - 1
	for _, c := range candidates {
		if score := c.signs.score(); score > best {
			next, best = c.url.String(), score
		}
	}
	return next, scripted && next == ""
}

func isScript(href string) bool {
	return href == "" || href[0] == '#' || strings.HasPrefix(href, "javascript:")
}

// onSite resolves a link, and returns nil if it is no page of the same site.
func onSite(href string, base, page *url.URL) *url.URL {
	if isScript(href) {
		return nil
	}
	u, err := base.Parse(href)
	if err != nil || u.User != nil {
		return nil
	}
	u.Fragment, u.RawFragment = "", ""
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	web := u.Scheme == "http" || u.Scheme == "https"
	// A saved file does not know its site.
	if page.Scheme == "file" && web || web && SameSite(u, page) {
		return u
	}
	return nil
}

// SameSite reports whether two addresses share a host or a registered domain.
func SameSite(a, b *url.URL) bool {
	if strings.EqualFold(a.Host, b.Host) {
		return true
	}
	if _, err := netip.ParseAddr(a.Hostname()); err == nil {
		return false
	}
	siteA, errA := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(a.Hostname()))
	siteB, errB := publicsuffix.EffectiveTLDPlusOne(strings.ToLower(b.Hostname()))
	return errA == nil && errB == nil && siteA == siteB
}
