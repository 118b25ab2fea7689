package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Standing is how likely a part of the page is to hold its main content.
const (
	content   = 1.0
	beside    = 0.4  // sidebars, carousels, "related" boxes
	concealed = 0.3  // a closed tab or dialog, but sometimes the list before a script shows it
	furniture = 0.12 // menus, filters, footers
	tangent   = 0.1  // announced by a heading as something other than the page's subject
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
	if c.textLen(n.from, n.to)*2 > c.textLen(0, all) && c.plainLen(n.from, n.to)*2 > c.plainLen(0, all) && n.el.DataAtom != atom.Nav {
		return content
	}
	switch n.el.DataAtom {
	case atom.Nav, atom.Footer, atom.Header, atom.Dialog, atom.Menu:
		return furniture
	}
	standing := content
	if n.main {
		return standing
	}
	if n.el.DataAtom == atom.Aside {
		standing = beside
	}
	if hidden(n.el) {
		standing = concealed
	}
	// The heading that opens it, or that stands just before it.
	for _, p := range c.pieces[max(0, n.from-1) : n.from+1] {
		if h := p.owner; h.heading && h.link == "" && !p.image && h.el.DataAtom != atom.H1 && h.depth <= n.depth+3 && n.to-n.from > 2 {
			standing = min(standing, c.headingStanding(p.text))
		}
	}
	for _, a := range n.el.Attr {
		switch a.Key {
		case "id", "role", "class", "data-testid":
			for name := range strings.FieldsSeq(a.Val) {
				standing = min(standing, c.nameStanding(name))
			}
		}
	}
	return standing
}

// nameStanding reads one class, id or role.
func (c *chooser) nameStanding(name string) float64 {
	standing := content
	if strings.ContainsAny(name, ":[(") {
		return standing
	}
	for word := range words(name) {
		switch word {
		case "has", "with", "no", "without", "is", "result", "results":
			return standing
		}
		if !c.wish.names(word) {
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
		return furniture
	case "sidebar", "aside", "complementary", "related", "recommended", "recommendations", "recommend", "recs", "similar",
		"popular", "trending", "viewed", "upsell", "crosssell", "carousel", "slider", "swiper", "slick", "owl", "splide",
		"header", "banner", "faq", "faqs", "references", "reflist", "footnotes", "navbox", "comments", "social", "share":
		return beside
	}
	return content
}

func hidden(el *html.Node) bool {
	for _, a := range el.Attr {
		switch a.Key {
		case "hidden":
			return true
		case "style":
			if strings.Contains(a.Val, "display:none") || strings.Contains(a.Val, "display: none") {
				return true
			}
		}
	}
	return false
}

// headingStanding reads a heading for the announcement of something other than the page's own list.
func (c *chooser) headingStanding(text string) float64 {
	if len(text) > maxTyped || mentions(text, c.wish.wanted) > 0 {
		return content
	}
	text = strings.ToLower(text)
	switch {
	case strings.HasPrefix(text, "related") || strings.HasPrefix(text, "similar") || containsAny(text,
		"also like", "might like", "may like", "also bought", "also viewed", "recently viewed", "see also", "further reading", "read next", "more like this",
		"ähnliche", "auch interess", "zuletzt angesehen", "à lire aussi", "aimerez aussi", "similaires", "relacionad", "también te",
		"correlati", "gerelateerd", "podobne", "похожие", "関連記事", "関連商品", "相关推荐", "相关文章", "相關文章", "관련 기사"):
		return tangent
	case text == "references" || text == "categories" || text == "tags" || text == "archives" || containsAny(text,
		"recommended", "most read", "most popular", "trending", "frequently asked", "more from", "recent posts",
		"meistgelesen", "les plus lus", "más leíd", "おすすめ", "ランキング", "推荐", "热门", "熱門"):
		return beside
	}
	return content
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
