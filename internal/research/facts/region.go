package facts

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A region says whom a part of a page is about. Where they nest, the greater holds.
type region uint8

const (
	content region = iota // the subject
	side                  // a side box, which may be either
	frame                 // the site: its header, menus and footer
	card                  // an entry in a list of other pages
	foreign               // other things and people: related items, comments, customers
)

// Words in an element's class or id that give its region.
var (
	sideNames    = setOf("sidebar aside rail")
	frameNames   = setOf("nav navbar navigation menu footer topbar breadcrumb breadcrumbs cookie cookies newsletter minicart")
	foreignNames = setOf("related similar recommended recommendations upsell upsells crosssell carousel sponsored nearby comments testimonial testimonials customers clients logos")
)

// foreignHeadings open a section about other things.
var foreignHeadings = []string{"related", "similar", "recommended", "you may also", "you might also", "customers also", "customers who", "people also",
	"people who", "more like", "more from", "other ", "see also", "recently viewed", "compare with", "nearby", "frequently bought", "our customers", "our clients", "our partners", "trusted by", "used by", "case studies"}

const (
	leastCards      = 3  // fewer like elements are no list
	maxQuotePieces  = 6  // a larger <blockquote> only indents
	smallCardPieces = 6  // two such are a list, as the two columns of a layout are not
	maxCardPieces   = 60 // a larger element is a part of the page's layout
)

// A family is sibling elements that look alike.
type family struct {
	parent    int
	tag       atom.Atom
	class, id string
}

func (e element) family() family {
	class, _, _ := strings.Cut(strings.TrimSpace(dom.Attr(e.Node, "class")), " ")
	if class == "odd" || class == "even" || hasDigit(class) {
		class = ""
	}
	id := dom.Attr(e.Node, "id")
	if hasDigit(id) {
		id = "" // it numbers the entries
	}
	return family{e.parent, e.DataAtom, class, id}
}

// markRegions gives each piece its region. What holds the title is content, whatever it is called.
func (p *Page) markRegions() {
	cards := map[family]int{}
	for _, e := range p.elements {
		if e.teaser && !e.holds(p.anchor) {
			cards[e.family()]++
		}
	}
	byNames := map[string]namedRegion{}
	for i, e := range p.elements {
		switch {
		case e.from == e.to || p.pieces[e.from].region == foreign && p.pieces[e.to-1].region == foreign:
		case e.holds(p.anchor):
		case e.teaser && (cards[e.family()] >= leastCards || cards[e.family()] == 2 && e.to-e.from <= smallCardPieces):
			p.mark(e.from, e.to, max(card, p.regionOf(e, byNames)))
		case e.isHeading() && p.opensForeignSection(e):
			p.mark(e.from, p.sectionEnd(i), foreign)
		default:
			p.mark(e.from, e.to, p.regionOf(e, byNames))
		}
	}
}

func (p *Page) mark(from, to int, r region) {
	for i := from; r != content && i < to; i++ {
		p.pieces[i].region = max(p.pieces[i].region, r)
	}
}

// A namedRegion is what an element's classes say of its region.
type namedRegion struct {
	region   region
	isHeader bool // which is the site's if it comes before the title
}

func regionNamed(names string) (found namedRegion) {
	for name := range split(names) {
		switch name = strings.ToLower(name); {
		case foreignNames[name]:
			found.region = foreign
		case frameNames[name]:
			found.region = max(found.region, frame)
		case sideNames[name]:
			found.region = max(found.region, side)
		case name == "header" || name == "masthead":
			found.isHeader = true
		}
	}
	return found
}

// regionOf remembers in byNames what it has worked out, since a page uses each class many times.
func (p *Page) regionOf(e element, byNames map[string]namedRegion) region {
	named, known := byNames[e.names]
	if !known {
		named = regionNamed(e.names)
		byNames[e.names] = named
	}
	r := content
	switch e.DataAtom {
	case atom.Nav, atom.Footer, atom.Dialog:
		r = frame
	case atom.Header:
		named.isHeader = true
	case atom.Aside:
		r = side
	case atom.Pre:
		if e.FirstChild.Type == html.ElementNode { // a listing of code; plain text may be a record
			r = foreign
		}
	case atom.Blockquote:
		if e.to-e.from <= maxQuotePieces {
			r = foreign
		}
	default:
		if role := dom.Attr(e.Node, "role"); role == "navigation" || role == "contentinfo" || role == "banner" {
			r = frame
		}
	}
	if named.isHeader && e.to <= p.anchor {
		r = max(r, frame)
	}
	return max(r, named.region)
}

