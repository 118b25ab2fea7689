package dom

import (
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

const (
	// screenWidth is the width, in pixels, of the screen for which media queries are answered.
	screenWidth = 1280
	// maxRules is the most rules that are kept for one class or id, since each is tried on each of its elements.
	maxRules = 64
	// maxSelector is the length, in bytes, of the longest selector that is tried.
	maxSelector = 256
)

// A styleSheet holds the rules of a page's <style> elements that set "display",
// by the class or id with which their selectors end.
type styleSheet struct {
	byClass, byID map[string][]*rule
	count         int
}

type rule struct {
	selector  string
	compiled  cascadia.Sel // once an element needs it
	invalid   bool
	hides     bool
	important bool
	order     int
}

// read takes in the rules of a style sheet. It only splits at braces, which is enough to find "display".
func (s *styleSheet) read(css string) {
	skipped := 0 // how many blocks deep the reader is in one that does not apply
	for css = withoutComments(css); ; {
		at := strings.IndexAny(css, "{}")
		if at < 0 {
			return
		}
		prelude, opens := css[:at], css[at] == '{'
		css = css[at+1:]
		prelude = strings.TrimSpace(prelude[strings.LastIndexByte(prelude, ';')+1:])
		switch {
		case !opens:
			skipped = max(0, skipped-1)
		case skipped > 0:
			skipped++
		case strings.HasPrefix(prelude, "@"):
			query, isMedia := strings.CutPrefix(prelude, "@media")
			if isMedia && !appliesOnDesktop(query) {
				skipped++
			}
		default:
			var declarations string
			declarations, css, _ = strings.Cut(css, "}")
			s.add(prelude, declarations)
		}
	}
}

func withoutComments(css string) string {
	if !strings.Contains(css, "/*") {
		return css
	}
	var kept strings.Builder
	for css != "" {
		before, comment, _ := strings.Cut(css, "/*")
		kept.WriteString(before)
		_, css, _ = strings.Cut(comment, "*/")
	}
	return kept.String()
}

func (s *styleSheet) add(selectors, declarations string) {
	display, important := declared(declarations, "display")
	if display == "" {
		return
	}
	if s.byClass == nil {
		s.byClass, s.byID = map[string][]*rule{}, map[string][]*rule{}
	}
	for selector := range strings.SplitSeq(selectors, ",") {
		selector = strings.TrimSpace(selector)
		subject := selector[strings.LastIndexAny(selector, " >+~\n\t")+1:]
		at := strings.IndexAny(subject, ".#")
		// Sibling combinators and :has or :nth-child search the page for each element.
		searches := strings.ContainsAny(selector, "~") || strings.Contains(selector, ":has") || strings.Contains(selector, ":nth")
		if at < 0 || searches || len(selector) > maxSelector {
			continue
		}
		index := s.byClass
		if subject[at] == '#' {
			index = s.byID
		}
		name := leadingName(subject[at+1:])
		if len(index[name]) < maxRules {
			s.count++
			index[name] = append(index[name], &rule{selector: selector, hides: display == "none", important: important, order: s.count})
		}
	}
}

// leadingName is the class name or id with which text starts, without its escapes.
func leadingName(text string) string {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(".#:[)", text[i]) >= 0 {
			text = text[:i]
		}
	}
	return strings.ReplaceAll(text, `\`, "")
}

// declared is the last value that declarations give to a property.
func declared(declarations, property string) (value string, important bool) {
	if !strings.Contains(declarations, property) {
		return "", false
	}
	for declaration := range strings.SplitSeq(declarations, ";") {
		name, text, _ := strings.Cut(declaration, ":")
		if strings.TrimSpace(name) == property {
			value, _, important = strings.Cut(text, "!")
		}
	}
	return strings.TrimSpace(value), important
}

// appliesOnDesktop answers a list of media queries. Conditions other than a width are taken as false.
func appliesOnDesktop(queries string) bool {
	for query := range strings.SplitSeq(strings.ToLower(queries), ",") {
		holds := true
		for condition := range strings.SplitSeq(query, " and") {
			holds = holds && holdsOnDesktop(strings.Trim(condition, " \t\n()"))
		}
		if holds {
			return true
		}
	}
	return false
}

func holdsOnDesktop(condition string) bool {
	const pixelsPerEm = 16
	feature, length, _ := strings.Cut(strings.NewReplacer(" ", "", "width>=", "min-width:", "width<=", "max-width:").Replace(condition), ":")
	width, _ := strconv.ParseFloat(strings.TrimRight(length, "pxrem"), 64)
	if strings.HasSuffix(length, "em") {
		width *= pixelsPerEm
	}
	switch feature {
	case "min-width":
		return width <= screenWidth
	case "max-width":
		return width >= screenWidth
	}
	return feature == "" || feature == "all" || strings.HasSuffix(feature, "screen")
}

// winner is the rule that decides whether an element with these classes and this id is displayed, or nil.
func (s *styleSheet) winner(el *html.Node, classes, id string) *rule {
	if s.count == 0 {
		return nil
	}
	var best *rule
	try := func(rules []*rule) {
		for _, r := range rules {
			if r.matches(el) && (best == nil || r.beats(best)) {
				best = r
			}
		}
	}
	try(s.byID[id])
	for class := range strings.FieldsSeq(classes) {
		try(s.byClass[class])
	}
	return best
}

func (r *rule) matches(el *html.Node) bool {
	if r.compiled == nil && !r.invalid {
		compiled, err := cascadia.Parse(r.selector)
		r.compiled, r.invalid = compiled, err != nil
	}
	return !r.invalid && r.compiled.Match(el)
}

func (r *rule) beats(other *rule) bool {
	mine, theirs := r.compiled.Specificity(), other.compiled.Specificity()
	switch {
	case r.important != other.important:
		return r.important
	case mine != theirs:
		return theirs.Less(mine)
	}
	return r.order > other.order
}
