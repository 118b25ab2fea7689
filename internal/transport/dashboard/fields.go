package dashboard

import (
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records"
	"errand/internal/records/record"
)

type fieldsPage struct {
	Object           *record.Object
	Custom, Standard []records.FieldInfo
}

func fieldList(v *visit, o *record.Object) error {
	page := fieldsPage{Object: o}
	for _, f := range fieldsOf(v, o) {
		if f.Custom {
			page.Custom = append(page.Custom, f)
		} else {
			page.Standard = append(page.Standard, f)
		}
	}
	return v.page("fields", label(o.Name)+" fields", page)
}

func createField(v *visit, o *record.Object) error {
	field := records.FieldDefinition{Name: v.Value("name"), Type: filter.Kind(v.Value("type"))}
	for line := range strings.Lines(v.Value("values")) {
		// The form hides the choices for other types, but still sends them.
		if choice := strings.TrimSpace(line); choice != "" && field.Type == filter.Text {
			field.Values = append(field.Values, choice)
		}
	}
	if _, err := call[records.FieldInfo](v, "create_field", records.CreateFieldInput{Object: o.Name, FieldDefinition: field}); err != nil {
		return err
	}
	return v.done("/records/"+o.Plural+"/fields", "Field added.")
}
