package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// Standing is how likely a part of the page is to hold its main content.
const (
	content     = 1.0
	beside      = 0.4  // sidebars, carousels, "related" boxes
	collapsed   = 0.3  // a closed tab or dialog, but sometimes the list before a script shows it
	boilerplate = 0.12 // menus, filters, footers
	offTopic    = 0.1  // announced by a heading as something other than the page's subject
)

// standing is the lowest standing of n and the elements around it.
func (c *chooser) standing(n *node) float64 {
	if n.parent == nil {
		return content
	}
	if n.standing == 0 {
		n.standing = min(c.standing(n.parent), c.ownStanding(n))
	}
	return n.standing
}

func (c *chooser) ownStanding(n *node) float64 {
	// "has-sidebar" on a wrapper, or an unclosed <header>, says nothing about the whole page inside it.
	all := len(c.pieces)
	holdsMost := c.textLen(n.from, n.to)*2 > c.textLen(0, all) && c.plainLen(n.from, n.to)*2 > c.plainLen(0, all)
	if holdsMost && n.el.DataAtom != atom.Nav {
		return content
	}
	switch n.el.DataAtom {
	case atom.Nav, atom.Footer, atom.Header, atom.Dialog, atom.Menu:
		if placedByTag.on() {
			return boilerplate
		}
	}
	standing := content
	switch {
	case n.main:
		return content
	case placedHidden.on() && dom.Hidden(n.el):
		standing = collapsed
	case placedByTag.on() && n.el.DataAtom == atom.Aside, placedAtSide.on() && c.isSideColumn(n), placedOutsideMain.on() && c.outsideLandmark(n):
		standing = beside
	}
	if placedByHeading.on() {
		standing = min(standing, c.standingByHeading(n))
	}
	if placedByName.on() {
		standing = min(standing, c.standingByNames(n))
	}
	return standing
}

// standingByHeading reads the heading that opens n, or that stands just before it.
func (c *chooser) standingByHeading(n *node) float64 {
	const mostWrappers = 3
	standing := content
	for _, p := range c.pieces[max(0, n.from-1) : n.from+1] {
		h := p.owner
		isSubheading := h.heading && h.link == "" && !p.image && h.el.DataAtom != atom.H1
		if isSubheading && h.depth <= n.depth+mostWrappers && n.to-n.from > 2 {
			standing = min(standing, c.headingStanding(p.text))
		}
	}
	return standing
}

func (c *chooser) standingByNames(n *node) float64 {
	standing := content
	for _, a := range n.el.Attr {
		switch a.Key {
		case "id", "role", "class", "data-testid":
			for name := range strings.FieldsSeq(dom.Clip(a.Val)) {
				standing = min(standing, c.nameStanding(name))
			}
		}
	}
	return standing
}

// isSideColumn reports whether n is named for one side of the page, and stands on that side of the column with the page's heading.
func (c *chooser) isSideColumn(n *node) bool {
	if n.headline || !n.parent.headline {
		return false
	}
	holdsContent := func(nth int) bool {
		kids := n.parent.kids
		return nth >= 0 && nth < len(kids) && kids[nth].headline && kids[nth].to-kids[nth].from > 4
	}
	name := dom.Clip(dom.Attr(n.el, "id")) + " " + n.class
	return holdsContent(n.nth+1) && hasWord(name, "left", "leftcol", "side", "rail", "secondary") ||
		holdsContent(n.nth-1) && hasWord(name, "right", "rightcol", "side", "rail", "secondary")
}

// isAboveHeadline reports whether g is nothing but links, and stands before the page's own heading: a menu, however much its entries say.
func (c *chooser) isAboveHeadline(g *group) bool {
	from, _ := g.extent(0)
	_, to := g.extent(len(g.members) * 3 / 4) // its last few may be other links with the same markup
	if c.headline == nil || to > c.headline.from || c.standing(c.headline) != content {
		return false
	}
	linksOnly := float64(c.plainLen(from, to)) < (1-nearlyAll)*float64(c.textLen(from, to))
	return linksOnly && !g.profile.facts() && !g.profile.hasPictures()
}

// outsideLandmark reports whether the page marks its main content, and n is no part of it.
func (c *chooser) outsideLandmark(n *node) bool {
	return c.landmark != nil && c.landmark.to-c.landmark.from > 4 && n.parent != c.landmark && n.parent.contains(c.landmark) && !n.main
}

// nameStanding reads one class, id or role.
func (c *chooser) nameStanding(name string) float64 {
	standing := content
	if strings.ContainsAny(name, ":[(") {
		return standing
	}
	for word := range splitName(name) {
		switch word {
		case "has", "with", "no", "without", "is", "result", "results":
			return standing
		}
		if !c.request.names(word) {
			standing = min(standing, wordStanding(word))
		}
	}
	return standing
}

func wordStanding(word string) float64 {
	switch word {
	case "nav", "navbar", "navigation", "navi", "menu", "menus", "menubar", "submenu", "megamenu", "mega", "dropdown", "flyout",
		"footer", "foot", "contentinfo", "masthead", "breadcrumb", "breadcrumbs", "pagination", "pager", "toc", "tablist",
		"filter", "filters", "facet", "facets", "refinement", "refinements", "cookie", "cookies", "consent", "onetrust",
		"modal", "dialog", "popup", "drawer", "minicart", "offcanvas", "sitemap":
		return boilerplate
	case "sidebar", "aside", "complementary", "related", "recommended", "recommendations", "recommend", "recs", "similar",
		"popular", "trending", "viewed", "upsell", "crosssell", "carousel", "slider", "slides", "slideshow", "flexslider", "ticker", "swiper", "slick", "owl", "splide",
		"header", "banner", "faq", "faqs", "references", "reflist", "footnotes", "navbox", "comments", "comment", "commentlist", "social", "share":
		return beside
	}
	return content
}

// headingStanding reads a heading for the announcement of something other than the page's own list.
func (c *chooser) headingStanding(text string) float64 {
	if len(text) > maxTyped || mentions(text, c.request.wanted) > 0 {
		return content
	}
	text = strings.ToLower(text)
	switch {
	case strings.HasPrefix(text, "related") || strings.HasPrefix(text, "similar") || containsAny(text,
		"also like", "might like", "may like", "also bought", "also viewed", "recently viewed", "see also", "further reading", "read next", "more like this",
		"ähnliche", "auch interess", "auch gefallen", "kauften auch", "zuletzt angesehen", "à lire aussi", "aimerez aussi", "similaires", "relacionad", "también te",
		"correlati", "gerelateerd", "podobne", "похожие", "関連記事", "関連商品", "相关推荐", "相关文章", "相關文章", "관련 기사"):
		return offTopic
	case text == "references" || text == "categories" || text == "tags" || text == "archives" || containsAny(text,
		"recommended", "most read", "most popular", "trending", "frequently asked", "more from", "recent posts", "top picks", "más vendidos",
		"meistgelesen", "les plus lus", "más leíd", "おすすめ", "ランキング", "推荐", "热门", "熱門"):
		return beside
	}
	return content
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
