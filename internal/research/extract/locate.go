package extract

import (
	"math"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// locate returns a selector for the members of groups.
func (o *outline) locate(groups []*group) string {
	list := map[*node]bool{}
	for _, g := range groups {
		for _, m := range g.members {
			list[m] = true
		}
	}
	var selectors []string
	var matchers cascadia.SelectorGroup
	for _, g := range groups {
		if !slices.ContainsFunc(g.members, func(n *node) bool { return !matchers.Match(n.el) }) {
			continue
		}
		selector := o.simplestSelector(g, list)
		if m, err := cascadia.Parse(selector); err == nil {
			selectors, matchers = append(selectors, selector), append(matchers, m)
		}
	}
	return strings.Join(selectors, ", ")
}

var cssString = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// maxTries bounds the search for a selector.
const maxTries = 16

// simplestSelector returns the plainest selector that picks a group's members and nothing
// outside the list, since that is the likeliest to hold on the next page.
func (o *outline) simplestSelector(g *group, list map[*node]bool) string {
	member := g.members[0]
	own := simpleSelector(member.el, g.kind.class)
	if g.lifted {
		own = tagSelector(member.el) + ":has(" + g.lead + ")"
	}
	if g.kind.label != "" {
		own += `:contains("` + cssString.Replace(strings.TrimRight(g.kind.label, ":： ")) + `")`
	}
	if g.kind.pattern != "" {
		own += ":matches(" + g.kind.pattern + ")"
	}
	tail := " " + own
	if g.kind.depth > 0 {
		tail = " > " + own
		for n := member.parent; n != g.scope; n = n.parent {
			tail = " > " + sharedSelector(g, n) + tail
		}
	}
	classed := g.kind.class != "" && !g.lifted
	var tries, counted []string
	if classed {
		tries = append(tries, own)
	}
	// Climb from the scope until some ancestor's name sets the list apart. Failing that, count siblings below one.
	exact := tail
	for n := g.scope; n.parent != nil; n = n.parent {
		for _, name := range nameSelectors(n) {
			if len(tries) < maxTries && classed {
				tries = append(tries, name+" "+own)
			}
			if len(tries) < maxTries {
				tries = append(tries, name+tail)
			}
			if len(counted) < maxTries && n != g.scope {
				counted = append(counted, name+exact)
			}
		}
		tail = " > " + simpleSelector(n.el, n.class) + tail
		exact = " > " + positionSelector(n.el) + exact
	}
	tries = append(append(tries, tail[len(" > "):]), counted...)
	// Sections may have the class of the records within them, and then only the parent tells the two apart.
	tries = append(tries, exact[len(" > "):], sharedSelector(g, member.parent)+" > "+own)
	best, fewest := "", math.MaxInt
	for _, try := range tries {
		if m, err := cascadia.Parse(try); err == nil && fewest > 0 {
			if extra := o.extras(m, g, list, fewest); extra < fewest {
				best, fewest = try, extra
			}
		}
	}
	return best
}

// extras counts, up to limit, the elements that m picks outside the list. Missing a member counts as the limit.
func (o *outline) extras(m cascadia.Matcher, g *group, list map[*node]bool, limit int) int {
	tag, next, extra := g.members[0].el.Data, 0, 0
	for _, n := range o.nodes {
		switch {
		case next < len(g.members) && n == g.members[next]:
			next++
			if !m.Match(n.el) {
				return limit
			}
		case n.el.Data == tag && o.textLen(n.from, n.to) > 0 && m.Match(n.el) && !list[n] && !isHeader(n.el):
			extra++
			if extra == limit {
				return limit
			}
		}
	}
	return extra
}

func isHeader(el *html.Node) bool {
	return el.Data == "tr" && isHeaderRow(el, el.PrevSibling == nil || el.PrevSibling.PrevSibling == nil)
}

// sharedSelector says what the members' ancestors at the depth of one of them have in common.
func sharedSelector(g *group, one *node) string {
	class := one.class
	for _, n := range g.members {
		for n.depth > one.depth {
			n = n.parent
		}
		if n.el.Data != one.el.Data {
			return "*"
		}
		if n.class != class {
			class = ""
		}
	}
	return simpleSelector(one.el, class)
}

func nameSelectors(n *node) (names []string) {
	if n.el.Data == "body" || n.el.Data == "html" {
		return nil
	}
	// An id with digits is usually made for one page.
	if id := dom.Attr(n.el, "id"); identifier(id) && !hasDigit(id) {
		names = append(names, "#"+id)
	}
	for class := range classes(classList(n.el)) {
		if len(names) < 2 && (class == n.class || !utilityClass(class)) {
			names = append(names, simpleSelector(n.el, class))
		}
	}
	if len(names) == 0 && (n.el.Data == "main" || n.el.Data == "table") {
		names = append(names, n.el.Data)
	}
	return names
}

func tagSelector(el *html.Node) string {
	if identifier(el.Data) {
		return el.Data
	}
	return "*"
}

func simpleSelector(el *html.Node, class string) string {
	if class == "" {
		return tagSelector(el)
	}
	return strings.TrimPrefix(tagSelector(el), "*") + "." + class
}

func positionSelector(el *html.Node) string {
	s := step{tag: tagSelector(el), nth: 1}
	for c := el.PrevSibling; c != nil; c = c.PrevSibling {
		if c.Type == html.ElementNode && c.Data == el.Data {
			s.nth++
		}
	}
	if el.Data == "html" || el.Data == "body" {
		return el.Data
	}
	return s.String()
}
