package session

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/research/extract"
	"errand/internal/research/judge"
)

// OwnColumns are the parts of a row outside its fields, by their paths in its JSON.
var OwnColumns = map[string]string{"id": "id", "title": "title", "url": "url", "source_url": "source.url"}

// Value is one field, as filters and sorts see it.
func (s *StoredRow) Value(field string) any {
	found := gjson.Get(s.Data, "fields."+gjson.Escape(field))
	if path := OwnColumns[field]; !found.Exists() && path != "" {
		found = gjson.Get(s.Data, path)
	}
	return found.Value()
}

// Extracted is the row as its source gave it, without the verdict and the evidence that follow.
func (s *StoredRow) Extracted() (row extract.Row) {
	for name, part := range gjson.Parse(s.Data).ForEach {
		switch name.Str {
		case "id":
			row.ID = part.Str
		case "title":
			row.Title = part.Str
		case "url":
			row.URL = part.Str
		case "fields":
			row.Fields = membersOf(part, gjson.Result.Value)
		case "raw":
			row.Raw = membersOf(part, gjson.Result.String)
		case "source":
			row.Source.URL = part.Get("url").Str
			row.Source.FetchedAt, _ = time.Parse(time.RFC3339, part.Get("fetched_at").Str) // zero if there is none
		case "cells":
			row.Cells = membersOf(part, func(cell gjson.Result) extract.Cell {
				return extract.Cell{URL: cell.Get("url").Str, Quote: cell.Get("quote").Str}
			})
		case "missing":
			row.Missing = membersOf(part, gjson.Result.String)
		case "verdict":
			return row
		}
	}
	return row
}

func membersOf[V any](object gjson.Result, read func(gjson.Result) V) map[string]V {
	if !object.IsObject() {
		return nil
	}
	members := map[string]V{}
	object.ForEach(func(name, member gjson.Result) bool {
		members[name.Str] = read(member)
		return true
	})
	return members
}

// SourceURLs are those of a row that several places list.
func (s *StoredRow) SourceURLs() (urls []string) {
	if !strings.Contains(s.Data, `"sources":`) {
		return nil
	}
	for _, url := range gjson.Get(s.Data, "sources.#.url").Array() {
		urls = append(urls, url.Str)
	}
	return urls
}

// RowID is the id that callers see. It is the Identity, unless another row had that or an earlier build gave another.
func (s *StoredRow) RowID() string { return gjson.Get(s.Data, "id").Str }

// SetRowID changes the id, which is the first text in the row's JSON and needs no escapes.
func (s *StoredRow) SetRowID(id string) { s.Data = strings.Replace(s.Data, s.RowID(), id, 1) }

// Title is the row's title.
func (s *StoredRow) Title() string { return gjson.Get(s.Data, "title").Str }

// Linked tells whether the row has a link.
func (s *StoredRow) Linked() bool { return gjson.Get(s.Data, "url").Exists() }

// A row's JSON has what its source gave first, and then the findings: its verdict and all that follows.
const findingsStart = `"verdict":`

func (s *StoredRow) findingsAt() int { return gjson.Get(s.Data, "verdict").Index - len(findingsStart) }

// Findings decodes the row without what Extracted gives, and returns the verdict that it holds.
func (s *StoredRow) Findings() (*Findings, judge.Verdict, error) {
	findings := new(Findings)
	err := json.Unmarshal([]byte("{"+s.Data[s.findingsAt():]), findings)
	return findings, s.Judgement(findings), err
}

// PastLimit tells whether the row is rejected only because of its query's limit.
func (s *StoredRow) PastLimit() bool {
	return s.Verdict == Rejected && strings.Contains(s.Data, `{"criterion":"`+judge.PlaceCheck) && strings.Contains(s.Data, judge.PlaceEvidence+`"`)
}

// Order is the part of the row's verdict that judge.Compare reads.
func (s *StoredRow) Order() judge.Verdict {
	var findings Findings
	if strings.Contains(s.Data, `"sort_keys":`) {
		for _, key := range gjson.Get(s.Data, "sort_keys").Array() {
			findings.SortKeys = append(findings.SortKeys, key.Num)
		}
	}
	return s.Judgement(&findings)
}

// OnlyJudged tells whether the findings are no more than a verdict, so that a new verdict need not decode them. A field of such a name only costs the decoding.
func (s *StoredRow) OnlyJudged() bool {
	return !slices.ContainsFunc(otherFindings, func(member string) bool { return strings.Contains(s.Data, member) })
}

// otherFindings are the members of Findings that SetJudgement does not set.
var otherFindings = []string{`"own_page":`, `"sources":`, `"stale":`}

// Judgement is the verdict of the row that s holds, with its rank.
func (s *StoredRow) Judgement(findings *Findings) judge.Verdict {
	v := findings.Judgement()
	if len(v.Ties) == 0 {
		v.Rank = s.Rank
	}
	return v
}

// SetFindings stores what Findings gave with another verdict, and leaves the rest of the row's text as it is.
func (s *StoredRow) SetFindings(findings *Findings, v judge.Verdict) error {
	findings.SetJudgement(v)
	encoded, err := op.Marshal(findings)
	if err != nil {
		return err
	}
	s.Data, s.Rank = s.Data[:s.findingsAt()]+string(encoded[len("{"):]), v.Rank
	s.TakeVerdict(findings)
	return nil
}
