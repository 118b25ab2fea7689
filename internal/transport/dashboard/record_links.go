package dashboard

import (
	"strconv"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// linkedID finds the record that a person has named. Namesakes are offered with their ids, as in "Acme #7".
func (v *visit) linkedID(o *record.Object, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	named := records.Criteria{Filter: filter.Filter{{Field: record.Name, Op: "eq", Value: typed}}}
	found, err := call(v, records.SearchOp(o), records.SearchInput{Criteria: named, Paging: records.Paging{Limit: 1}})
	if err != nil {
		return "", err
	}
	id := typed[strings.LastIndexByte(typed, '#')+1:]
	_, notID := strconv.ParseInt(id, 10, 64)
	switch {
	case found.Total == 1:
		return text(found.List[0].ID), nil
	case found.Total > 1:
		return "", op.Invalid("%s have this name. Choose one from the list.", count(found.Total, o.Name, o.Plural))
	case notID != nil:
		return "", op.Invalid("No %s is named “%s”. Type a part of its name, and choose it from the list.", o.Name, clip(100, typed))
	}
	return id, nil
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
