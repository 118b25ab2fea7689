package extract

import (
	"cmp"
	"errors"
	"slices"
)

// A find is a list on the page: its recipe, its rows, and how likely it is to be the one wanted.
type find struct {
	recipe *Recipe
	rows   []Row
	score  float64
	note   string // what was left out of it
	next   string // the next page, if the list itself names one
}

// discoverHTML learns recipes for up to limit of the page's HTML lists, the best first.
// With none, it says why.
func (d *document) discoverHTML(c *chooser, limit int) (finds []find, reason string, err error) {
	// try keeps a recipe that gives enough rows. A selector that does not parse only loses its list.
	try := func(recipe *Recipe, score float64, leastRows int) error {
		rows, err := d.complete(recipe, c.request)
		if len(rows) >= leastRows {
			finds = append(finds, find{recipe: recipe, rows: rows, score: score})
		}
		if errors.Is(err, ErrTooLarge) {
			return err
		}
		return d.stopped()
	}
	var taken []*group
	take := func(parts []*group, score float64) error {
		taken = append(taken, parts...)
		return try(&Recipe{Format: formatHTML, Records: c.locate(parts), Span: parts[0].span}, score, 2)
	}
	if ranking := c.ranking(); ranking != nil {
		if err := take([]*group{ranking}, ranking.score); err != nil {
			return nil, "", err
		}
	}
	afterRefusal := false
	for _, g := range c.ranked {
		if len(finds) == limit || len(taken) > 4*limit+maxParts {
			break
		}
		g.refusal = c.refusal(g, afterRefusal)
		if g.refusal.reason != "" || overlapsAny(g, taken) {
			reason, afterRefusal = cmp.Or(reason, g.refusal.reason), afterRefusal || len(taken) == 0
			continue
		}
		if err := take(c.widen(c.unwrap(g)), g.score); err != nil {
			return nil, "", err
		}
	}
	if len(finds) == 1 && !c.request.guides() {
		finds[0].recipe.Rival = rival(finds[0], taken, c.ranked)
	}
	if len(finds) == 0 || finds[0].score < fairScore {
		for _, recipe := range c.sparseLists() {
			if err := try(recipe, fairScore, 1); err != nil {
				return nil, "", err
			}
		}
		slices.SortStableFunc(finds, func(a, b find) int { return cmp.Compare(b.score, a.score) })
	}
	explained := reason == reasonProse || reason == reasonEmpty || reason == reasonMissing
	if len(finds) == 0 && !explained && c.announcesNoResults(c.pieces) {
		reason = reasonSaysNone // weaker than reasonEmpty: scripts may yet replace the notice
	}
	return finds, cmp.Or(reason, reasonNothing), nil
}

// rival returns the length of a longer list, elsewhere on the page, that came close to being chosen. With none it is 0.
func rival(chosen find, taken, ranked []*group) int {
	for _, g := range ranked {
		if 2*g.score >= chosen.score && len(g.members) > len(chosen.rows) && !slices.ContainsFunc(taken, g.meets) {
			return len(g.members)
		}
	}
	return 0
}

// meets reports whether two groups share a stretch of the page.
func (g *group) meets(other *group) bool {
	from, to := g.stretch()
	otherFrom, otherTo := other.stretch()
	return from < otherTo && otherFrom < to
}

// complete learns the fields of the records that a recipe selects, and returns their rows.
func (d *document) complete(recipe *Recipe, w request) ([]Row, error) {
	records, err := findRecords(d.root, recipe)
	if err != nil {
		return nil, err
	}
	recipe.Fields = learnFields(records, w)
	if recipe.Fields == nil {
		return nil, nil
	}
	out, err := d.replay(records, recipe)
	recipe.Mixed, recipe.Unread = out.mixed(), out.unread
	return out.rows, err
}

// overlapsAny reports whether g is a list already taken, seen at another level.
func overlapsAny(g *group, taken []*group) bool {
	m := g.members[len(g.members)/2]
	for _, t := range taken {
		if from, to := t.stretch(); from <= m.from && m.to <= to && len(g.members) <= 2*len(t.members) {
			return true
		}
	}
	return false
}
