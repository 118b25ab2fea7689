package page

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"math"
	"sync"
)

// modelFile is written by TestTrain, from the labelled pages of WCXB (Murrough Foley, CC BY 4.0).
//
//go:embed model.bin
var modelFile []byte

// trained is decoded at its first use, so that it costs an idle server nothing.
var trained = sync.OnceValue(func() *model {
	m := &model{lexicon: newLexicon(), First: make(forest, firstTrees), Second: make(forest, secondTrees)}
	file := bytes.NewReader(modelFile)
	for _, part := range m.parts() {
		if err := binary.Read(file, binary.LittleEndian, part); err != nil {
			panic("page: model.bin does not fit the code: " + err.Error())
		}
	}
	return m
})

const (
	lexiconBits             = 16
	firstTrees, secondTrees = 120, 300
	treeDepth               = 5
	treeLeaves              = 1 << treeDepth
)

// A model rates blocks in two passes of gradient-boosted trees. The second also sees the ratings of the first.
type model struct {
	*lexicon
	First, Second forest
}

// parts are what the file holds, in order.
func (m *model) parts() []any {
	return []any{[]int8(m.Names), []int8(m.Words), []int8(m.Openings), []int8(m.Headings), m.First, m.Second}
}

// rate gives the chance that each block is main content.
func (m *model) rate(o *outline) []float32 {
	s := newSurvey(o, m.lexicon)
	first := m.First.rateAll(len(o.blocks), s.appendFeatures)
	return m.Second.rateAll(len(o.blocks), newReview(s, first).appendFeatures)
}

// A lexicon says how much a word speaks for being content, by where it stands.
type lexicon struct {
	Names    weights // in the names of an element
	Words    weights // in a block's text
	Openings weights // at the start of a block, as "See also" is
	Headings weights // in the heading of a section, as "Related" is
}

func newLexicon() *lexicon {
	blank := func() weights { return make(weights, 1<<lexiconBits) }
	return &lexicon{blank(), blank(), blank(), blank()}
}

// weights are by slot. What training did not meet on several sites weighs nothing.
type weights []int8

func slot(h hash) int { return int(h * 2654435761 >> (32 - lexiconBits)) }

func (w weights) of(h hash) float32 { return float32(w[slot(h)]) }

func (w weights) sum(terms []hash) (sum float32) {
	for _, term := range terms {
		sum += w.of(term)
	}
	return sum
}

func (w weights) extremes(terms []hash) (low, high float32) {
	for _, term := range terms {
		low, high = min(low, w.of(term)), max(high, w.of(term))
	}
	return low, high
}

type forest []tree

// A tree is complete, and laid out as a heap whose root is at 1.
type tree struct {
	Feature   [treeLeaves]uint8
	Threshold [treeLeaves]float32
	Leaf      [treeLeaves]float32
}

func (t *tree) value(features []float32) float32 {
	at := 1
	for range treeDepth {
		at = 2*at + btoi(features[t.Feature[at%treeLeaves]] > t.Threshold[at%treeLeaves])
	}
	return t.Leaf[at%treeLeaves]
}

func (f forest) rateAll(blocks int, appendFeatures func([]float32, int) []float32) []float32 {
	ratings := make([]float32, blocks)
	var features []float32
	for i := range ratings {
		features = appendFeatures(features[:0], i)
		var odds float32
		for t := range f {
			odds += f[t].value(features)
		}
		ratings[i] = logistic(odds)
	}
	return ratings
}

func logistic(odds float32) float32 { return float32(1 / (1 + math.Exp(float64(-odds)))) }
