package dashboard

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
)

// A parameter is what the editor shows of one. Was is its name in the draft, where the rest of its schema is.
type parameter struct {
	Was, Name, Type, Description string
	Required                     bool
	Choices                      []string
}

func (d draft) schema() gjson.Result {
	schema := gjson.GetBytes(d, "parameters")
	if schema.Type == gjson.String {
		return gjson.Parse(schema.Str)
	}
	return schema
}

func (d draft) parameters() (all []parameter) {
	required := d.schema().Get("required").Array()
	for name, property := range d.schema().Get("properties").ForEach {
		p := parameter{
			Was: name.Str, Name: name.Str, Type: property.Get("type").Str, Description: strings.Join(strings.Fields(property.Get("description").Str), " "),
			Required: slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str }),
		}
		for _, choice := range property.Get("enum").Array() {
			p.Choices = append(p.Choices, choice.String())
		}
		all = append(all, p)
	}
	return all
}

// draftNames says what the names in a draft's placeholders stand for.
type draftNames struct {
	// placeholders has each name once, in order, and uses counts them.
	placeholders []string
	uses         map[string]int
	parameters   map[string]parameter
	secrets      map[string]bool
}

func (d draft) names() draftNames {
	names := draftNames{uses: map[string]int{}, parameters: map[string]parameter{}, secrets: map[string]bool{}}
	for _, place := range []string{"url", "query", "param", "headers"} {
		found, _ := request.Placeholders(json.RawMessage(d.template(place).Raw))
		for _, name := range found {
			names.uses[name]++
			if names.uses[name] == 1 {
				names.placeholders = append(names.placeholders, name)
			}
		}
	}
	for _, p := range d.parameters() {
		names.parameters[p.Name] = p
	}
	for name := range d.template("secrets").Map() {
		names.secrets[name] = true
	}
	return names
}

// callVariables are the placeholders that neither a model nor errand fills.
func (n draftNames) callVariables() []string {
	return slices.DeleteFunc(slices.Clone(n.placeholders), func(name string) bool {
		_, isParameter := n.parameters[name]
		return isParameter || n.secrets[name] || request.IsGenerated(name)
	})
}

// phoneVariables are the call variables that a call from a voice platform brings.
var phoneVariables = []string{"from_number", "to_number", "call_id", "call_sid", "direction"}

// OfferedVariables are suggested for a value that comes from the call.
func (draft) OfferedVariables() []string {
	return slices.Concat(phoneVariables, []string{request.UUID, request.Timestamp, request.DateTime, request.Date})
}

var notInParameterName = regexp.MustCompile(`\W+`)

func parameterNameFor(field string) string {
	name := strings.Trim(notInParameterName.ReplaceAllString(field, "_"), "_")
	if name != "" && !request.UsableArgumentName(name) {
		return "value_" + name
	}
	return name
}

// namedBy gives the parameters and call variables that have the row of a field to describe them.
func namedBy(rows []requestValue) map[string]bool {
	named := map[string]bool{}
	for _, row := range rows {
		if row.Place != "" && (row.Source == fromModel || row.Source == fromCall) {
			named[row.Variable] = true
		}
	}
	return named
}

// placeholderRows describes the other names: those in the URL or in a template, and parameters that nothing uses.
func (d draft) placeholderRows(fields []requestValue) (rows []requestValue) {
	names, named := d.names(), namedBy(fields)
	for _, p := range d.parameters() {
		if !named[p.Name] {
			rows = append(rows, requestValue{
				Name: p.Name, Variable: p.Name, Source: fromModel, Type: p.Type, Description: p.Description, Required: p.Required, Unused: names.uses[p.Name] == 0,
			})
		}
	}
	for _, name := range names.callVariables() {
		if !named[name] {
			rows = append(rows, requestValue{Name: name, Variable: name, Source: fromCall, Type: "string", Required: true})
		}
	}
	return rows
}

