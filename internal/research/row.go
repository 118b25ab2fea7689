package research

import (
	"errand/internal/base/filter"
	"errand/internal/research/extract"
	"errand/internal/research/question"
)

// A Row is a record with the verdict on it.
type Row struct {
	extract.Row
	Verdict  string           `json:"verdict,omitempty" jsonschema:"qualified, unchecked or rejected."`
	Criteria []question.Check `json:"criteria,omitempty"`
	OwnPage  *extract.Source  `json:"own_page,omitempty" jsonschema:"The row's own page, if it was opened to decide a criterion."`
	Sources  []Attribution    `json:"sources,omitempty" jsonschema:"Every place that lists this record, when there are several."`
	Stale    bool             `json:"stale,omitempty" jsonschema:"Kept from an earlier run, because its source could not be read again."`
}

// An Attribution is one source's listing of a record.
type Attribution struct {
	extract.Source
	Link   string         `json:"row_url,omitempty"`
	Fields map[string]any `json:"fields,omitempty" jsonschema:"What this source says that the row does not."`
}

// standing orders rows: the better, the lower.
type standing int8

const (
	qualified standing = iota
	unchecked
	rejected
	merged // shown only as an attribution of another row
)

var (
	verdictNames = [...]string{"qualified", "unchecked", "rejected"}
	truths       = [...]filter.Truth{filter.Yes, filter.Unknown, filter.No}
)

func standingOf(truth filter.Truth) standing {
	switch truth {
	case filter.Yes:
		return qualified
	case filter.No:
		return rejected
	}
	return unchecked
}

func (r *Row) setVerdict(v question.Verdict) {
	r.Verdict, r.Criteria = verdictNames[standingOf(v.Truth)], v.Checks
}

// verdict gives back what setVerdict was given, but for the rank.
func (r *Row) verdict() question.Verdict {
	v := question.Verdict{Checks: r.Criteria}
	for i, name := range verdictNames {
		if name == r.Verdict {
			v.Truth = truths[i]
		}
	}
	return v
}

// value reads a row as filters and sorts see it.
func (r *Row) value(field string) any {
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
