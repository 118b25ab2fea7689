package dashboard

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// An input is one field of the form that creates or edits a record.
type input struct {
	records.FieldInfo
	Text string
	// Linked is the name of the record that a link leads to.
	Linked string
}

// Long tells whether the text needs more than one line.
func (in input) Long() bool { return in.Name == "description" || strings.ContainsAny(in.Text, "\r\n") }

// Among is the list of the records that a link may lead to, or "" for another field.
func (in input) Among() string {
	if o, err := record.Find(in.LinksTo); err == nil {
		return "/records/" + o.Plural
	}
	return ""
}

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

func inputsOf(fields []records.FieldInfo, r records.Record) (inputs []input) {
	for _, f := range fields {
		values := r.Fields
		if f.Custom {
			values = r.Custom
		}
		if !f.ReadOnly {
			inputs = append(inputs, input{f, text(values.Get(f.Name)), text(r.Fields.Get(f.LinksTo + "_name"))})
		}
	}
	return inputs
}

// recordEdit is what the person changed in a form, and what those fields held when it was opened.
// It leaves out the rest, so that saving cannot undo someone else's change.
type recordEdit struct {
	records.Setting
	Expected map[string]any `json:"expected,omitempty"`
}

func (v *visit) recordEdit() recordEdit {
	edit := recordEdit{records.Setting{Fields: map[string]any{}}, map[string]any{}}
	for field := range v.r.PostForm {
		name, ok := strings.CutPrefix(field, "set:")
		now, was := v.Value(field), v.Value("was:"+name)
		if name == record.CompanyID || name == record.ContactID {
			now = now[strings.LastIndexByte(now, '#')+1:] // "Acme #7"
		}
		if ok && now != was {
			edit.Fields[name], edit.Expected[name] = now, was
		}
	}
	return edit
}

func createRecord(v *visit, o *record.Object) error {
	r, err := callWith[records.Record](v, "create_"+o.Name, v.recordEdit().Setting, "allow_duplicate")
	if err != nil {
		return err
	}
	return v.done(recordPath(o.Name, r.ID), label(o.Name)+" created.")
}

func updateRecord(v *visit, o *record.Object) error {
	v.r.SetPathValue(o.Name+"_id", v.Value("id"))
	r, err := callWith[records.Record](v, "update_"+o.Name, v.recordEdit(), o.Name+"_id")
	if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Details["value"] != nil {
		field := strings.TrimPrefix(gjson.ParseBytes(refusal.Details["field"]).Str, "expected.")
		change := "cleared this"
		if now := text(gjson.ParseBytes(refusal.Details["value"]).Value()); now != "" {
			change = "changed this to “" + clip(100, now) + "”"
		}
		return op.Conflict("Someone has just %s. Reload the page to edit it again.", change).With("field", "set:"+field)
	}
	if err != nil {
		return err
	}
	return v.done(recordPath(o.Name, r.ID), "Saved.")
}

func deleteRecord(v *visit, o *record.Object) error {
	v.r.SetPathValue(o.Name+"_id", v.Value("id"))
	return action{"delete_" + o.Name, o.Name + "_id", "/records/" + o.Plural, label(o.Name) + " deleted."}.run(v)
}
