package page

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Gradient boosting with the logistic loss, on features sorted into bins.
const (
	bins         = 32
	learningRate = 0.07
	leafPenalty  = 15  // keeps a leaf from resting on one page, whose content weighs about 100
	featureShare = 0.1 // of the features, that one tree may use
)

type example struct {
	features      []float32
	label, weight float32
	site          hash
}

// A slope is the first and second derivative of the loss.
type slope struct{ gradient, hessian float32 }

func (s slope) plus(t slope) slope  { return slope{s.gradient + t.gradient, s.hessian + t.hessian} }
func (s slope) minus(t slope) slope { return slope{s.gradient - t.gradient, s.hessian - t.hessian} }
func (s slope) gain() float32       { return s.gradient * s.gradient / (s.hessian + leafPenalty) }

// A column is one feature of all the examples.
type column struct {
	feature int
	edges   []float32 // the highest value of each bin
	bin     []uint8
}

func newColumn(examples []example, feature int) column {
	const sampled = 4000
	var values []float32
	for i := 0; i < len(examples); i += len(examples)/sampled + 1 {
		values = append(values, examples[i].features[feature])
	}
	slices.Sort(values)
	c := column{feature: feature, bin: make([]uint8, len(examples))}
	for i := range bins - 1 {
		c.edges = append(c.edges, values[(i+1)*len(values)/bins])
	}
	c.edges = slices.Compact(c.edges)
	for i, e := range examples {
		bin, _ := slices.BinarySearch(c.edges, e.features[feature])
		c.bin[i] = uint8(bin)
	}
	return c
}

func boost(examples []example, trees int, random *rand.Rand) forest {
	columns := make([]column, len(examples[0].features))
	for feature := range columns {
		columns[feature] = newColumn(examples, feature)
	}
	f, odds, slopes := make(forest, trees), make([]float32, len(examples)), make([]slope, len(examples))
	for t := range f {
		// Each tree chooses its splits on a random half of the sites, so that none of them rests on one site's habits.
		var sample []int
		salt := hash(random.Uint32())
		for i, e := range examples {
			p := logistic(odds[i])
			slopes[i] = slope{e.weight * (p - e.label), e.weight * p * (1 - p)}
			if slot(salt.join(e.site)) < 1<<lexiconBits/2 {
				sample = append(sample, i)
			}
		}
		random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
		for i, leaf := range f[t].grow(columns[:int(featureShare*float64(len(columns)))], slopes, sample) {
			odds[i] += f[t].Leaf[leaf-treeLeaves]
		}
	}
	return f
}

// grow splits level by level, and returns the node at which each example ends.
func (t *tree) grow(columns []column, slopes []slope, sample []int) []uint8 {
	at := slices.Repeat([]uint8{1}, len(slopes))
	for first := 1; first < treeLeaves; first *= 2 {
		var best [treeLeaves]struct {
			gain   float32
			column *column
			bin    uint8
		}
		for c := range columns {
			var histogram [treeLeaves][bins]slope
			for _, i := range sample {
				cell := &histogram[at[i]%treeLeaves][columns[c].bin[i]%bins]
				*cell = cell.plus(slopes[i])
			}
			for node := first; node < 2*first; node++ {
				var left, all slope
				for _, s := range histogram[node] {
					all = all.plus(s)
				}
				for bin := range columns[c].edges {
					left = left.plus(histogram[node][bin])
					if gain := left.gain() + all.minus(left).gain() - all.gain(); gain > best[node].gain {
						best[node].gain, best[node].column, best[node].bin = gain, &columns[c], uint8(bin)
					}
				}
			}
		}
		for node := first; node < 2*first; node++ {
			t.Threshold[node] = math.MaxFloat32
			if split := best[node]; split.column != nil {
				t.Feature[node], t.Threshold[node] = uint8(split.column.feature), split.column.edges[split.bin]
			}
		}
		for i, node := range at {
			split := &best[node]
			at[i] = 2*node + uint8(btoi(split.column != nil && split.column.bin[i] > split.bin))
		}
	}
	var leaves [treeLeaves]slope
	for i, node := range at {
		leaves[node-treeLeaves] = leaves[node-treeLeaves].plus(slopes[i])
	}
	for i, s := range leaves {
		t.Leaf[i] = -learningRate * s.gradient / (s.hessian + leafPenalty)
	}
	return at
}
