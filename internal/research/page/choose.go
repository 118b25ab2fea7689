package page

import (
	"slices"

	"golang.org/x/net/html/atom"
)

const (
	// keepFrom is the rating from which a block is content. It is under a half, as a loss is worse than a stray line.
	keepFrom = 0.45
	// furniture are the zones that a page itself declares not to be its content.
	furniture = inNav | inFooter | inAside | inDialog | inControl
	// fewWords is the size of a page that is too small to have furniture that it does not declare.
	fewWords = 120
)

// A choice is the decision on each block, as the rules refine it.
type choice struct {
	*outline
	kept  []bool
	words totals
}

// choose turns the ratings of blocks into a decision on each. The model judges blocks one by one;
// the rules see to it that nothing comes out in pieces.
func (o *outline) choose(ratings []float32) []bool {
	c := choice{o, make([]bool, len(ratings)), o.totals(func(_ int, b *block) float32 { return float32(b.words) })}
	c.keepRated(ratings)
	c.keepPeers()
	c.keepTablesWhole()
	c.keepPrices()
	for i := range c.kept {
		c.kept[i] = c.kept[i] && c.mayBeContent(i)
	}
	c.dropCopies()
	c.keepHeadings()
	c.dropEchoes()
	return c.kept
}

// mayBeContent is false for what a reader does not see, for menus, and for buttons, unless they open an answer or a section.
func (o *outline) mayBeContent(block int) bool {
	const buttonWords = 3
	zones := o.zones(block)
	isButton := o.elements[o.blocks[block].owner].node.DataAtom == atom.Button && zones&inHeading == 0 && o.blocks[block].words <= buttonWords
	isMenu := zones&inNav != 0 && o.blocks[block].words < proseWords
	return !o.blocks[block].unseen && !isButton && !isMenu
}

func (c *choice) keepRated(ratings []float32) {
	const (
		mostOfIt = 0.75 // of the rated words lie in <main> on a page that uses it rightly
		sure     = 0.85
	)
	var best, rated, ratedInMain float32
	var plain, plainInMain int
	for i, rating := range ratings {
		if !c.mayBeContent(i) {
			continue
		}
		words, within := c.blocks[i].words, btoi(c.zones(i)&inMain != 0)
		best, rated, ratedInMain = max(best, rating), rated+rating*float32(words), ratedInMain+rating*float32(words*within)
		if c.zones(i)&(furniture&^inAside) == 0 {
			plain, plainInMain = plain+words, plainInMain+words*within
		}
	}
	small := plain <= fewWords
	trustMain := ratedInMain >= mostOfIt*rated || small && plainInMain > 0
	for i, rating := range ratings {
		switch zones := c.zones(i); {
		case trustMain && zones&inMain == 0:
			c.kept[i] = rating >= sure && (!small || c.blocks[i].words > fewWords/2)
		case small:
			c.kept[i] = zones&(furniture|inHidden) == 0 || plain == 0 || rating >= sure
		default: // a page on which nothing is sure still has a best part
			c.kept[i] = rating >= min(keepFrom, best/2)
		}
	}
}

func (c *choice) keptWords() totals {
	return c.totals(func(i int, b *block) float32 { return float32(b.words * btoi(c.kept[i])) })
}

// keepPeers keeps a part of every record of a list if it is kept in most of them.
func (c *choice) keepPeers() {
	const minRecords, most = 4, 0.6
	type tally struct{ kept, all int }
	tallies := map[hash]tally{}
	for i, b := range c.blocks {
		path := c.elements[b.holder].path
		tallies[path] = tally{tallies[path].kept + btoi(c.kept[i]), tallies[path].all + 1}
	}
	for i, b := range c.blocks {
		peers := tallies[c.elements[b.holder].path]
		c.kept[i] = c.kept[i] || peers.all >= minRecords && ratio(peers.kept, peers.all) >= most
	}
}

// keepTablesWhole keeps every row of a table, and every pair of a description list, of which a fair part is content.
func (c *choice) keepTablesWhole() {
	const fairPart = 0.3
	keptWords := c.keptWords()
	for _, el := range c.elements {
		if el.node.DataAtom == atom.Table && el.zones&inTable != 0 || el.node.DataAtom == atom.Dl {
			keep := keptWords.in(el.blocks) >= fairPart*c.words.in(el.blocks)
			for i := el.blocks.start; i < el.blocks.end; i++ {
				c.kept[i] = keep
			}
		}
	}
}

// keepPrices keeps a price that stands close under a kept name. It is short and has no prose, yet it is what many readers came for.
func (c *choice) keepPrices() {
	const reach, priceWords = 4, 6
	name := -reach - 1
	for i, b := range c.blocks {
		zones := c.zones(i)
		isPrice := b.prices > 0 && b.numbers > 0 && b.words <= priceWords && zones&(furniture|inHidden) == 0
		switch {
		case isPrice && i-name <= reach:
			c.kept[i] = true
		case zones&inTitle != 0, c.kept[i] && zones&(inHeading|inLink) != 0:
			name = i
		}
	}
}

// keepHeadings keeps the heading directly above content, and the page's main heading.
func (c *choice) keepHeadings() {
	hasTitle := false
	for i := range slices.Backward(c.blocks) {
		zones := c.zones(i)
		if zones&inHeading != 0 && zones&(furniture&^inControl|inHidden) == 0 && i+1 < len(c.kept) && c.kept[i+1] {
			c.kept[i] = true
		}
		hasTitle = hasTitle || c.kept[i] && zones&inTitle != 0
	}
	for i := 0; i < len(c.kept) && !hasTitle; i++ {
		hasTitle = c.zones(i)&(inTitle|furniture|inLink|inHidden) == inTitle
		c.kept[i] = c.kept[i] || hasTitle
	}
}

// dropCopies keeps the first copy of a sentence that the page repeats in other markup, as for small screens or in a reply's quote.
// A sentence that stands in the same place of several records belongs to each.
func (c *choice) dropCopies() {
	const sentenceWords = 8
	firstPaths := map[hash]hash{} // by text
	for i, b := range c.blocks {
		if !c.kept[i] || b.words < sentenceWords || c.zones(i)&(unbroken|inHeading) != 0 {
			continue
		}
		path := c.elements[b.holder].path
		if first, seen := firstPaths[b.text]; seen {
			c.kept[i] = path == first
		} else {
			firstPaths[b.text] = path
		}
	}
}

// dropEchoes keeps one copy of a name that a card gives twice in a row, as for its picture and its heading.
func (c *choice) dropEchoes() {
	last := -1
	for i, b := range c.blocks {
		if !c.kept[i] {
			continue
		}
		isEcho := last >= 0 && b.text == c.blocks[last].text && (c.zones(i)|c.zones(last))&(inHeading|inLink) != 0 &&
			c.elements[b.holder].path != c.elements[c.blocks[last].holder].path
		switch {
		case !isEcho:
			last = i
		case c.zones(i)&(inHeading|inLink)&^c.zones(last) != 0: // the better of the two
			c.kept[last], last = false, i
		default:
			c.kept[i] = false
		}
	}
}
