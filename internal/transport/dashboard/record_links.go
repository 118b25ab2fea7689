package dashboard

import (
	"net/url"
	"regexp"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// linkedID finds the record that a person has named. Namesakes are offered with their ids, as in "Acme #7",
// and the dashboard's own links give "#7" alone.
func (v *visit) linkedID(o *record.Object, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	search := func(conditions filter.Filter) (records.Page, error) {
		return call(v, records.SearchOp(o), records.SearchInput{Criteria: records.Criteria{Filter: conditions}, Paging: records.Paging{Limit: 1}})
	}
	found, err := search(filter.Filter{{Field: record.Name, Value: typed}})
	if parts := nameAndID.FindStringSubmatch(typed); err == nil && found.Total == 0 && parts != nil {
		conditions := filter.Filter{{Field: record.ID, Value: parts[2]}}
		if parts[1] != "" {
			conditions = append(conditions, filter.Condition{Field: record.Name, Value: parts[1]})
		}
		found, err = search(conditions)
	}
	switch {
	case err != nil:
		return "", err
	case found.Total == 0:
		return "", op.Invalid("No %s is named “%s”. Type a part of its name, and choose it from the list.", o.Name, clip(100, typed))
	case found.Total > 1:
		return "", op.Invalid("%s are named “%s”. Choose one from the list.", count(found.Total, o.Name, o.Plural), clip(100, typed))
	}
	return text(found.List[0].ID), nil
}

var nameAndID = regexp.MustCompile(`^(?:(.+) )?#(\d{1,15})$`)

// linkingPath lists the records whose link leads to one record.
func linkingPath(o *record.Object, link string, id int64) string {
	return "/records/" + o.Plural + "?" + url.Values{"field": {link}, "op": {"eq"}, "value": {"#" + text(id)}}.Encode()
}

// A linkSuggestion is what to type to reach a record, and something to know it by.
type linkSuggestion struct{ Typed, Detail string }

func suggestLinks(v *visit, o *record.Object) error {
	const most = 20
	found := load(v, records.SearchOp(o), records.SearchInput{Criteria: records.Criteria{Query: v.Value("query")}, Paging: records.Paging{Limit: most}})
	named := map[string]int{}
	for _, r := range found.List {
		named[value.Fold(recordName(r))]++
	}
	table := tableOf(o.Schema(), found, nil, 1)
	var suggestions []linkSuggestion
	for _, r := range found.List {
		suggestion := linkSuggestion{Typed: text(r.Fields.Get(record.Name))}
		if suggestion.Typed == "" || named[value.Fold(suggestion.Typed)] > 1 {
			suggestion.Typed = strings.TrimSpace(suggestion.Typed + " #" + text(r.ID))
		}
		for _, c := range table.Cells(r) {
			suggestion.Detail = c.Text
		}
		suggestions = append(suggestions, suggestion)
	}
	return v.fragment("records", "link-suggestions", suggestions)
}

// chosenLink reads a link's input. One that still shows the name that it came with keeps its record, whatever namesakes that has.
func (v *visit) chosenLink(f record.Field) (string, error) {
	typed := v.Value("set:" + f.Name)
	if id, name, _ := strings.Cut(v.Value("linked:"+f.Name), " "); typed != "" && typed == name {
		return id, nil
	}
	id, err := v.linkedID(f.Link, typed)
	if op.CodeOf(err) == op.CodeInvalid {
		return "", refuseInput(f, err)
	}
	return id, err
}
