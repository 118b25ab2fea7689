package page

import (
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

var writeModel = flag.Bool("write-model", false, "train on all the pages in ERRAND_CASES, and write model.bin")

func TestTrain(t *testing.T) {
	if !*writeModel {
		t.Skip("pass -write-model to train the model again")
	}
	var file []byte
	for _, part := range train(loadPages(t)).parts() {
		file = must(binary.Append(file, binary.LittleEndian, part))
	}
	if err := os.WriteFile("model.bin", file, 0o644); err != nil {
		t.Fatal(err)
	}
}

// folds is into how many groups the sites are split. What a page is rated by during training was learnt from the
// other groups, so that each pass learns how far the one before it can be trusted on a site that it has not seen.
const folds = 4

// A lesson is a page as training sees it.
type lesson struct {
	*labelled
	fold    int
	content []float32 // by block: the share of its words that are labelled
	survey  *survey
}

func train(pages []*labelled) *model {
	random := rand.New(rand.NewPCG(1, 2))
	var lessons []*lesson
	for _, p := range pages {
		if content := p.align(); content != nil {
			lessons = append(lessons, &lesson{labelled: p, fold: int(p.Site / 3 % folds), content: content})
		}
	}
	without := func(fold int) []*lesson {
		return slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool { return l.fold == fold })
	}
	var lexicons [folds]*lexicon
	for fold := range folds {
		lexicons[fold] = learnLexicon(without(fold))
	}
	blank := newLexicon()
	for _, l := range lessons {
		// Some pages go without, as those in other languages and those with generated class names must.
		lex := *lexicons[l.fold]
		switch random.IntN(8) {
		case 0:
			lex.Words, lex.Openings, lex.Headings = blank.Words, blank.Openings, blank.Headings
		case 1:
			lex.Names = blank.Names
		}
		l.survey = newSurvey(l.outline, &lex)
	}
	firstPass := func(lessons []*lesson) forest {
		var examples []example
		for _, l := range lessons {
			examples = l.appendExamples(examples, l.survey.appendFeatures, random)
		}
		return boost(examples, firstTrees, random)
	}
	var examples []example
	for fold := range folds {
		first := firstPass(without(fold))
		for _, l := range lessons {
			if l.fold == fold {
				review := newReview(l.survey, first.rateAll(len(l.content), l.survey.appendFeatures))
				examples = l.appendExamples(examples, review.appendFeatures, random)
			}
		}
	}
	return &model{learnLexicon(lessons), firstPass(lessons), boost(examples, secondTrees, random)}
}

// align finds the labelled text among the blocks, by runs of words. It gives nil if the page lacks most of that text.
func (p *labelled) align() []float32 {
	const run = 4
	runOf := func(terms []hash) (h hash) {
		for _, term := range terms {
			h = h.join(term)
		}
		return h
	}
	var want, got []hash
	lines, runs := map[hash]int{}, map[hash]int{}
	for line := range strings.Lines(p.Text) {
		var b block
		b.count(line)
		want = append(want, b.terms...)
		lines[b.text]++
	}
	for i := 0; i+run <= len(want); i++ {
		runs[runOf(want[i:i+run])]++
	}
	copies := map[hash]int{}
	for _, b := range p.outline.blocks {
		got = append(got, b.terms...)
		copies[b.text]++
	}
	found := make([]int, len(got))
	for i := 0; i+run <= len(got); i++ {
		if runs[runOf(got[i:i+run])] > 0 {
			for j := range run {
				found[i+j] = 1
			}
		}
	}
	content, total, seen := make([]float32, len(p.outline.blocks)), float32(0), map[hash]int{}
	for i, b := range p.outline.blocks {
		for _, word := range found[:b.words] {
			content[i] += ratio(word, b.words)
		}
		found = found[b.words:]
		if lines[b.text] >= copies[b.text] {
			content[i] = 1
		}
		// A text that the page has more often than the label counts the first times only.
		if seen[b.text]++; b.words >= proseWords && seen[b.text] > max(runs[runOf(b.terms[:run])], 1) {
			content[i] = 0
		}
		content[i] = min(content[i], 1)
		total += content[i] * float32(b.words)
	}
	if len(want) == 0 || total < float32(len(want))/2 {
		return nil
	}
	return content
}

// appendExamples weighs each block by what it means for its page's score, and takes a sample of the light ones.
func (l *lesson) appendExamples(examples []example, appendFeatures func([]float32, int) []float32, random *rand.Rand) []example {
	const lightest, heaviest = 0.5, 15
	size := func(b *block) float32 { return float32(math.Pow(float64(b.words), 0.85)) }
	wanted := l.outline.totals(func(i int, b *block) float32 { return l.content[i] * size(b) }).all()
	for i := range l.content {
		weight := min(100*size(&l.outline.blocks[i])/(wanted+50), heaviest)
		if weight >= lightest*random.Float32() {
			examples = append(examples, example{appendFeatures(nil, i), l.content[i], max(weight, lightest), hash(l.Site)})
		}
	}
	return examples
}

// learnLexicon weighs a name or a word by how much more often than usual it is content. Each site has one vote.
func learnLexicon(lessons []*lesson) *lexicon {
	names, words, openings, headings := ballot{}, ballot{}, ballot{}, ballot{}
	blank := newLexicon()
	for _, l := range lessons {
		o := l.outline
		size := o.totals(func(_ int, b *block) float32 { return float32(b.words) })
		content := o.totals(func(i int, b *block) float32 { return l.content[i] * float32(b.words) })
		share := func(blocks span) float32 { return content.in(blocks) / size.in(blocks) }
		usual := content.all() / size.all()
		for i, s := range o.sections(blank.Headings) {
			const near = 8 // an opening matters where it sets a block apart from those around it
			b := &o.blocks[i]
			words.add(l.Site, b.terms, l.content[i]-usual)
			openings.add(l.Site, b.opening(), l.content[i]-share(span{i - near, i + near + 1}))
			if s.rank > 0 && s.blocks.start == i {
				headings.add(l.Site, b.terms, share(s.blocks)-usual)
			}
		}
		for _, el := range o.elements {
			if el.blocks.len() > 0 {
				names.add(l.Site, appendNames(nil, el.node), share(el.blocks)-usual)
			}
		}
	}
	return &lexicon{names.weights(), words.weights(), openings.weights(), headings.weights()}
}

type (
	ballot map[voter]mean
	voter  struct {
		site uint32
		slot int
	}
	// A mean sums in whole thousandths, so that the order of adding does not change it.
	mean struct{ sum, count int }
)

func (b ballot) add(site uint32, terms []hash, value float32) {
	for _, term := range terms {
		v := voter{site, slot(term)}
		b[v] = mean{b[v].sum + int(1000*value), b[v].count + 1}
	}
}

func (b ballot) weights() weights {
	const minSites, doubt = 4, 6 // doubt is a number of votes for no weight at all
	votes := make([]mean, 1<<lexiconBits)
	for v, m := range b {
		votes[v.slot] = mean{votes[v.slot].sum + m.sum/m.count, votes[v.slot].count + 1}
	}
	w := make(weights, len(votes))
	for i, m := range votes {
		if m.count >= minSites {
			w[i] = int8(m.sum * math.MaxInt8 / 1000 / (m.count + doubt))
		}
	}
	return w
}
