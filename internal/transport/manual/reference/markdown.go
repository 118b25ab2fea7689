package reference

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"errand/internal/core/op"
)

// Tools is the manual's page of MCP tools.
func Tools(ops []*op.Op) string {
	var page strings.Builder
	page.WriteString("# Tool reference\n\nEvery built-in MCP tool, generated from its declaration.\n\n" +
		"Each needs `agent.use` as well as its own scopes, and is also a REST route with the same input and output.\n")
	for _, o := range ops {
		if !o.Tool {
			continue
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n`%s` · %s · %s\n", o.Name, o.ToolDescription(), o.Route, scopes(o), hints(o))
		input := o.RESTSchema()
		input.PropertyOrder = slices.DeleteFunc(input.PropertyOrder, func(name string) bool {
			return !gjson.GetBytes(o.InputSchema(), "properties."+name).Exists()
		})
		writeFields(&page, input, func(string) string { return "" })
		writeResult(&page, o)
	}
	return page.String()
}

// Routes is the manual's page of REST routes.
func Routes(ops []*op.Op) string {
	var page strings.Builder
	page.WriteString("# REST reference\n\nEvery route, generated from its declaration; `/openapi.json` has the full schemas.\n\n" +
		"Keys, errors and paging are described in [Connecting clients](clients.md#rest).\n")
	ops = routed(ops)
	slices.SortStableFunc(ops, func(a, b *op.Op) int { return cmp.Compare(area(a), area(b)) })
	for i, o := range ops {
		if i == 0 || area(o) != area(ops[i-1]) {
			fmt.Fprintf(&page, "\n## /%s\n", area(o))
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s\n\n`%s` · %s\n", o.Route, o.Description, o.Name, scopes(o))
		writeFields(&page, o.RESTSchema(), func(name string) string { return strings.TrimSuffix(", "+placeOf(o, name), ", body") })
		writeResult(&page, o)
	}
	return page.String()
}

func scopes(o *op.Op) string {
	switch {
	case o.Public:
		return "no key needed"
	case o.AnyOf != 0:
		return "needs one of " + codeList(o.AnyOf.Names())
	case o.Scopes == 0:
		return "no scope of its own"
	}
	return "needs " + codeList(o.Scopes.Names())
}

func hints(o *op.Op) string {
	words := []string{"changes data"}
	if o.ReadOnly {
		words[0] = "read-only"
	}
	if o.OpenWorld {
		words = append(words, "reaches outside")
	}
	return strings.Join(words, ", ")
}

func codeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

func writeFields(page *strings.Builder, input *jsonschema.Schema, place func(name string) string) {
	if len(input.PropertyOrder) > 0 {
		page.WriteString("\n| Field | Type | Meaning |\n|---|---|---|\n")
	}
	for _, name := range input.PropertyOrder {
		field := input.Properties[name]
		kind := typeName(field) + place(name)
		if slices.Contains(input.Required, name) {
			kind += ", required"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", name, kind, strings.ReplaceAll(strings.TrimSpace(field.Description+bounds(field)), "|", `\|`))
	}
}

func typeName(s *jsonschema.Schema) string {
	switch {
	case s.Items != nil:
		return "list of " + typeName(s.Items)
	case len(s.PropertyOrder) > 0:
		return "`{" + strings.Join(s.PropertyOrder, ", ") + "}`"
	case len(s.Types) > 0:
		return strings.Join(s.Types, " or ")
	}
	return cmp.Or(s.Type, "JSON")
}

func bounds(s *jsonschema.Schema) (text string) {
	if len(s.Enum) > 0 {
		values, _ := json.Marshal(s.Enum) // strings
		text += " One of " + strings.NewReplacer(`"`, "`", ",", ", ", "[", "", "]", "").Replace(string(values)) + "."
	}
	if s.Maximum != nil {
		text += fmt.Sprintf(" At most %.12g.", *s.Maximum)
	}
	if s.MaxItems != nil {
		text += fmt.Sprintf(" At most %d items.", *s.MaxItems)
	}
	return text
}

func writeResult(page *strings.Builder, o *op.Op) {
	var names []string
	for _, name := range gjson.GetBytes(o.OutputSchema(), "properties|@keys").Array() {
		if name.Str != "" {
			names = append(names, name.Str)
		}
	}
	if len(names) > 0 {
		fmt.Fprintf(page, "\nAnswers %s.\n", codeList(names))
	}
}
