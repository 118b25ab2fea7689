package dashboard

import (
	"errors"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

// recordEdit is what the person changed in a form, and what those fields held when it was opened.
// It leaves out the rest, so that saving cannot undo someone else's change.
type recordEdit struct {
	records.Setting
	Expected map[string]any `json:"expected,omitempty"`
}

func (v *visit) recordEdit(schema record.Schema) (recordEdit, error) {
	edit := recordEdit{records.Setting{Fields: map[string]any{}}, map[string]any{}}
	if v.failed != nil { // the schema is not whole
		return edit, v.failed
	}
	for _, f := range schema.Fields {
		typed, was := v.Value("set:"+f.Name), v.Value("was:"+f.Name)
		if f.Link != nil {
			var err error
			if typed, err = v.chosenLink(f); err != nil {
				return edit, err
			}
		}
		if !v.r.PostForm.Has("set:"+f.Name) || typed == was {
			continue
		}
		plain, currency := readAsWritten(f.Kind, typed)
		if _, err := f.Read(plain); err != nil {
			return edit, refuseInput(f, err)
		}
		edit.Fields[f.Name], edit.Expected[f.Name] = withPlainNewlines(plain), was
		if f.Name != record.Amount || f.Custom || currency == "" {
			continue
		}
		switch chosen := v.Value("set:" + record.Currency); {
		case chosen == "":
			edit.Fields[record.Currency] = currency
		case !strings.EqualFold(chosen, currency):
			return edit, op.Invalid("This reads as %s, but the currency is %s. Change that too, or type the number alone.", currency, chosen).With("field", "set:"+f.Name)
		}
	}
	for field := range v.r.PostForm {
		name, isInput := strings.CutPrefix(field, "set:")
		if _, exists := schema.Lookup(name); isInput && !exists && v.Value(field) != v.Value("was:"+name) {
			return edit, op.Conflict("Someone has just deleted this field.").With("field", field)
		}
	}
	return edit, nil
}

// readAsWritten turns "$84,000" or "3 March 2030" into what a record stores. Anything else stays as it is.
func readAsWritten(kind filter.Kind, typed string) (plain, currency string) {
	asShown := value.Convention{Decimal: value.Point}
	switch kind {
	case filter.Number:
		if n, match := value.ParseNumber(typed, asShown); match == value.Yes {
			return text(n), ""
		}
		if price, match := value.ParsePrice(typed, asShown); match == value.Yes {
			return text(price.Amount), price.Currency
		}
	case filter.Date:
		if date, match := value.ParseDate(typed, asShown); match == value.Yes {
			return date.String(), ""
		}
	default:
	}
	return typed, ""
}

func refuseInput(f record.Field, cause error) error {
	return op.Invalid("%v", cause).With("field", "set:"+f.Name)
}

// inFormWords puts the refusal of a write at its field, in the words of the form.
func inFormWords(v *visit, o *record.Object, err error) error {
	refusal, refused := errors.AsType[*op.Error](err)
	if !refused {
		return err
	}
	detail := func(name string) gjson.Result { return gjson.ParseBytes(refusal.Details[name]) }
	switch {
	case detail("value").Exists():
		change := "cleared this"
		if now := text(detail("value").Value()); now != "" {
			change = "changed this to “" + clip(100, now) + "”"
		}
		return op.Conflict("Someone has just %s. Reload the page to edit it again.", change).With("field", "set:"+strings.TrimPrefix(detail("field").Str, "expected."))
	case refusal.Code == op.CodeConflict && detail("id").Exists():
		twin := load(v, records.GetOp(o), url.Values{o.Name + "_id": {detail("id").Raw}})
		return op.Conflict("This looks like “%s”, which you have already. If it is another %s, tick this box.", clip(100, recordName(twin)), o.Name).With("field", "allow_duplicate")
	case refusal.Code == op.CodeInvalid && strings.HasSuffix(refusal.Message, "has no name"):
		return op.Invalid("Give the %s a name.", o.Name).With("field", "set:"+record.Name)
	}
	return err
}

func createRecord(v *visit, o *record.Object) error {
	edit, err := v.recordEdit(recordSchemaOf(v, o).Schema)
	if err != nil {
		return err
	}
	r, err := callWith(v, records.CreateOp(o), edit.Setting, "allow_duplicate")
	if err != nil {
		return inFormWords(v, o, err)
	}
	return v.done(v.backOr(recordPath(o.Name, r.ID)), label(o.Name)+" created.")
}

func updateRecord(v *visit, o *record.Object) error {
	r, err := saveRecord(v, recordSchemaOf(v, o).Schema)
	if err != nil {
		return err
	}
	return v.done(v.backOr(recordPath(o.Name, r.ID)), "Saved.")
}

func saveRecord(v *visit, schema record.Schema) (records.Record, error) {
	edit, err := v.recordEdit(schema)
	if err != nil {
		return records.Record{}, err
	}
	o := schema.Object
	v.r.SetPathValue(o.Name+"_id", v.Value("id"))
	r, err := callWith(v, records.UpdateOp(o), edit, o.Name+"_id")
	return r, inFormWords(v, o, err)
}

// deleteRecord stays on the record's page, whose history can bring it back.
func deleteRecord(v *visit, o *record.Object) error {
	v.r.SetPathValue(o.Name+"_id", v.Value("id"))
	return action(records.DeleteOp(o), o.Name+"_id", "/records/"+o.Plural+"/{id}", label(o.Name)+" deleted.")(v)
}