// isTeaser reports whether some pieces open with a picture or a name that links to another page, and go on to say more.
func (l *layout) isTeaser(from, to int, links []link) bool {
	const badges = 2 // pieces that may come before the link
	if to-from < 2 || to-from > maxCardPieces {
		return false
	}
	for _, a := range links {
		if a.from > from+badges {
			break
		}
		named := a.to > a.from && l.elements[l.pieces[a.from].owner].isHeading() || l.elements[a.owner].isHeading()
		if leadsToPage(a.href) && (a.from == from || named) && (a.picture || named || a.to > a.from && strings.Count(l.pieces[a.from].text, " ") > 1) {
			return true
		}
	}
	return false
}

func leadsToPage(href string) bool {
	scheme, _, _ := strings.Cut(href, ":")
	return href[0] != '#' && !slices.Contains([]string{"javascript", "mailto", "tel"}, scheme) && !slices.Contains([]string{".jpg", ".jpeg", ".png", ".webp"}, path.Ext(href))
}

func (p *Page) opensForeignSection(heading element) bool {
	text := strings.ToLower(p.pieces[heading.from].text)
	opens := func(start string) bool { return strings.HasPrefix(text, start) }
	return slices.ContainsFunc(foreignHeadings, opens) && !strings.HasSuffix(text, ":") && !strings.Contains(text, "info") && !strings.Contains(text, "detail")
}

// sectionEnd returns the piece after the section that a heading opens.
func (p *Page) sectionEnd(heading int) int {
	h := p.elements[heading]
	box := h
	for box.parent >= 0 && box.to == h.to {
		box = p.elements[box.parent]
	}
	end := box.to
	if h.from < p.anchor {
		end = min(end, p.anchor)
	}
	for _, e := range p.elements[heading+1:] {
		if e.from >= end || e.isHeading() && e.rank() <= h.rank() && e.parent == h.parent {
			return min(end, e.from)
		}
	}
	return end
}

func (p *Page) isOwn(piece int) bool {
	return p.pieces[piece].region <= side && !p.pieces[piece].hidden
}

// isMenuEntry reports whether a line is only a link or a button, which leads elsewhere and states nothing.
func (p *Page) isMenuEntry(l line) bool {
	unlinked := slices.ContainsFunc(p.pieces[l.from:l.to], func(c piece) bool { return !c.linked })
	states := func(e element) bool {
		return e.isCell() || e.DataAtom == atom.Dd || e.DataAtom == atom.P || e.DataAtom == atom.H1
	}
	isButton := func(e element) bool { return e.DataAtom == atom.Button }
	return !unlinked && p.within(l.from, 2, states) < 0 || p.within(l.from, 2, isButton) >= 0
}

// standing is how far a value at a piece can be trusted to be the subject's, from 0 to 1.
func (s *search) standing(at int) float64 {
	if len(s.pieces) == 0 {
		return 1
	}
	c := s.pieces[min(at, len(s.pieces)-1)]
	weight := [...]float64{content: 1, side: 0.85, frame: 0, card: 0, foreign: 0}[c.region]
	if s.OwnsSite && c.region == frame && (s.isContact() || s.kind == yearType || s.kind == urlType || s.kind == codeType) {
		weight = 0.95 // the site is the subject, and gives such details on every page
	}
	if c.hidden {
		weight *= 0.8 // a closed tab holds facts too
	}
	return weight
}

// nearness is 1 at the title and falls towards 0, faster above it than below.
func (p *Page) nearness(at int) float64 {
	const halfway = 40 // pieces
	distance := at - p.anchor
	if distance < 0 {
		distance *= -3
	}
	return halfway / float64(halfway+distance)
}
