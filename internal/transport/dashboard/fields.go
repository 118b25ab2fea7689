package dashboard

import (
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
	if field.Type == filter.Text { // the form hides the choices for other types, but still sends them
		field.Values = filledLines(v.Value("values"))
	}
	if _, err := call(v, records.CreateFieldOp, records.CreateFieldInput{Object: o.Name, FieldDefinition: field}); err != nil {
		return err
	}
	return v.done("/records/"+o.Plural+"/fields", "Field added.")
}

func deleteField(v *visit, o *record.Object) error {
	return action(records.DeleteFieldOp, "object name", "/records/"+o.Plural+"/fields", "Field deleted.")(v)
}
