package session

import (
	"slices"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
)

// A Row is a record with the verdict on it.
type Row struct {
	extract.Row
	Findings
}

// Findings are what errand has found out about a row, beside what its source gave.
type Findings struct {
	Verdict  string          `json:"verdict,omitempty" jsonschema:"qualified, unchecked or rejected."`
	Criteria []judge.Check   `json:"criteria,omitempty"`
	SortKeys []float64       `json:"sort_keys,omitempty" jsonschema:"Its places by each field of a sort that has several."`
	OwnPage  *extract.Source `json:"own_page,omitempty" jsonschema:"The row's own page, if it was opened to decide a criterion."`
	Sources  []Attribution   `json:"sources,omitempty" jsonschema:"Every place that lists this record, when there are several."`
	Stale    bool            `json:"stale,omitempty" jsonschema:"Kept from an earlier run, because its source could not be read again."`
}

// An Attribution is one source's listing of a record.
type Attribution struct {
	extract.Source
	Link   string         `json:"row_url,omitempty"`
	Fields map[string]any `json:"fields,omitempty" jsonschema:"What this source says that the row does not."`
}

// Verdict orders rows: the better, the lower.
type Verdict int8

const (
	Qualified Verdict = iota
	Unchecked
	Rejected
	Merged // shown only as an attribution of another row
)

var (
	VerdictNames = [...]string{"qualified", "unchecked", "rejected"}
	truths       = [...]filter.Truth{filter.Yes, filter.Unknown, filter.No}
)

// VerdictOf is the verdict on a row whose criteria together have that truth.
func VerdictOf(truth filter.Truth) Verdict {
	switch truth {
	case filter.Yes:
		return Qualified
	case filter.No:
		return Rejected
	}
	return Unchecked
}

// Truth reverses VerdictOf.
func (v Verdict) Truth() filter.Truth { return truths[v] }

// SetJudgement stores a verdict in the row. Its rank is stored beside the row.
func (r *Findings) SetJudgement(v judge.Verdict) {
	r.Verdict, r.Criteria, r.SortKeys = VerdictNames[VerdictOf(v.Truth)], v.Checks, nil
	if len(v.Ties) > 0 {
		r.SortKeys = append([]float64{v.Rank}, v.Ties...)
	}
}

// Judgement gives back what SetJudgement was given. Its rank is 0 unless the sort has several fields.
func (r *Findings) Judgement() judge.Verdict {
	v := judge.Verdict{Checks: r.Criteria}
	if i := slices.Index(VerdictNames[:], r.Verdict); i >= 0 {
		v.Truth = truths[i]
	}
	if len(r.SortKeys) > 0 {
		v.Rank, v.Ties = r.SortKeys[0], r.SortKeys[1:]
	}
	return v
}

// Value reads a row as filters and sorts see it.
func (r *Row) Value(field string) any {
	if value, ok := r.Fields[field]; ok {
		return value
	}
	switch field {
	case "id":
		return r.ID
	case "title":
		return r.Title
	case "url":
		return r.URL
	case "source_url":
		return r.Source.URL
	}
	return nil
}
