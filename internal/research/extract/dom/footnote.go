package dom

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

const (
	// maxMark is the length, in bytes, of the longest footnote mark: "[citation needed]".
	maxMark = 20
	// lookBack is how many nodes are searched for the text that a raised one follows.
	lookBack = 8
)

// readRaised decides what a <sup> is. A footnote's mark is marked. An exponent is
// rewritten in superscript digits, so that 10⁶ is never read as 106. Cents, ordinals
// and the power of a unit stay as they are.
func readRaised(sup *html.Node) {
	leaf := sup
	linked := linksWithinPage(sup.Parent) && sup.PrevSibling == nil && sup.NextSibling == nil
	for depth := 0; leaf.FirstChild != nil && depth < lookBack; depth++ {
		leaf = leaf.FirstChild
		linked = linked || linksWithinPage(leaf)
	}
	mark := strings.TrimSpace(leaf.Data)
	if leaf.Type != html.TextNode || mark == "" || len(mark) > maxMark {
		return
	}
	bracketed := mark[0] == '[' || strings.HasSuffix(mark, ")")
	if linked || bracketed || strings.Trim(mark, "*†‡§") == "" {
		setMark(sup, markFootnote)
		return
	}
	if !unicode.IsDigit(rune(mark[0])) || strings.Trim(mark, "0123456789, ") != "" {
		return
	}
	before := strings.Fields(nearText(sup, -1))
	if len(before) == 0 {
		return
	}
	switch base := before[len(before)-1]; {
	case isCents(mark, sup), takesPower(base):
	case base == "10" || base == "2" || strings.HasSuffix(base, "×10") || strings.HasSuffix(base, "x10"):
		leaf.Data = strings.Map(superscript, mark)
	default:
		setMark(sup, markFootnote)
	}
}

func linksWithinPage(n *html.Node) bool {
	return n.DataAtom == atom.A && strings.Contains(Attr(n, "href"), "#")
}

// isCents reports whether mark is the two raised digits of a price, as in $12<sup>99</sup>.
func isCents(mark string, sup *html.Node) bool {
	if len(mark) != 2 {
		return false
	}
	before := nearText(sup, -1)
	whole := strings.TrimRight(before, " ")
	hasCents := len(whole) > 3 && (whole[len(whole)-3] == '.' || whole[len(whole)-3] == ',')
	if hasCents {
		return false
	}
	if strings.HasSuffix(whole, ".") && len(whole) > 1 && unicode.IsDigit(rune(whole[len(whole)-2])) || strings.HasSuffix(whole, ",") {
		return true
	}
	_, span, found := value.FindPrice(before+nearText(sup, +1), value.Convention{})
	return found != value.No && span.Start < len(before) && span.End >= len(whole)
}

// takesPower reports whether a word is a unit of length or a variable, which a raised digit squares or cubes.
func takesPower(word string) bool {
	switch unit := word[strings.LastIndexAny(word, "0123456789/(")+1:]; strings.ToLower(unit) {
	case "mm", "cm", "dm", "km", "in", "ft", "yd", "mi", "м", "км":
		return true
	default:
		return len(unit) == 1 && unicode.IsLetter(rune(unit[0]))
	}
}

// nearText is a little of the text on n's line before it (direction -1) or after it (+1).
func nearText(n *html.Node, direction int) string {
	const reach = 24 // bytes: an amount and its currency
	text := ""
	for range lookBack {
		next := n.NextSibling
		if direction < 0 {
			next = n.PrevSibling
		}
		if next == nil {
			n = n.Parent
			if n == nil || !Inline(n) {
				break
			}
			continue
		}
		n = next
		leaf := n
		for leaf.FirstChild != nil && leaf.FirstChild == leaf.LastChild {
			leaf = leaf.FirstChild
		}
		switch {
		case leaf.Type != html.TextNode:
		case direction < 0:
			text = leaf.Data[max(0, len(leaf.Data)-reach):] + text
		default:
			text += leaf.Data[:min(len(leaf.Data), reach)]
		}
	}
	return Tidy(text)
}

func superscript(r rune) rune {
	if r < '0' || r > '9' {
		return r
	}
	return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[r-'0']
}
