package page

import "golang.org/x/net/html/atom"

// Whoever changes a feature trains the model again: see train_test.go.

const (
	// proseWords is the length from which a block is taken for running text.
	proseWords = 12
	// levels is how many ever larger parts of the page around a block describe it.
	levels = 5
	// nearLevels is how many of those parts are described in more detail.
	nearLevels = 3
	// levelGrowth is how much larger, in blocks, each of those parts is than the last.
	levelGrowth = 2.5
)

// totals are the running sums of a number over the blocks.
type totals []float32

func (o *outline) totals(of func(i int, b *block) float32) totals {
	sums, sum := make(totals, len(o.blocks)+1), 0.0
	for i := range o.blocks {
		sum += float64(of(i, &o.blocks[i]))
		sums[i+1] = float32(sum)
	}
	return sums
}

func (t totals) in(s span) float32 {
	last := len(t) - 1
	return t[min(max(s.end, 0), last)] - t[min(max(s.start, 0), last)]
}

func (t totals) all() float32 { return t[len(t)-1] }

func ratio[N int | float32](part, whole N) float32 {
	if whole <= 0 {
		return 0
	}
	return float32(part) / float32(whole)
}

// A survey holds what the features of one page's blocks are computed from.
type survey struct {
	*outline
	words, linked, prose, wording, prices, headings, pictures, fields, topical, repeated totals

	openings weights
	sections []section // by block
	names    []naming  // by element
	twins    []int     // by element: the siblings of its shape, itself included
	around   [][levels]int
	texts    map[hash]repeat
	paths    map[hash]*peers
	title    int       // the block of the first main heading
	pageWide []float32 // the features that all blocks share
}

type repeat struct{ first, count int }

// peers are the blocks that have one path from the root, as the same part of each record of a list has.
type peers struct{ blocks, words, linked, rating float32 }

func newSurvey(o *outline, lex *lexicon) *survey {
	s := &survey{outline: o, texts: map[hash]repeat{}, paths: map[hash]*peers{}, title: -1, openings: lex.Openings}
	s.words = o.totals(func(_ int, b *block) float32 { return float32(b.words) })
	s.linked = o.totals(func(_ int, b *block) float32 { return float32(b.linked) })
	s.prices = o.totals(func(_ int, b *block) float32 { return float32(min(b.prices, 1)) })
	s.headings = o.totals(func(i int, _ *block) float32 { return float32(btoi(o.zones(i)&inHeading != 0)) })
	s.wording = o.totals(func(_ int, b *block) float32 { return lex.Words.sum(b.terms) })
	s.prose = o.totals(func(i int, b *block) float32 {
		isProse := b.words-b.linked >= proseWords && o.zones(i)&(inNav|inFooter|inDialog|inHidden) == 0
		return float32(btoi(isProse) * (b.words - b.linked))
	})
	s.pictures = o.totals(func(_ int, b *block) float32 { return float32(b.pictures) })
	s.fields = o.totals(func(_ int, b *block) float32 { return float32(b.fields) })
	s.topical, s.sections = o.topicalWords(), o.sections(lex.Headings)
	s.surveyElements(lex)
	var inMainWords, inArticleWords int
	for i, b := range o.blocks {
		seen, known := s.texts[b.text]
		if !known {
			seen.first = i
		}
		s.texts[b.text] = repeat{seen.first, seen.count + 1}
		p := s.peersOf(i)
		p.blocks, p.words, p.linked = p.blocks+1, p.words+float32(b.words), p.linked+float32(b.linked)
		zones := o.zones(i)
		if s.title < 0 && zones&inTitle != 0 && zones&inHidden == 0 {
			s.title = i
		}
		inMainWords += b.words * btoi(zones&inMain != 0)
		inArticleWords += b.words * btoi(zones&inArticle != 0)
	}
	s.repeated = o.totals(func(_ int, b *block) float32 { return float32(b.words * btoi(s.texts[b.text].count > 1)) })
	words := s.words.all()
	s.pageWide = []float32{s.prose.all(), ratio(s.prose.all(), words), ratio(float32(inMainWords), words), ratio(float32(inArticleWords), words)}
	return s
}

// topicalWords counts the words that the page's title or description has, together with the next word.
func (o *outline) topicalWords() totals {
	inSummary := map[hash]bool{}
	for _, term := range o.summary.terms {
		inSummary[term] = true
	}
	return o.totals(func(_ int, b *block) (count float32) {
		for i := range len(b.terms) - 1 {
			count += float32(btoi(inSummary[b.terms[i]] && inSummary[b.terms[i+1]]))
		}
		return count
	})
}

// opening gives a block's first word and its first two. A block of one word has another term than that word.
func (b *block) opening() []hash {
	if len(b.terms) == 1 {
		return []hash{b.terms[0].join(1)}
	}
	return []hash{b.terms[0], b.terms[0].join(b.terms[1]).join(2)}
}

