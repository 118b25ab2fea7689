package question

import (
	"cmp"
	"slices"
)

// A measure is what an ask works out.
type measure string

const (
	count   measure = "count"
	average measure = "average"
	median  measure = "median"
	total   measure = "total"
	spread  measure = "range"
	values  measure = "values"
)

var measures = []meaning[measure]{
	{"average|mean|avg|on average|typical", average},
	{"median", median},
	{"total|sum|sum of|sum up|add up|combined", total},
	{"range|spread", spread},
	{"how many|what percentage|what percent|what share|what fraction|count|number of|total number of|are there|is there|do any|does any|are any|is any|any|anything", count},
}

// cutMeasure reads "how many" and "the average price".
func (f *FollowUp) cutMeasure(r *reader) {
	if n := r.tokens.match(r.i, "summarize|summarise|summary|overview|give me a summary|give me an overview"); n > 0 {
		f.measure, f.of = spread, fieldOf(tokenize(priceField))
		r.cut(r.i, r.i+n)
		return
	}
	for i := r.i; i < len(r.tokens); i++ {
		m, n := lookup(r.tokens, i, measures)
		if ts := r.tokens; n == 0 || ts.at(i+n).hyphened || m == count && i > ts.skip(r.i, "what|whats|is|the|and|tell me|give me|show me") || m == spread && ts.at(i-2).is("in|$") {
			continue
		}
		from, to := i, i+n
		if named, length := r.tokens.fieldAt(to); m == count && named.sort == counted && key(r.tokens[to].text) != key(f.Parsed.Entity) {
			f.cutTally(r, named, from, to+length)
			return
		}
		if m != count {
			at := r.tokens.skip(to, "of|the|their|number of")
			named, length := r.tokens.fieldAt(at)
			before, back := r.tokens[r.i:i].trailingField()
			switch {
			case length > 0:
				f.of, to = named, at+length
			case back > 0:
				f.of, from = before, i-back
			case r.content(at):
				f.of, to = fieldOf(r.tokens[at:at+1]), at+1
			default:
				f.of = fieldOf(tokenize(priceField))
			}
			to = r.tokens.skip(to, "of|for")
		}
		f.measure = m
		r.cut(from, to)
		r.i = r.tokens.skip(r.i, "calculate|compute|how much")
		return
	}
	// "The lowest price" is an order, which the reader knows; "min price" is made one.
	for i, t := range r.tokens {
		if named, n := r.tokens.fieldAt(i + 1); t.is("min|minimum|max|maximum") && n > 0 && !slices.ContainsFunc(r.tokens[i:], func(t token) bool { return t.kind == digits }) {
			f.Parsed.Order, f.Parsed.Limit = &Order{Text: r.textOf(i, i+1+n), Field: named.name, Desc: t.is("max|maximum")}, 1
			r.cut(i, i+1+n)
			return
		}
	}
}

// cutTally reads "how many reviews does it have", which counts no rows.
func (f *FollowUp) cutTally(r *reader, of field, from, to int) {
	f.measure, f.of = values, of
	if slices.ContainsFunc(r.tokens[from:], func(t token) bool { return t.is("total|altogether|combined") }) {
		f.measure = total
	}
	r.tokens = append(r.tokens[:from:from], slices.DeleteFunc(slices.Clone(r.tokens[to:]), func(t token) bool {
		return t.is("have|has|total|altogether|combined") || t.text == "in" && f.measure == total
	})...)
}

