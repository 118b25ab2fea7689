package dashboard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"errand/internal/crm"
	"errand/internal/crm/record"
	"errand/internal/filter"
	"errand/internal/op"
)

// An input is one field of the form that creates or edits a record.
type input struct {
	crm.FieldInfo
	Text string
}

// Long tells whether the text needs more than one line.
func (in input) Long() bool { return in.Name == "description" || strings.ContainsAny(in.Text, "\r\n") }

// Choices include the present value, so that saving another field cannot clear it.
func (in input) Choices() []string {
	switch {
	case in.Type == filter.Bool:
		return []string{text(true), text(false)}
	case len(in.Values) > 0 && in.Text != "" && !slices.Contains(in.Values, in.Text):
		return append(slices.Clone(in.Values), in.Text)
	}
	return in.Values
}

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

// refuseOvertaken keeps an edit from replacing a value that was set while the form was open.
func (v *visit) refuseOvertaken(o *record.Object) error {
	r, err := call[crm.Record](v, "get_"+o.Name, url.Values{o.Name + "_id": {v.Value("id")}, "full": {"true"}})
	if err != nil {
		return err
	}
	for name := range v.changedFields().Fields {
		now := cmp.Or(text(r.Fields.Get(name)), text(r.Custom.Get(name)))
		if !slices.Equal(strings.Fields(now), strings.Fields(v.Value("was:"+name))) { // browsers rewrite line breaks
			return op.Conflict("Someone has just changed this to “%s”. Reload the page to edit it again.", clip(100, now)).With("field", "set:"+name)
		}
	}
	return nil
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
	if err := v.refuseOvertaken(o); err != nil {
		return err
	}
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
