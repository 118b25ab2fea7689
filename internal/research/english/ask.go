package english

import (
	"cmp"
	"slices"

	"errand/internal/research/query"
)

var measures = []choice[query.Measure]{
	{"how many|count|number of|what percentage|are there any|is there any", query.Count},
	{"average|mean|on average", query.Average},
	{"median", query.Median},
	{"total|sum|in total|total number of", query.Total},
	{"range", query.Range},
}

var lookups = []choice[string]{
	{"how much is|how much are|how much does|how much do", priceField},
	{"when is|when does|when was|what time is|what time does", dateField},
	{"where is", locationField},
}

// readTurn reads a narrow or an ask.
func (r *reader) readTurn() (Intent, query.Summary) {
	asks := r.peek(0).is(questionWords + "|how|is|are|do|does")
	if r.isOtherRequest() && r.match(pointers+"|how many|how much|sort|group") == 0 && r.linkLength(r.cursor) == 0 {
		return Unclear, query.Summary{}
	}
	var s query.Summary
	s.By = r.cutGroup()
	r.cutMeasure(&s)
	if s.Measure == "" && s.By == "" && asks {
		r.cutLookup(&s)
	}
	for r.linkLength(r.cursor) <= r.match(pointers) && r.take(pointers+"|"+questionWords+"|how") {
		continue // "get" is one, but not that of "get rid of"
	}
	r.pluralHead = slices.ContainsFunc(r.tokens, func(t token) bool { return t.is("are|ones") })
	if first := r.cursor; first.take("the first one|the first") && first.done() {
		r.cursor, r.out.Limit = first, 1
	}
	for _, c := range r.readPhrase() {
		r.out.Require(literalExclusion(c))
	}
	p := r.out
	if (r.superlative || asks && p.Sort != "") && !r.pluralHead {
		p.Limit = cmp.Or(p.Limit, 1)
	}
	// "Which brand is the cheapest on average?" ranks the groups, and not the rows.
	if keys := p.Sort.Keys(); s.By != "" && len(keys) > 0 {
		field := keys[0].Field
		measured, countsRows := s.Measure != "" && s.Measure != query.Count, singular(wordToken(field)) == r.ownNoun || generic(field)
		if measured {
			s.Of = field
		}
		if measured || countsRows {
			s.Ascending, p.Sort, p.Limit = !keys[0].Desc, "", 0
		}
	}
	if s.Of == "" && s.Measure != "" && s.Measure != query.Count {
		s.Of = priceField
	}
	switch {
	case s != query.Summary{} || p.Limit == 1 || asks && p.Sort != "":
		return Ask, s
	case len(p.Criteria) > 0 || p.Sort != "" || p.Limit > 0:
		return Narrow, s
	}
	return Unclear, s
}

// literalExclusion makes "drop the blue ones" about the word. Whoever says it is looking at the rows.
func literalExclusion(c query.Criterion) query.Criterion {
	if m, ok := c.Test.(query.Meaning); ok && m.Not && len(m.Words) > 0 && (m.Role == query.Quality || m.Role == query.Kind) {
		return query.Criterion{Test: query.Words{Any: m.Words, Not: true}, Text: c.String()}
	}
	return c
}

// cut removes tokens that have been understood.
func (r *reader) cut(from, to int) { r.tokens = slices.Concat(r.tokens[:from], r.tokens[to:]) }

// isField reports whether a token can name a field, and not the rows.
func (r *reader) isField(t token) bool {
	return t.kind == word && r.content(t) && !t.proper() && !generic(t.text) && singular(t) != r.ownNoun
}

// cutGroup removes "per brand", or the "which brands" of "which brands are there?", and returns the field.
func (r *reader) cutGroup() string {
	c := r.cursor
	if c.take("which|what|how many different") && r.isField(c.peek(0)) && !r.knownVerb(c.peek(0)) && !c.peek(0).is("time|percentage") {
		field, rest := c.peek(0), cursor{r.tokens, c.at + 1}
		listsValues := field.plural() && rest.take("are there|do they have|do they come in")
		if listsValues || !field.plural() && rest.take("is|has") {
			r.cut(r.at, rest.at)
			return singular(field)
		}
	}
	sorts := slices.ContainsFunc(r.tokens, func(t token) bool { return t.is("sort|sorted|order|top|rank|ranked") })
	for c = r.cursor; !c.done() && !sorts; c.at++ {
		n := c
		if !n.take("by|per|for each|group by|grouped by") {
			continue
		}
		n.take("number of")
		if t := n.peek(0); r.isField(t) && n.at+1 == len(r.tokens) {
			r.cut(c.at, n.at+1)
			return singular(t)
		}
	}
	return ""
}

// cutMeasure removes "average price" or "how many".
func (r *reader) cutMeasure(s *query.Summary) {
	for c := r.cursor; !c.done(); {
		n := c
		m, ok := takeOne(&n, measures)
		if !ok || c.peek(-1).is("most|highest|lowest|fewest|by") || m == query.Range && c.peek(-1).kind == figure {
			c.at++
			continue
		}
		from := c.at
		if s.Measure == "" || m != query.Count {
			s.Measure = m
		}
		switch field := n.peek(0); {
		case m == query.Range && from > r.at:
			from--
			s.Of = fieldNamed(c.peek(-1))
		case m != query.Count && r.isField(field):
			n.at, s.Of = n.at+1, fieldNamed(field)
		case m == query.Count && r.isField(field) && field.plural() && n.peek(1).is("does|in"): // "how many reviews does the K2 have?"
			n.at, s.Measure, s.Of = n.at+1, query.Lookup, field.text
		}
		n.take("of|for")
		r.cut(from, n.at)
		c = cursor{r.tokens, from}
	}
	if s.Measure != "" {
		r.cutEnding("have|cost|are there")
		if c := r.cursor; c.take("how much") {
			r.cursor = c
		}
	}
}

// cutLookup removes the "how much is" of "how much is the K2?", or the "what is the rating of".
func (r *reader) cutLookup(s *query.Summary) {
	c := r.cursor
	field, ok := takeOne(&c, lookups)
	if !ok && c.take("what is the|whats the|what are the") && r.isField(c.peek(0)) && c.peek(1).is("of|for") && !r.orderAt(c) {
		field, ok, c.at = fieldNamed(c.peek(0)), true, c.at+2
	}
	if ok {
		r.cursor, s.Measure, s.Of = c, query.Lookup, field
		r.cutEnding("cost|start|happen")
	}
}

// fieldNamed returns the field that a word stands for: "cost" is the price.
func fieldNamed(t token) string {
	if field, _ := takeOne(&cursor{tokens: []token{t}}, verbs); field != "" && field != sameVerb {
		return field
	}
	return t.text
}
