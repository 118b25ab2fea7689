package page

// A review is a survey with a first rating of each block, by which the second pass sees what a block is among.
type review struct {
	*survey
	first    []float32
	rated    totals    // words, each counted by its block's rating
	core     span      // the blocks of the smallest element that has most of the rated words
	children []float32 // by element: the rated words of its own children, as an article's body has paragraphs
	body     int       // the element that has most of those
}

func newReview(s *survey, first []float32) *review {
	const coreShare = 0.7
	r := &review{survey: s, first: first, core: s.elements[0].blocks, children: make([]float32, len(s.elements))}
	r.rated = s.totals(func(i int, b *block) float32 { return first[i] * float32(b.words) })
	for _, p := range s.paths {
		p.rating = 0
	}
	for i, b := range s.blocks {
		rated, parent := r.rated.in(span{i, i + 1}), s.elements[b.owner].parent
		s.peersOf(i).rating += rated
		if r.children[parent] += rated; r.children[parent] > r.children[r.body] {
			r.body = parent
		}
	}
	for _, el := range s.elements {
		if el.blocks.len() < r.core.len() && r.rated.in(el.blocks) >= coreShare*r.rated.all() {
			r.core = el.blocks
		}
	}
	return r
}

// rating is the mean rating of some blocks' words.
func (r *review) rating(blocks span) float32 { return ratio(r.rated.in(blocks), r.words.in(blocks)) }

func (r *review) appendFeatures(f []float32, i int) []float32 {
	f = r.survey.appendFeatures(f, i)
	all, peers := r.rated.all(), r.peersOf(i)
	outsideCore := max(r.core.start-i, i+1-r.core.end, 0)
	toTitle := span{min(max(r.title, 0), i), max(r.title, i)}
	f = append(f, r.first[i], all, ratio(r.rated.in(span{0, i}), all), float32(outsideCore), r.rating(r.core),
		ratio(peers.rating, peers.words), ratio(peers.rating, all), r.rating(r.sections[i].blocks),
		r.rated.in(toTitle), r.words.in(toTitle)-r.rated.in(toTitle), r.rating(toTitle))
	for _, near := range neighbourhoods(i) {
		f = append(f, r.rating(near))
	}
	for _, at := range r.around[i] {
		part := r.elements[at].blocks
		f = append(f, r.rating(part), ratio(r.rated.in(part), all))
	}
	return r.appendPlaceToBody(f, i)
}

// appendPlaceToBody says how far a block is from the body, in the tree and in reading order.
func (r *review) appendPlaceToBody(f []float32, i int) []float32 {
	all, body, owner := r.rated.all(), r.elements[r.body].blocks, r.blocks[i].owner
	common, steps := owner, 0
	for ; common != 0 && (r.elements[common].blocks.start > body.start || r.elements[common].blocks.end < body.end); steps++ {
		common = r.elements[common].parent
	}
	return append(f, ratio(r.children[r.elements[owner].parent], all), ratio(r.children[r.body], all), ratio(r.rated.in(body), all),
		float32(steps), ratio(r.words.in(body), r.words.in(r.elements[common].blocks)), float32(min(i-body.start, 0)+max(i+1-body.end, 0)))
}
