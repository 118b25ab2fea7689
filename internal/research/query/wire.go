package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/base/filter"
)

// maxDepth is how deep any and all may nest.
const maxDepth = 4

// wireCriterion is every form of a criterion but the phrase, as JSON has it.
type wireCriterion struct {
	Text  string            `json:"text,omitempty"`
	Field string            `json:"field,omitempty"`
	Op    string            `json:"op,omitempty"`
	Value values            `json:"value,omitempty"`
	Any   []json.RawMessage `json:"any,omitempty"`
	All   []json.RawMessage `json:"all,omitempty"`
	Means string            `json:"means,omitempty"`
	Words values            `json:"words,omitempty"`
	Role  Role              `json:"as,omitempty"`
	Not   bool              `json:"not,omitempty"`
}

// JSONSchema spells out the forms. It is short, since every tool that takes criteria repeats it.
func (*Criterion) JSONSchema() *jsonschema.Schema {
	names := make([]any, len(ops))
	for i, op := range ops {
		names[i] = string(op)
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "string", Description: "A phrase: not refurbished"},
		{Type: "object", Description: "One of {field,op,value}, {op:contains|not_contains,value:[words anywhere in the row]}, {any}, {means}.", Properties: map[string]*jsonschema.Schema{
			"field": {Type: "string"},
			"op":    {Type: "string", Enum: names},
			"value": {Description: `200, "2 kg", "$30", "2026-03", text, or a list`},
			"any":   {Type: "array", Items: &jsonschema.Schema{Description: "A criterion"}},
			"means": {Type: "string", Description: "Unchecked until ruled on"},
		}, PropertyOrder: []string{"field", "op", "value", "any", "means"}},
	}}
}