// cutGroup reads "by brand", "for each city" and "which brands are there".
func (f *FollowUp) cutGroup(r *reader) {
	ts := r.tokens
	sorts := slices.ContainsFunc(ts, func(t token) bool { return t.is("sort|sorted|order|ordered|rank|ranked|top") })
	for i := r.i; i < len(ts) && !sorts; i++ {
		n := ts.match(i, "by|per|for each|in each|from each|of each|does each|by each|each|group by|grouped by|group them by|breakdown by|broken down by|break down by|break it down by|break them down by|split by")
		if n > 0 {
			n = ts.skip(i+n, "number of|the") - i
		}
		named, length := ts.fieldAt(i + n)
		if n == 0 || ts.at(i+n).kind != word || ts[i+n].proper() || length == 0 && (ts[i].text == "by" && i+n+1 < len(ts) || f.measure == "" && n == 1 || ts[i+n].is("hour|day|night|week")) {
			continue
		}
		if f.by, f.measure = ts[i+n:i+n+max(length, 1)].String(), cmp.Or(f.measure, count); named.sort == monetary && f.measure == count && n == 1 {
			f.by, f.measure = "", ""
			continue
		}
		r.cut(i, ts.skip(i+n+max(length, 1), "have|has|are there"))
		return
	}
	at := ts.skip(r.i, "what|which|whats|who|list|show|show me|are|is|the|all|different|distinct|unique")
	named, length := ts.fieldAt(at)
	if _, ranks := lookup(ts, ts.skip(at+1, "is|has|the"), superlatives); length == 0 && ranks > 0 && r.content(at) && f.measure != "" && f.measure != count {
		named, length = field{ts[at].text, textual}, 1 // "which district is the cheapest on average"
	}
	if named.sort != textual || named.name == titleField || key(ts[at:at+length].String()) == key(f.Parsed.Entity) {
		return
	}
	to := ts.skip(at+length, "are|is|there|represented|listed|available|included|appear|appears|do we have|did you find|has|have|the")
	desc, extreme := lookup(ts, to, extremes)
	compared, _ := ts.fieldAt(to + extreme)
	_, ranks := lookup(ts, to, superlatives)
	switch next := ts.at(to + extreme); {
	case f.measure != "" && f.measure != count: // "which brand is the cheapest on average": all are listed, that one first
		f.by, to = named.name, to+max(ranks, extreme)
		if o, _ := lookup(ts, to-max(ranks, extreme), superlatives); ranks+extreme > 0 {
			f.ranked, f.fewest = true, !o.Desc && !desc
			f.of = cmp.Or(fieldOf(tokenize(o.Field)), f.of)
		}
	case extreme > 0 && ranks <= extreme && compared.sort == 0 && (next.plural() || next.kind == end || next.is("common|frequent")):
		f.by, f.measure, f.fewest, to = named.name, count, !desc, min(to+extreme+1, len(ts))
	case ranks+extreme > 0:
		f.measure, f.of, r.plural = values, named, ts[at].plural()
	case ts[at].plural():
		f.by, f.measure = named.name, count
	default:
		return
	}
	r.cut(r.i, to)
}

// cutLookup reads "what is the price of" and "how much is".
func (f *FollowUp) cutLookup(r *reader, asks bool) {
	ts := r.tokens
	if f.measure != "" {
		return
	}
	name, n := lookup(ts, r.i, []meaning[string]{
		{"how much is|how much are|how much does|how much do|how much for", priceField}, {"when is|when are|when was|when does|what time is|what time does", dateField}, {"where is|where are", locationField},
	})
	if n > 0 {
		f.measure, f.of = values, fieldOf(tokenize(name))
		if r.cut(r.i, r.i+n); r.tokens.last().is("cost|costs|located|start|begin") {
			r.cut(len(r.tokens)-1, len(r.tokens))
		}
		r.single = false
		return
	}
	at := ts.skip(r.i, "what|whats|which|is|are|the|their|list|show|show me|give me|tell me")
	if named, length := ts.fieldAt(at); length > 0 && (asks || at > r.i) && (at+length == len(ts) || ts[at+length].is("of|for|is")) {
		if _, compared := r.quantityAt(ts.skip(at+length, "of|for|is")); !compared {
			f.measure, f.of = values, named
			r.cut(r.i, ts.skip(at+length, "of|for|is"))
		}
	}
}
