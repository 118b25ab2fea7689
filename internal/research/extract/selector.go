package extract

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// scope is the record itself in a field's selector.
const scope = ":scope"

// A step selects among an element's children. Learnt selectors are chains of
// steps down from the record, which are followed without searching it.
type step struct {
	tag   string
	class string
	bare  bool // only elements with no class
	nth   int  // among the children that match; 0 for any, and from the end if negative
}

func (s step) matches(el *html.Node) bool {
	if el.Type != html.ElementNode || el.Data != s.tag {
		return false
	}
	if s.bare {
		return !dom.HasAttr(el, "class")
	}
	return s.class == "" || hasClass(classList(el), s.class)
}

func (s step) String() string {
	simple := s.tag
	if s.class != "" {
		simple += "." + s.class
	} else if s.bare {
		simple += ":not([class])"
	}
	switch {
	case s.nth == 0:
		return simple
	case s.nth < 0:
		return ":nth-last-child(" + strconv.Itoa(-s.nth) + " of " + simple + ")"
	case simple == s.tag:
		return s.tag + ":nth-of-type(" + strconv.Itoa(s.nth) + ")"
	}
	return ":nth-child(" + strconv.Itoa(s.nth) + " of " + simple + ")"
}

func parseSteps(selector string) ([]step, bool) {
	parts := strings.Split(selector, " > ")
	steps := make([]step, len(parts)-1)
	for i, part := range parts[1:] {
		s := parseStep(part)
		// Whatever does not read back as it was written is other CSS.
		steps[i] = s
		if !identifier(s.tag) || s.class != "" && !identifier(s.class) || s.String() != part {
			return nil, false
		}
	}
	return steps, parts[0] == scope
}

func parseStep(text string) (s step) {
	number := ""
	if count, simple, ok := strings.Cut(text, " of "); ok {
		_, number, _ = strings.Cut(count, "(")
		text = strings.TrimSuffix(simple, ")")
		if strings.HasPrefix(count, ":nth-last") {
			number = "-" + number
		}
	} else if simple, count, ok := strings.Cut(text, ":nth-of-type("); ok {
		text, number = simple, strings.TrimSuffix(count, ")")
	}
	if number != "" {
		s.nth, _ = strconv.Atoi(number)
	}
	text, s.bare = strings.CutSuffix(text, ":not([class])")
	s.tag, s.class, _ = strings.Cut(text, ".")
	return s
}

func follow(el *html.Node, steps []step) *html.Node {
	if len(steps) == 0 {
		return el
	}
	if steps[0].nth < 0 {
		seen := 0
		for c := el.LastChild; c != nil; c = c.PrevSibling {
			if steps[0].matches(c) {
				seen--
				if seen == steps[0].nth {
					return follow(c, steps[1:])
				}
			}
		}
		return nil
	}
	seen := 0
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		if !steps[0].matches(c) {
			continue
		}
		seen++
		if seen == steps[0].nth {
			return follow(c, steps[1:])
		}
		if steps[0].nth == 0 {
			if found := follow(c, steps[1:]); found != nil {
				return found
			}
		}
	}
	return nil
}

// A finder returns the element of a record that a selector names, or nil.
type finder func(record *html.Node) *html.Node

// compileField returns one finder for each alternative of a field's selector.
func compileField(selector string) ([]finder, error) {
	if selector == "" {
		selector = scope
	}
	if !strings.Contains(selector, scope) {
		find, err := search(selector)
		return []finder{find}, err
	}
	var finders []finder
	for alternative := range strings.SplitSeq(selector, ",") {
		alternative = strings.TrimSpace(alternative)
		if steps, ok := parseSteps(alternative); ok {
			finders = append(finders, func(record *html.Node) *html.Node { return follow(record, steps) })
			continue
		}
		// A search keeps within the record as it is, which is all that ":scope" asks of other CSS.
		find, err := search(strings.TrimLeft(strings.TrimPrefix(alternative, scope), " >"))
		if err != nil {
			return nil, err
		}
		finders = append(finders, find)
	}
	return finders, nil
}

func search(selector string) (finder, error) {
	m, err := cascadia.ParseGroup(selector)
	if err != nil {
		return nil, fmt.Errorf("%q is not a CSS selector: %w", selector, err)
	}
	return func(record *html.Node) *html.Node {
		if found := cascadia.Query(record, m); found != nil || !m.Match(record) {
			return found
		}
		return record
	}, nil
}
