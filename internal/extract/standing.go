package extract

import (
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
	case atom.Main:
		return content
	}
	standing := content
	if n.el.DataAtom == atom.Aside {
		standing = beside
	}
	if hidden(n.el) {
		standing = concealed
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

// sideHeading reports whether a heading announces something other than the page's own list.
func sideHeading(text string) bool {
	text = strings.ToLower(text)
	for _, phrase := range []string{
		"related", "you may also", "you might", "also like", "also bought", "also viewed", "recently viewed", "recommended", "similar",
		"most read", "most popular", "trending", "see also", "further reading", "references", "frequently asked", "more from",
		"ähnliche", "auch interess", "zuletzt angesehen", "meistgelesen", "à lire aussi", "aimerez aussi", "les plus lus",
		"relacionad", "también te", "correlati", "gerelateerd", "podobne", "похожие", "関連", "おすすめ", "相关", "相關", "推荐", "관련",
	} {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
