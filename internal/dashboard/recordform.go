package dashboard

import (
	"strings"

	"errand/internal/crm"
	"errand/internal/crm/record"
)

// An input is one field of the form that creates or edits a record.
type input struct {
	crm.FieldInfo
	Text string
}

// Long tells whether the text needs more than one line.
func (in input) Long() bool { return in.Name == "description" || strings.ContainsAny(in.Text, "\r\n") }

func inputsOf(fields []crm.FieldInfo, r crm.Record) (inputs []input) {
	for _, f := range fields {
		values := r.Fields
		if f.Custom {
			values = r.Custom
		}
		if !f.ReadOnly {
			inputs = append(inputs, input{f, text(values.Get(f.Name))})
		}
	}
	return inputs
}

// changedFields leaves out what the person did not touch, so that saving cannot undo someone else's change to it.
func (v *visit) changedFields() crm.Setting {
	changed := map[string]any{}
	for field := range v.r.PostForm {
		name, ok := strings.CutPrefix(field, "set:")
		switch {
		case !ok || v.Value(field) == v.Value("was:"+name):
		case v.Value(field) == "":
			changed[name] = nil
		default:
			changed[name] = v.Value(field)
		}
	}
	return crm.Setting{Fields: changed}
}

func createRecord(v *visit, o *record.Object) error {
	r, err := callWith[crm.Record](v, "create_"+o.Name, v.changedFields(), "allow_duplicate")
	if err != nil {
		return err
	}
	return v.done(recordPath(o.Name, r.ID), label(o.Name)+" created.")
}

func updateRecord(v *visit, o *record.Object) error {
	v.r.SetPathValue(o.Name+"_id", v.Value("id"))
	r, err := callWith[crm.Record](v, "update_"+o.Name, v.changedFields(), o.Name+"_id")
	if err != nil {
		return err
	}
	return v.done(recordPath(o.Name, r.ID), "Saved.")
}

func deleteRecord(v *visit, o *record.Object) error {
	v.r.SetPathValue(o.Name+"_id", v.Value("id"))
	return action{"delete_" + o.Name, o.Name + "_id", "/records/" + o.Plural, label(o.Name) + " deleted."}.run(v)
}