func (s *survey) peersOf(block int) *peers {
	path := s.elements[s.blocks[block].holder].path
	if s.paths[path] == nil {
		s.paths[path] = new(peers)
	}
	return s.paths[path]
}

func (s *survey) surveyElements(lex *lexicon) {
	type family struct {
		parent int
		shape  hash
	}
	families := map[family]int{}
	for _, el := range s.elements {
		if el.blocks.len() > 0 {
			families[family{el.parent, el.shape}]++
		}
	}
	s.names, s.twins, s.around = make([]naming, len(s.elements)), make([]int, len(s.elements)), make([][levels]int, len(s.blocks))
	wider := make([]int, len(s.elements)) // the nearest element above that has more blocks
	var names []hash
	for i, el := range s.elements {
		if i == 0 || el.blocks.len() == 0 {
			continue
		}
		s.twins[i], wider[i] = families[family{el.parent, el.shape}], el.parent
		if s.elements[el.parent].blocks == el.blocks {
			s.twins[i], wider[i] = max(s.twins[i], s.twins[el.parent]), wider[el.parent]
		}
		names = appendNames(names[:0], el.node)
		s.names[i] = s.names[el.parent].then(lex.Names, names)
	}
	for i, b := range s.blocks {
		at, size := b.owner, float32(1)
		for level := range levels {
			for at != 0 && float32(s.elements[at].blocks.len()) < size*levelGrowth-1 {
				at = wider[at]
			}
			s.around[i][level], size = at, max(float32(s.elements[at].blocks.len()), 1)
		}
	}
}

// neighbourhoods are the stretches of blocks before and after one that describe it.
func neighbourhoods(i int) [6]span {
	return [...]span{{i - 1, i}, {i + 1, i + 2}, {i - 4, i}, {i + 1, i + 5}, {i - 15, i}, {i + 1, i + 16}}
}

// appendFeatures describes a block by itself, its place, its neighbours and the parts of the page around it.
func (s *survey) appendFeatures(f []float32, i int) []float32 {
	b, self, before := &s.blocks[i], span{i, i + 1}, span{0, i}
	f = append(f, s.pageWide...)
	for bit := range zoneCount {
		f = append(f, float32(s.zones(i)>>bit&1))
	}
	seen, peers, name := s.texts[b.text], s.peersOf(i), s.names[b.holder]
	f = append(f,
		float32(b.words), ratio(b.linked, b.words), ratio(b.bold, b.words), ratio(b.capitals, b.words), ratio(b.numbers, b.words),
		ratio(b.commas, b.words), ratio(b.stops, b.words), float32(b.prices), s.wording.in(self)/float32(b.words),
		float32(btoi(s.elements[b.owner].node.DataAtom == atom.P)), float32(s.twins[b.owner]),
		float32(seen.count), float32(i-seen.first),
		peers.blocks, peers.words/peers.blocks, ratio(peers.words, s.words.all()), ratio(peers.linked, peers.words),
		s.names[b.owner].own, name.nearest, name.worst, name.best, name.recent,
		ratio(i, len(s.blocks)), ratio(s.words.in(before), s.words.all()), ratio(s.prose.in(before), s.prose.all()),
	)
	low, high := s.openings.extremes(b.opening())
	f = append(f, low, high, ratio(b.italic, b.words), float32(b.pictures), s.fields.in(span{i - 2, i + 3}),
		s.topical.in(self), s.topical.in(self)/float32(b.words))
	section := s.sections[i]
	size := s.words.in(section.blocks)
	f = append(f, section.wording, section.worstWording, float32(section.rank), float32(i-section.blocks.start),
		size, ratio(s.linked.in(section.blocks), size), ratio(s.wording.in(section.blocks), size))
	if s.title < 0 {
		f = append(f, 0, 0, 0)
	} else {
		sinceTitle := span{s.title, i}
		f = append(f, float32(i-s.title), s.prose.in(sinceTitle), s.linked.in(sinceTitle))
	}
	for _, near := range neighbourhoods(i) {
		words := s.words.in(near)
		f = append(f, words, ratio(s.linked.in(near), words), ratio(s.wording.in(near), words))
	}
	for level, at := range s.around[i] {
		part := s.elements[at].blocks
		words, blocks := s.words.in(part), float32(part.len())
		hasTitle := part.start <= s.title && s.title < part.end
		f = append(f, words/blocks, ratio(words, s.words.all()), ratio(s.linked.in(part), words), ratio(s.prose.in(part), s.prose.all()),
			ratio(s.wording.in(part), words), s.prices.in(part)/blocks, s.headings.in(part)/blocks,
			float32(s.twins[at]), s.names[at].recent, float32(btoi(hasTitle)))
		if level < nearLevels {
			low, high := s.openings.extremes(s.blocks[part.start].opening())
			f = append(f, low+high, s.pictures.in(part)/blocks, s.fields.in(part)/blocks, ratio(s.repeated.in(part), words),
				ratio(s.topical.in(part), words), ratio(s.topical.in(part), s.topical.all()))
		}
	}
	return f
}
