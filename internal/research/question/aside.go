package question

import "slices"

const (
	// speakers begin a remark about whoever asks: "I'm furnishing an office".
	speakers = "i|im|ive|id|ill|my|we|weve|our|its|it is|this is|because|so that|so i|so we|since i|since im|as i|as im|planning|trying|working on|for my|for our|for a|for an"
	// limits begin with a speaker too, but go on to a condition.
	limits     = "i dont want|i do not want|i can|we can|i could|i should"
	dependants = "daughter|son|kid|kids|child|children|toddler|baby|wife|husband|partner|girlfriend|boyfriend|mom|mum|mother|dad|father|parents|sister|brother|" +
		"niece|nephew|grandson|granddaughter|grandma|grandpa|friend|boss|team|family|class|students|client|office|apartment|house|home|kitchen|trip|wedding|party|" +
		"birthday|project|research|report|thesis|newsletter|collection|studio|band"
)

// aside reads a remark that gives the reason for a question. A budget, a date or a
// place in it still counts. The rest asks nothing of a row, and the answer says so.
func (r *reader) aside() bool {
	to := r.asideEnd()
	if to == 0 {
		return false
	}
	r.dropVerb()
	r.flush()
	remark := &reader{text: r.text, tokens: r.tokens[r.i:to], now: r.now, out: &Parsed{}}
	remark.readClauses()
	kept := false
	for _, c := range remark.criteria {
		money := c.Kind == Number && unitOf(c.Unit).money()
		if money && c.single() { // "I only have $10"
			c.Gte = nil
		}
		if money || c.Kind == Date || c.Field == locationField && tokenize(c.Words).at(0).proper() {
			r.push(c)
			r.out.assume("of %.200q, only %.100q was taken as a condition", r.textOf(r.i, to), c.Text)
			kept = true
		}
	}
	if !kept {
		r.remarks = append(r.remarks, r.textOf(r.i, to))
	}
	r.i, r.clause = to, clause{from: to}
	return true
}

// asideEnd returns the index after a remark that starts here, or 0.
func (r *reader) asideEnd() int {
	ts := r.tokens
	if n := ts.match(r.i, "for my|for our"); n > 0 && r.i > r.start {
		if at := ts.skip(r.i+n, "new|little|young|younger|older|home|best|next"); ts.at(at).is(dependants) && !r.content(at+1) && !r.not {
			return at + 1
		}
		return 0
	}
	n := ts.match(r.i, speakers)
	opens := r.i == r.start || ts.at(r.i-1).is(",|.|;|!|?|-|–|—|(") && !ts[r.i].is("for|planning|trying|working") || ts[r.i].is("because|so|since")
	if n == 0 || !opens || ts.wishAt(r.i)+ts.match(r.i, limits) > 0 || ts[r.i].raw == "ID" || ts[r.i].raw == "IT" || ts.at(r.i+n).glued && ts[r.i+n].kind != sign || ts.at(r.i+1).text == "." {
		return 0
	}
	const longest = 60 // tokens
	for i := r.i + n; i < len(ts); i++ {
		if i > r.i+longest {
			return 0
		}
		next := ts.skip(i+1, "so|and|but|,")
		asks := max(ts.match(next, courtesies), ts.match(next, requests), ts.wishAt(next), ts.match(next, factOpenings)) > 0 && !ts[next].is("a|an|the")
		switch {
		case ts[i].is(".|!|?|;|:|)|–|—") && !ts.at(i+1).glued && !ts[i-1].abbreviation(), ts[i].is(",|-|so|and|but") && (asks || ts[i].text == "so" && ts[i-1].text == ","):
			return r.askedAfter(i + 1)
		case i > r.i+2 && ts.match(i, "show me|find me|give me|get me|tell me|can you|could you|are there|do you have|what can|what are|what do|which") > 0 && !ts[i-1].is("of|in"):
			return r.askedAfter(i)
		}
	}
	return r.askedAfter(len(ts))
}

// askedAfter returns the end of a remark, or 0 if the remark is all there is.
func (r *reader) askedAfter(end int) int {
	if r.i == r.start && !slices.ContainsFunc(r.tokens[end:], func(t token) bool { return t.kind == word }) {
		return 0
	}
	return end
}

// weighRemarks states that the remarks were passed over. If the question says
// in no other words what it is after, they are what it is after: "I know React. Anything for me?"
func (r *reader) weighRemarks() {
	specific := slices.ContainsFunc(slices.Concat(r.out.Criteria, r.criteria), func(c Criterion) bool { return !c.Not && (c.Kind.wordy() || c.Kind == Any) })
	for _, remark := range r.remarks {
		if specific {
			r.out.assume("%.200q was taken as background, and not as a condition", remark)
		} else {
			r.push(Criterion{Text: remark, Kind: Unclear})
		}
	}
}