// withParameters gives the draft, which is an edit of before, exactly the parameters that its rows and placeholders ask for.
func (d draft) withParameters(before draft, rows []requestValue) (draft, error) {
	wanted, err := d.wantedParameters(before, rows)
	if err != nil {
		return nil, err
	}
	declared := before.parameters()
	position := func(p parameter) uint { // a new one, at -1, comes last
		return uint(slices.IndexFunc(declared, func(old parameter) bool { return old.Name == p.Was }))
	}
	slices.SortStableFunc(wanted, func(a, b parameter) int { return cmp.Compare(position(a), position(b)) })
	if slices.EqualFunc(wanted, declared, parameter.looksLike) {
		return d, nil
	}
	tool, was := request.Members(d), before.names().parameters
	tool.Set("parameters", before.schemaWith(wanted, was))
	for _, p := range wanted {
		if p.Type != was[p.Was].Type {
			tool.Set("value", request.Retyped(tool.Get("value"), p.Name, p.Type))
		}
	}
	return draft(tool.JSON()), nil
}

func (p parameter) looksLike(other parameter) bool {
	return p.Was == other.Was && p.Name == other.Name && p.Type == other.Type && p.Description == other.Description && p.Required == other.Required
}

func (d draft) wantedParameters(before draft, rows []requestValue) (wanted []parameter, err error) {
	now, was, shown := d.names(), before.names(), byPosition(before.Fields())
	byField, described := namedBy(rows), map[string]valueSource{}
	for _, row := range rows {
		name := row.Variable
		_, wasParameter := was.parameters[name]
		staysUnused := wasParameter && was.uses[name] == 0
		isOutdated := row.Place == "" && (byField[name] || now.uses[name] == 0 && !staysUnused)
		if isOutdated || row.Source != fromModel && row.Source != fromCall {
			continue
		}
		if other := described[name]; other != "" && other != row.Source {
			return nil, row.refuse("variable", "%s cannot come both from the model and from the call. Give the model's parameter another name", name)
		}
		described[name] = row.Source
		if row.Source == fromCall {
			continue
		}
		if !request.UsableName(strings.ReplaceAll(name, ".", "_")) {
			return nil, row.refuse("variable", "A parameter's name has up to %d letters, digits and _, and starts with a letter", request.MaxNameLength)
		}
		if slices.ContainsFunc(wanted, func(p parameter) bool { return p.Name == name }) {
			return nil, row.refuse("variable", "Two parameters are named %s. To send one twice, make this value the template %%(%[1]s)s", name)
		}
		p := parameter{Was: name, Name: name, Type: row.Type, Description: row.Description, Required: row.Required}
		if old := shown[row.Was]; old.Source == fromModel {
			p.Was = old.Variable
		}
		wanted = append(wanted, p)
	}
	// A placeholder that was just typed has no row yet. It is the model's to fill, unless its name says otherwise.
	for _, name := range now.placeholders {
		old, wasParameter := was.parameters[name]
		isKnown := was.uses[name] > 0 || now.secrets[name] || request.IsGenerated(name) || slices.Contains(phoneVariables, name)
		switch {
		case described[name] != "":
		case wasParameter:
			wanted = append(wanted, old)
		case !isKnown:
			wanted = append(wanted, parameter{Name: name, Type: "string", Required: true})
		}
	}
	return wanted, nil
}

// Fields gives the rows of every place.
func (d draft) Fields() (rows []requestValue) {
	for _, place := range valuePlaces {
		rows = append(rows, d.Values(place)...)
	}
	return rows
}

func (d draft) schemaWith(wanted []parameter, declared map[string]parameter) json.RawMessage {
	schema := request.Members([]byte(d.schema().Raw))
	before := request.Members(schema.Get("properties"))
	isNumeric := func(p parameter) bool { return p.Type == "integer" || p.Type == "number" }
	var properties request.Object
	required := []string{}
	for _, p := range wanted {
		property, was := request.Members(before.Get(p.Was)), declared[p.Was]
		if p.Type != was.Type {
			if !isNumeric(p) || !isNumeric(was) { // its choices, pattern and bounds were for the old type
				property = slices.DeleteFunc(property, func(m request.Member) bool { return m.Name != "description" })
			}
			overlay(&property, "type", p.Type, true)
		}
		if p.Description != was.Description {
			overlay(&property, "description", p.Description, true)
		}
		properties.Set(p.Name, property.JSON())
		if p.Required {
			required = append(required, p.Name)
		}
	}
	schema.Set("type", request.String("object"))
	schema.Set("properties", properties.JSON())
	schema.Set("required", asJSON(text(required)))
	return schema.JSON()
}
