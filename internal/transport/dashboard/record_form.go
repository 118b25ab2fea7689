package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"errand/internal/base/filter"
	"errand/internal/records"
	"errand/internal/records/record"
)

// A recordForm creates or edits a record. Its ID tells it from the other forms of its page.
type recordForm struct {
	ID     string
	Inputs []input
}

// An input is one field of a recordForm.
type input struct {
	record.Field
	// Text is what the field shows at first, and Stored what the record holds.
	Text, Stored string
	// Linked is the name of the record that a link leads to.
	Linked      string
	Suggestions []string
}

// isEditable is false for the fields that errand keeps itself.
func isEditable(f record.Field) bool { return !f.ReadOnly && f.Name != record.DeletedLinks }

func (s recordSchema) form(id string, r records.Record) recordForm {
	form := recordForm{ID: id}
	for _, f := range s.Fields {
		if !isEditable(f) {
			continue
		}
		stored := text(valueIn(r, f))
		in := input{Field: f, Text: stored, Stored: stored}
		if f.Link != nil {
			in.Linked = cmp.Or(text(r.Fields.Get(f.Link.Name+"_name")), stored)
		}
		if oftenShared := f.Indexed || f.Stage || f.Name == record.Currency; oftenShared {
			in.Suggestions = s.examples[f.Name]
		}
		form.Inputs = append(form.Inputs, in)
	}
	return form
}

// link fills in a link of a new record, unless the id is nil.
func (f recordForm) link(field string, id any, name string) {
	for i, in := range f.Inputs {
		if in.Name == field && id != nil {
			f.Inputs[i].Text, f.Inputs[i].Linked = text(id), name
		}
	}
}

// Usual has the inputs that a new record's form shows at first.
func (f recordForm) Usual() recordForm { return f.where(f.ID, input.isUsual) }

// Rest has those that it folds away.
func (f recordForm) Rest() recordForm {
	return f.where(f.ID+"-rest", func(in input) bool { return !in.isUsual() })
}

func (in input) isUsual() bool { return in.Listed || in.Name == record.Name || in.Text != "" }

// only keeps one field's input. An amount has its currency beside it.
func (f recordForm) only(id, name string) recordForm {
	return f.where(id, func(in input) bool {
		return in.Name == name || name == record.Amount && in.Name == record.Currency && !in.Custom
	})
}

func (f recordForm) where(id string, keep func(input) bool) recordForm {
	return recordForm{id, slices.DeleteFunc(slices.Clone(f.Inputs), func(in input) bool { return !keep(in) })}
}

// InputMode chooses a phone's keyboard.
func (in input) InputMode() string {
	switch {
	case in.Kind == filter.Text && record.NamesPhone(in.Name):
		return "tel"
	case in.Name == record.Contact.Identity:
		return "email"
	}
	return ""
}

func (in input) Label() string { return fieldLabel(in.Name) }

// Long tells whether the text needs more than one line.
func (in input) Long() bool {
	return in.Name == "description" || in.Name == "body" || strings.ContainsAny(in.Text, "\r\n")
}

// IsDay tells whether a calendar can hold the value. It would drop a time of day.
func (in input) IsDay() bool { return in.Kind == filter.Date && len(in.Text) <= len(time.DateOnly) }

// Options include the present value, so that saving another field cannot clear it.
func (in input) Options() []string {
	switch {
	case in.Kind == filter.Bool:
		return []string{text(true), text(false)}
	case len(in.Choices) > 0 && in.Text != "" && !slices.Contains(in.Choices, in.Text):
		return append(slices.Clone(in.Choices), in.Text)
	}
	return in.Choices
}
