package english

import (
	"slices"
	"strings"

	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// readColumns reads the values that a question wants for each row: "with their founding year and contact email".
func (r *reader) readColumns() bool {
	c := r.cursor
	if !c.take("with their|with its|including their|return|and their|and its") || c.peek(0).is("own") { // "with their own kitchen" describes the things
		return false
	}
	columns := r.takeColumns(&c)
	if !c.done() && c.match(".|?|!|;|from|on|at") == 0 {
		return false
	}
	r.out.Columns = append(r.out.Columns, columns...)
	r.cursor, r.from = c, c.at
	return true
}

// addedColumns reads a follow-up that asks for columns: "add a column for the phone number", "add an email column", "also get their prices".
func (r *reader) addedColumns() []query.Column {
	c := r.cursor
	c.skip("also|and|now")
	if !c.take("add|get|find|fetch|include|fill in|look up") {
		return nil
	}
	c.skip("me|a|an|another|new|the")
	isAnnounced := c.take("column for|columns for|column with|columns with|column called|column|columns|their")
	columns := r.takeColumns(&c)
	isAnnounced = c.take("column|columns|as a column|as columns|for each|for each one|for each row") || isAnnounced
	if !isAnnounced || !c.done() {
		return nil
	}
	return columns
}

// takeColumns reads a list of names. It leaves out the title and the link, which every row has.
func (r *reader) takeColumns(c *cursor) (columns []query.Column) {
	for c.skip(",|:|and|the|their"); r.namesColumn(*c); c.skip(",|and|the|their") {
		var name []token
		for r.namesColumn(*c) || c.peek(0).is("of") && r.content(c.peek(1)) {
			name = append(name, c.peek(0))
			c.at++
		}
		column := query.Column{Name: columnName(name)}
		isOwn := slices.Contains([]string{"title", "name", "link", "links", "url", "urls"}, column.Name)
		isNew := !slices.ContainsFunc(columns, func(other query.Column) bool { return other.Name == column.Name })
		if !isOwn && isNew && column.Validate() == nil {
			columns = append(columns, column)
		}
	}
	return columns
}

func (r *reader) namesColumn(c cursor) bool {
	return r.content(c.peek(0)) && !r.comparisonAt(c) && !c.peek(0).is("column|columns")
}

// columnName joins words as fields are named. "Their prices" is one price each, but "their employees" are many.
func columnName(name []token) string {
	var words []string
	for _, t := range name {
		words = append(words, t.text)
	}
	if facts.IsOneValue(strings.Join(words, " ")) {
		words[len(words)-1] = singular(name[len(name)-1])
	}
	return strings.Join(words, "_")
}