// MarshalJSON writes the form that [Criterion.UnmarshalJSON] reads.
func (c Criterion) MarshalJSON() (_ []byte, err error) {
	w := wireCriterion{Text: c.Text}
	switch t := c.Test.(type) {
	case Phrase:
		return json.Marshal(string(t))
	case Condition:
		w.Field, w.Op, w.Value = t.Field, string(t.Op), t.Values
	case Words:
		w.Op, w.Value = string(Contains), textValues(t.Any)
		if t.Not {
			w.Op = string(NotContains)
		}
	case Any:
		w.Any, err = encodeParts(t)
	case All:
		w.All, err = encodeParts(t)
	case Meaning:
		w.Means, w.Words, w.Role, w.Field, w.Not = t.Means, textValues(t.Words), t.Role, t.Field, t.Not
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(w)
}

func encodeParts(parts []Criterion) (encoded []json.RawMessage, err error) {
	encoded = make([]json.RawMessage, len(parts))
	for i, part := range parts {
		if encoded[i], err = part.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

// UnmarshalJSON reads any of a criterion's forms, and refuses one that no row could be judged by.
func (c *Criterion) UnmarshalJSON(data []byte) (err error) {
	*c, err = decode(data, 0)
	return err
}

var errForm = errors.New(`a criterion is a phrase such as "under $30", {"field": "price", "op": "lt", "value": 30}, ` +
	`{"op": "contains", "value": ["word"]}, {"any": [criteria]} or {"means": "a criminal case"}`)

func decode(data []byte, depth int) (Criterion, error) {
	if phrase := ""; bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &phrase) == nil {
		return Criterion{Test: Phrase(phrase)}, checkText("a phrase", phrase)
	}
	if !bytes.HasPrefix(data, []byte("{")) {
		return Criterion{}, errForm
	}
	var w wireCriterion
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&w); err != nil {
		return Criterion{}, fmt.Errorf("%.200s; %w", strings.TrimPrefix(err.Error(), "json: "), errForm)
	}
	if len(w.Text) > 4*MaxLength || len(w.Field) > filter.MaxTextBytes || strings.ContainsRune(w.Text+w.Field, 0) {
		return Criterion{}, fmt.Errorf("field takes up to %d bytes and text %d characters, with no NUL", filter.MaxTextBytes, MaxLength)
	}
	test, err := w.test(depth)
	return Criterion{Test: test, Text: w.Text}, err
}

func checkText(what, text string) error {
	if n := utf8.RuneCountInString(strings.TrimSpace(text)); n == 0 || n > MaxLength || strings.ContainsRune(text, 0) {
		return fmt.Errorf("%s must have 1 to %d characters, and no NUL", what, MaxLength)
	}
	return nil
}

func (w wireCriterion) test(depth int) (Test, error) {
	means := w.Means != "" || w.Words != nil || w.Role != "" || w.Not
	compares := w.Op != "" || w.Value != nil || w.Field != "" && !means
	forms := slices.DeleteFunc([]bool{means, compares, w.Any != nil, w.All != nil}, func(used bool) bool { return !used })
	switch {
	case len(forms) != 1:
		return nil, errForm
	case w.Any != nil:
		parts, err := decodeParts(w.Any, depth+1)
		return Any(parts), err
	case w.All != nil:
		parts, err := decodeParts(w.All, depth+1)
		return All(parts), err
	case compares:
		return w.condition()
	case !slices.Contains([]Role{Quality, Feature, Kind, Name, Topic}, w.Role):
		return nil, errors.New("as must be kind, name, feature or topic")
	}
	return Meaning{Means: w.Means, Words: w.Words.texts(), Role: w.Role, Field: w.Field, Not: w.Not}, checkText("means", w.Means)
}

func decodeParts(encoded []json.RawMessage, depth int) (parts []Criterion, err error) {
	if len(encoded) == 0 || len(encoded) > MaxTests || depth > maxDepth {
		return nil, fmt.Errorf("any and all take 1 to %d criteria, nested at most %d deep", MaxTests, maxDepth)
	}
	parts = make([]Criterion, len(encoded))
	for i, data := range encoded {
		if parts[i], err = decode(data, depth); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (w wireCriterion) condition() (Test, error) {
	c := Condition{Field: strings.TrimSpace(w.Field), Op: Op(filter.Condition{Op: w.Op}.Operator()), Values: w.Value}
	switch c.Op {
	case "":
		return nil, fmt.Errorf("unknown op %.40q; valid ops: %s", w.Op, strings.Trim(fmt.Sprint(ops), "[]"))
	case Exists, Missing:
		return c.presence()
	default:
	}
	if len(c.Values) == 0 {
		return nil, fmt.Errorf(`%s needs a value; to find empty fields use op "missing"`, c.Op)
	}
	if c.Field == "" && (c.Op == Contains || c.Op == NotContains) {
		return Words{Any: w.Value.texts(), Not: c.Op == NotContains}, nil
	}
	return c, c.check()
}

// presence reads exists and missing, which the value false turns round.
func (c Condition) presence() (Test, error) {
	switch given := join(c.Values, ","); {
	case c.Field == "" || given != "" && given != "true" && given != "false":
		return nil, fmt.Errorf("%s takes a field and no value", c.Op)
	case (given == "false") == (c.Op == Exists):
		return Condition{Field: c.Field, Op: Missing}, nil
	}
	return Condition{Field: c.Field, Op: Exists}, nil
}

func (c Condition) check() error {
	switch {
	case c.Op == Between && len(c.Values) != 2, c.Reversed():
		return errors.New("between takes a list of two values: the lowest, then the highest")
	case c.Op.Orders() && c.Op != Between && len(c.Values) > 1:
		return fmt.Errorf("%s takes one value, not a list", c.Op)
	case c.Op.Orders() && !c.Numeric() && !c.Dated():
		return fmt.Errorf(`%s needs a number or a date, such as 30, "$30", "2 kg" or "2026-03-31", not %.80q`, c.Op, join(c.Values, ", "))
	case c.Field == "" && (c.Op == StartsWith || !c.Numeric() && !c.Dated()):
		return fmt.Errorf(`%s on text needs a field; to look anywhere in the row use op "contains"`, c.Op)
	}
	return nil
}
