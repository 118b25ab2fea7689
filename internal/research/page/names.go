package page

import (
	"iter"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// naming is what the names of an element, and of those above it, say for it being content.
type naming struct{ own, nearest, worst, best, recent float32 }

// then gives the naming of a child that has the given names.
func (n naming) then(table weights, names []hash) naming {
	low, high := table.extremes(names)
	const fading = 0.7
	child := naming{own: low + high, nearest: n.nearest, worst: min(n.worst, low), best: max(n.best, high)}
	child.recent = fading*n.recent + child.own
	if child.own != 0 {
		child.nearest = child.own
	}
	return child
}

// appendNames adds the words by which a page's author named an element, singly and in pairs.
func appendNames(names []hash, n *html.Node) []hash {
	if n.DataAtom == atom.Body || n.DataAtom == atom.Html { // their classes describe the page, not a part of it
		return names
	}
	if n.DataAtom == 0 {
		for name := range nameWords(n.Data) {
			names = append(names, name)
		}
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "class", "id", "role", "itemprop", "aria-label", "data-testid":
			var last hash
			for name := range nameWords(a.Val) {
				names = append(names, name)
				if last != 0 {
					names = append(names, last.join(name))
				}
				last = name
			}
		}
	}
	return names
}

// nameWords splits "postBody post-meta_2" into post, body, post and meta.
func nameWords(text string) iter.Seq[hash] {
	const minLetters = 3
	return func(yield func(hash) bool) {
		var word hash
		letters, afterLower := 0, false
		for i := 0; i <= len(text); i++ {
			var c byte
			if i < len(text) {
				c = text[i]
			}
			lower, upper := 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z'
			if !lower && (!upper || afterLower) {
				if letters >= minLetters && !yield(word) {
					return
				}
				word, letters = 0, 0
			}
			if lower || upper {
				word, letters = word.join(hash(c|0x20)), letters+1
			}
			afterLower = lower
		}
	}
}
