package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxLabel is the longest label, in bytes.
const maxLabel = 40

// eachLabelled calls found for each value that a label names, as in "Salary: 40k" or a <dt> and its <dd>.
// label and at index cells, and are equal when one run holds both.
func eachLabelled(cells []cell, found func(name, text string, label, at int)) {
	name, label := "", 0
	for i, c := range cells {
		if c.attr != "" {
			continue
		}
		term := (c.el.DataAtom == atom.Dt || c.el.DataAtom == atom.Th) && c.link == nil
		if len(c.text) <= maxLabel && (endsWithColon(c.text) || term) {
			name, label = strings.TrimRight(c.text, ":： "), i
			continue
		}
		if name != "" && !c.heading {
			found(name, strings.TrimLeft(c.text, ":： "), label, i)
		} else if before, after, ok := cutLabel(c.text); ok && c.link == nil && !c.heading {
			found(before, after, i, i)
		}
		name = ""
	}
}

func cutLabel(text string) (label, rest string, ok bool) {
	label, rest, ok = strings.Cut(text, ": ")
	if !ok {
		label, rest, ok = strings.Cut(text, "：")
	}
	return strings.TrimSpace(label), strings.TrimSpace(rest), ok && len(label) <= maxLabel && !hasDigit(label) && hasContent(rest)
}

// usualLabels are those that enough records share to be the template's words, not the data's.
// "Sticky:" before some titles is none, because other values in that place go without.
func usualLabels(records []record, slots map[*html.Node]*slot) map[string]bool {
	type place struct {
		slot *slot
		part int
	}
	var (
		sample     = spread(len(records), 2*sampleRecords)
		weights    = map[string]int{}
		places     = map[string][]place{}
		unlabelled = map[place]int{}
		cells      []cell
	)
	for _, i := range sample {
		cells = appendCells(cells[:0], cell{el: records[i].root})
		eachLabelled(cells, func(name, _ string, label, at int) {
			weights[name]++
			if label != at {
				weights[name] += 2 // set apart in the markup, it is surer to be a label
				places[name] = append(places[name], place{slots[cells[at].el], cells[at].part})
			}
			cells[label].part, cells[at].part = 0, 0
		})
		for _, c := range cells {
			if c.part > 0 && (c.link != nil || c.heading) {
				unlabelled[place{slots[c.el], c.part}]++
			}
		}
	}
	labels := map[string]bool{}
	for name, weight := range weights {
		if (weight > 3 || weight == len(sample)) && 2*weight >= len(sample) && (len(places[name]) == 0 || unlabelled[places[name][0]] == 0) {
			labels[name] = true
		}
	}
	return labels
}

func (p piece) isLabel() bool { return !p.image && len(p.text) <= maxLabel && endsWithColon(p.text) }
