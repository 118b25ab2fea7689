package extract

import (
	"slices"

	"errand/internal/base/value"
)

// unwrap returns the records inside g, if its own are just columns or sections of them.
func (c *chooser) unwrap(g *group) *group {
	from, to := g.stretch()
	for _, inner := range c.ranked {
		start, end := inner.stretch()
		if g.kind.nests && c.addsOnlySections(g, inner) {
			return inner
		}
		if start < from || end > to || len(inner.members) <= len(g.members) {
			continue
		}
		if joinColumns.on() && c.onlyArranges(g, inner) || joinSections.on() && c.isDividedInto(inner, g) {
			return inner
		}
	}
	return g
}

// addsOnlySections reports whether nested is the records of inner and the sections that hold them.
// A comment also holds its replies, but is built like them.
func (c *chooser) addsOnlySections(nested, inner *group) bool {
	if len(inner.members) >= len(nested.members) || 2*len(inner.members) <= len(nested.members) {
		return false
	}
	t, next := c.templateOf(inner), 0
	for _, m := range nested.members {
		switch {
		case next == len(inner.members):
			return false
		case m == inner.members[next]:
			next++
		case !m.contains(inner.members[next]) || t.shared(c.placesOf(m)) >= half*t.places:
			return false
		}
	}
	return next == len(inner.members)
}

// onlyArranges reports whether the members of outer hold the records of inner, and a caption at most.
func (c *chooser) onlyArranges(outer, inner *group) bool {
	const slack = 0.05 // of regularity
	captions := outer.pieces - inner.pieces
	if !inner.profile.hasPictures() && outer.span > 0 && outer.profile.hasPictures() {
		captions -= len(inner.members) // a row of pictures above each row of names
	}
	if inner.tabled() {
		captions -= len(inner.members[0].kids) * len(outer.members)
	}
	fills := 2*len(inner.members) >= 3*len(outer.members) && 2*captions <= 3*len(outer.members)
	asRegular := inner.profile.regularity >= max(nearlyAll, outer.profile.regularity-slack)
	return fills && asRegular && inner.standsAlone() && c.objection(inner).rule == nil
}

// standsAlone reports whether each member is a whole record, and not one value of a larger one.
func (g *group) standsAlone() bool {
	const detailAndPicture = 1.6
	p := g.profile
	logos := p.pictured >= veryRegular && p.linked >= veryRegular && p.named >= most
	severalValues := g.pieces >= 2*len(g.members) && p.richness > oneValue
	return logos || severalValues && (p.linkFirst() || p.facts() || p.details+p.pictured > detailAndPicture)
}

// isDividedInto reports whether the members of outer are headed sections of the list inner, such as departments with their
// jobs. A card also has a heading and a list within it, but its tags recur from card to card, and it has a page or facts of its own.
func (c *chooser) isDividedInto(inner, outer *group) bool {
	p := inner.profile
	ownPages := p.linkFirst() && p.linked >= veryRegular && p.named >= veryRegular
	shelves := areShelves(outer, inner) // which may show one product twice
	entries := p.named >= veryRegular && p.linked == 0 && inner.standsAlone()
	if !ownPages && !shelves && !entries || p.regularity < nearlyAll || inner.span > 0 || inner.kind.nests {
		return false
	}
	frames, ok := c.framesOf(inner, outer)
	if ok && ownPages && c.linksToEntity(inner.members[0].from, inner.members[0].to) && !c.linksToEntity(outer.members[0].from, inner.members[0].from) {
		return true
	}
	if !ok || c.request.namedIn(classList(outer.members[0].el)) && !shelves {
		return false
	}
	onlyCaptions := !frames.detailed && (!frames.linked || shelves)
	if inner.pieces < 2*len(inner.members) {
		const leastName = 16                                     // bytes; tags and menu entries are shorter
		indexed := frames.text <= len("2024")*len(outer.members) // by letter or by year
		return onlyCaptions && (indexed || c.textLen(inner.stretch())-frames.text >= leastName*len(inner.members))
	}
	return onlyCaptions || c.request.namedIn(classList(inner.members[0].el))
}

// areShelves reports whether inner is a shop's cards, with several for each member of outer.
func areShelves(outer, inner *group) bool {
	p := inner.profile
	return p.linkFirst() && p.priced >= half && p.hasPictures() && len(inner.members) >= 2*len(outer.members)
}

// linksToEntity reports whether some piece in a range links into a folder that is named for the entity.
func (c *chooser) linksToEntity(from, to int) bool {
	return slices.ContainsFunc(c.pieces[from:max(from, to)], func(p piece) bool { return c.request.namedIn(folderOf(p.owner.link)) })
}

// isProgramme reports whether a group's entries have times of day. A date above them is then their day, and above others, such as papers, a record's own.
func (c *chooser) isProgramme(g *group) bool {
	from, to := g.extent(len(g.members) / 2)
	return slices.ContainsFunc(c.pieces[from:to], func(p piece) bool { return !p.image && value.FindHours(p.text).End > 0 })
}

// frames describes what sections hold besides their records.
type frames struct {
	text     int  // in bytes
	linked   bool // most lead to a page of their own
	detailed bool // most have a picture, a price or a date
}

// framesOf describes the members of outer around those of inner. It is not ok unless nearly all have some records, after a heading unless they are shelves.
func (c *chooser) framesOf(inner, outer *group) (f frames, ok bool) {
	var sections, linked, detailed, next int
	for i := range outer.members {
		from, to := outer.extent(i)
		if next == len(inner.members) || inner.members[next].from >= to {
			continue
		}
		opening := max(from, inner.members[next].from)
		for next < len(inner.members) && inner.members[next].from < to {
			next++
		}
		before := c.pieces[from:opening]
		if !areShelves(outer, inner) && !slices.ContainsFunc(before, func(p piece) bool { return p.owner.heading || prominent(p.owner.el) }) {
			continue
		}
		sections++
		f.text += c.textLen(from, opening)
		if slices.ContainsFunc(before, func(p piece) bool { return isLink(p.owner.link) }) {
			linked++
		}
		after := min(to, inner.members[next-1].to)
		goesOn := to-after > 1 && !areShelves(outer, inner) // a shelf ends in its arrows
		if slices.ContainsFunc(before, func(p piece) bool { return p.image }) || c.hasFacts(from, opening) && !c.isProgramme(inner) || goesOn {
			detailed++
		}
	}
	f.linked, f.detailed = 2*linked > sections, 2*detailed > sections
	return f, float64(sections) >= nearlyAll*float64(len(outer.members))
}
