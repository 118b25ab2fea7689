package question

import (
	"cmp"
	"slices"
)

// quotation reads words in quotes, which must appear just so.
func (r *reader) quotation() bool {
	ts := r.tokens
	if !ts[r.i].is(`"|“|'|‘`) || ts[r.i].glued && ts.at(r.i-1).kind != sign {
		return false
	}
	n := slices.IndexFunc(ts[r.i+1:], func(t token) bool { return t.is(`"|”|'|’`) })
	if n <= 0 || len(ts[r.i+1:r.i+1+n].stems()) == 0 || r.i == 0 && n == len(ts)-2 && r.wantsEntity {
		return false
	}
	r.flush()
	c := Criterion{Kind: Mention, Words: ts[r.i+1 : r.i+1+n].String()}
	if r.explicit || r.kind == Mention {
		c.Field = r.field
	}
	r.add(c, r.i+n+2)
	return true
}

// binding reads the ways to name a text field: "brand is", "in the title", "starting with".
func (r *reader) binding() bool {
	ts := r.tokens
	if n := ts.match(r.i, "in the|in their|in its|in"); n > 0 && (len(r.phrase) > 0 && !r.inEntity() || r.from == r.i && r.lastIs(Mention)) {
		if f, length := ts.fieldAt(r.i + n); f.name == titleField || f.name == "description" {
			r.flush()
			r.i += n + length
			bind(&r.criteria[len(r.criteria)-1], f.name, r.textOf(r.previous.from, r.i))
			r.from = r.i
			return true
		}
	}
	if n := ts.match(r.i, "starting with|starts with|start with|beginning with|begins with|begin with"); n > 0 {
		name := cmp.Or(r.cutField(func(f field) bool { return f.sort == textual }).name, titleField)
		if at := ts.skip(r.i+n, `the letter|"|“|'`); ts.at(at).kind == word || ts.at(at).kind == digits {
			r.flush()
			r.add(exact(name, "starts_with", ts[at].raw), ts.skip(at+1, `"|”|'`))
			return true
		}
	}
	n := ts.match(r.i, "is|=|==|:|equals|!=|≠|contains|includes|mentions|must be|should be|does not contain|doesnt contain")
	if _, compared := lookup(ts, ts.skip(r.i+n, "not|no"), comparators); n == 0 || len(r.phrase) == 0 || compared > 0 || ts.match(r.i, fillers) > n {
		return false
	}
	if _, isAmount := ts.amountAt(r.i + n); isAmount {
		return false
	}
	f, _ := r.phrase.trailingField()
	if f.sort != textual && (f.sort != 0 || r.inEntity() || r.kind != "") {
		return false
	}
	r.names = f.sort == 0
	name := r.cutField(func(f field) bool { return f.sort == textual }).name
	r.flush()
	r.link = link{kind: Name, field: name, explicit: true, negates: ts[r.i].is("!=|≠|does|doesnt")}
	r.i += n
	return true
}

func bind(c *Criterion, field, text string) {
	if c.Text = text; c.Kind.wordy() {
		c.Kind, c.Field = Mention, field
	}
	for i := range c.Parts {
		bind(&c.Parts[i], field, c.Parts[i].Text)
	}
}

func (r *reader) lastIs(kind Kind) bool {
	if len(r.criteria) == 0 {
		return false
	}
	last := r.criteria[len(r.criteria)-1]
	return last.Kind == kind || last.Kind == Any && last.Parts[0].Kind == kind
}

// cutField takes a field's name off the end of the phrase: a known one that
// fits, or the whole phrase where the sentence marks it as a name.
func (r *reader) cutField(fits func(field) bool) field {
	f, n := r.phrase.trailingField()
	whole := r.names && !r.inEntity() && len(r.phrase) > 0 && len(r.phrase) <= longestPhrase
	switch {
	case whole && n < len(r.phrase) && (n == 0 || !r.phrase.last().is("rated|priced|costing|weighing|lasting|paying|scoring")):
		f, n = fieldOf(r.phrase), len(r.phrase)
	case n == 0 || !fits(f):
		return field{}
	case r.inEntity() && n == len(r.phrase) && !r.phrase.last().plural() && r.tokens.at(r.i).kind == sign: // "price < 30"
	case r.inEntity() && (n == len(r.phrase) || r.phrase.last().plural() && !slices.ContainsFunc(r.phrase[:len(r.phrase)-n], token.plural) && f.sort != monetary):
		return field{} // "reviews since May" and "hotel rooms under 100" end in the entity
	}
	start := r.phrase[len(r.phrase)-n].start
	if r.phrase = r.phrase[:len(r.phrase)-n]; len(r.phrase) > 0 {
		at, not := r.i, r.not && !r.inEntity()
		r.i = slices.IndexFunc(r.tokens, func(t token) bool { return t.start == start })
		r.flush()
		r.i, r.not = at, r.not && !not
	}
	return f
}
