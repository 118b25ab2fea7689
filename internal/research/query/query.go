// Package query is what research asks of a list, as typed data: an entity, criteria, an order, a limit
// and columns. It is stored with each run, shown as `parsed`, and can be edited and sent back.
// Rulings on single rows are stored beside it, since there may be as many as there are rows.
//
// Package english makes a query from plain words, and package judge applies one to rows.
// Start at [Query], then read [Criterion] for the forms that a criterion takes on the wire.
package query

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/filter"
)

// Version is that of the queries which this release writes. A change of shape raises it, with a migration.
const Version = 1

// Limits on what a caller sends.
const (
	MaxLength   = 2000 // characters, of a question and of each phrase
	MaxCriteria = 30
	// MaxTests bounds a query's criteria once phrases are read, with those inside others.
	MaxTests = 200
	// MaxValues bounds the words and values of all its tests together, since each is looked for in every row.
	MaxValues = 1000
)

// A Query says which rows are wanted, and in what order.
type Query struct {
	Version  int         `json:"version"`
	Entity   string      `json:"entity"`
	Criteria []Criterion `json:"criteria"`
	Sort     Sort        `json:"sort,omitempty"`
	Limit    int         `json:"limit,omitempty"`
	Columns  []Column    `json:"columns,omitempty"`
}

// Parsed is a query with what its question said besides.
type Parsed struct {
	Query
	URLs   []string `json:"urls,omitempty"`
	Search string   `json:"search,omitempty"` // the words for a search provider

	NotUnderstood []string `json:"not_understood,omitempty"`
	Assumed       []string `json:"assumed,omitempty"`
	Abstain       string   `json:"abstain,omitempty"` // why no search should start
}

// Caveats are what an answer must say about the question.
func (p *Parsed) Caveats() []string {
	var caveats []string
	for _, part := range p.NotUnderstood {
		caveats = append(caveats, fmt.Sprintf("this part of the question was not understood: %.200q", part))
	}
	return append(caveats, p.Assumed...)
}

// Require adds the criteria that the query does not have yet.
func (q *Query) Require(criteria ...Criterion) {
	for _, c := range criteria {
		if !slices.ContainsFunc(q.Criteria, c.Equal) {
			q.Criteria = append(q.Criteria, c)
		}
	}
}

// Validate names the first fault of a query whose criteria were each found valid when they were decoded.
func (q *Query) Validate() error {
	const bytesInValue = 20 // a long phrase takes as long to read as many values do to look for
	tests, values := 0, 0
	for _, c := range q.Criteria {
		for leaf := range c.Leaves() {
			tests++
			switch t := leaf.(type) {
			case Condition:
				values += len(t.Values)
			case Phrase:
				values += len(t) / bytesInValue
			case Words:
				values += len(t.Any)
			case Meaning:
				values += len(t.Words)
			}
		}
	}
	if tests > MaxTests || values > MaxValues {
		return fmt.Errorf("the criteria hold %d tests with %d values; the limits are %d and %d", tests, values, MaxTests, MaxValues)
	}
	return q.Sort.Validate()
}

// A Sort is an order in the filter language, such as "-rating,price".
type Sort string

// A SortKey is one field of a [Sort].
type SortKey struct {
	Field string
	Desc  bool
}

// Keys returns the sort's fields, the deciding one first.
func (s Sort) Keys() []SortKey {
	var keys []SortKey
	for part := range strings.SplitSeq(string(s), ",") {
		if field, desc := filter.Direction(strings.TrimSpace(part)); field != "" {
			keys = append(keys, SortKey{field, desc})
		}
	}
	return keys
}

// Validate refuses a sort with too many fields.
func (s Sort) Validate() error {
	if len(s.Keys()) > filter.MaxSortKeys || len(s) > filter.MaxTextBytes {
		return fmt.Errorf("sort takes at most %d fields, in %d bytes", filter.MaxSortKeys, filter.MaxTextBytes)
	}
	return nil
}

// A Verdict is what a ruling makes of a row.
type Verdict string

// The verdicts that can be ruled.
const (
	Qualified Verdict = "qualified"
	Rejected  Verdict = "rejected"
)

// A Ruling settles one row's criteria of words and meaning, for as long as the row keeps its title.
type Ruling struct {
	RowID   string  `json:"row_id"`
	Verdict Verdict `json:"verdict" enum:"qualified,rejected"`
}

// A Refinement is a change to a query. What it leaves out stays as it was.
type Refinement struct {
	Criteria *[]Criterion `json:"criteria" max:"30" jsonschema:"Replaces all the old ones; [] for none."`
	Sort     *Sort        `json:"sort" jsonschema:"Such as -rating,price."`
	Limit    *int         `json:"limit" min:"0"`
	Rulings  []Ruling     `json:"rulings,omitempty" max:"5000"`
	// Rest becomes a ruling on each row that is then unchecked. It is not stored, since a new row is unchecked until someone rules on it.
	Rest Verdict `json:"rest,omitempty" enum:"qualified,rejected" jsonschema:"Rules on every other unchecked row."`
}

// A Summary is what a follow-up asks about the rows that a query picks. The zero Summary asks for the rows themselves.
type Summary struct {
	Measure Measure `json:"measure,omitempty"`
	Of      string  `json:"of,omitempty"` // the field that is measured or looked up
	By      string  `json:"by,omitempty"` // the field to group by
	// Ascending puts the group with the lowest measure first.
	Ascending bool `json:"ascending,omitempty"`
}

// A Measure is a figure that is worked out over rows.
type Measure string

// The measures.
const (
	Count   Measure = "count"
	Average Measure = "average"
	Median  Measure = "median"
	Total   Measure = "total"
	Range   Measure = "range"
	Lookup  Measure = "value" // each row's own
)
