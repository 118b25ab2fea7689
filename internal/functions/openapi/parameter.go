package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// input is a value that a request carries: a parameter, a field of the body, or all of the body.
type input struct {
	name, in    string
	description string
	required    bool
	shape       shape
}

// fixedValue returns the value of a required input that leaves a model nothing to choose, such as the API's version.
func (in input) fixedValue() string {
	switch choices := in.shape.get("enum").texts(); {
	case !in.required:
		return ""
	case len(choices) == 1:
		return choices[0]
	case strings.HasSuffix(strings.ToLower(in.name), "version"):
		return in.shape.get("default").text()
	}
	return ""
}

// argument declares an input as an argument, and returns its name and placeholder.
func (b *builder) argument(in input) (name, placeholder string, err error) {
	schema, err := b.schemas.write(in.shape, 0, in.description)
	if err != nil {
		return "", "", err
	}
	name = in.name
	if b.parameters.Has(name) {
		name = in.in + "_" + name
	}
	name = b.parameters.Add(name, schema, in.required)
	return name, draft.Placeholder(name, strings.Join(in.shape.types(), " ")), nil
}

// parameterInput reads a parameter. In 2.0 it is its own schema, and in 3 it may have a media type in place of one.
func (b *builder) parameterInput(p *node) (in input, asJSON bool, err error) {
	in = input{name: p.get("name").text(), in: p.get("in").text(), description: p.get("description").text(), required: p.get("required").isTrue()}
	schema := cmp.Or(p.get("schema"), p)
	for mediaType, content := range p.get("content").members() {
		schema, asJSON = content.get("schema"), strings.Contains(mediaType, "json")
	}
	in.shape, err = b.importer.shapeOf(schema)
	return in, asJSON, err
}

// isLeftOut tells a parameter that the function has no field for.
func (b *builder) isLeftOut(in input) bool {
	switch in.in {
	case "body", "formData": // addBody reads these
		return true
	case "path":
		return in.name != "" && !strings.Contains(b.operation.path, "{"+in.name+"}")
	case "header":
		if draft.IsTransportHeader(in.name) || slices.Contains([]string{"accept", "content-type", "host"}, strings.ToLower(in.name)) {
			return true
		}
	}
	isEmptyRow := in.name == "" && !in.required // as exports from Postman keep them
	return isEmptyRow || b.carries(in.in, in.name)
}

// takesNewKey tells an idempotency key, which errand makes: a model that had to make one up would repeat itself.
func (b *builder) takesNewKey(in input) bool {
	return request.IsIdempotencyKey(in.name) && in.in != "path" && b.operation.method != http.MethodGet && !slices.Contains(b.importer.Arguments, in.name)
}

func (b *builder) addParameter(p *node) error {
	in, asJSON, err := b.parameterInput(p)
	switch {
	case err != nil || b.isLeftOut(in):
		return err
	case in.name == "" || !slices.Contains([]string{"path", "query", "header", "cookie"}, in.in):
		return fmt.Errorf("its parameter %.60q needs a name and a place: path, query, header or cookie", in.name)
	case b.importer.isCredential(in):
		b.addCredential(in)
	case b.takesNewKey(in):
		b.place(in.in, in.name, draft.Placeholder(request.UUID, "string"))
	case in.in == "header" && in.fixedValue() != "":
		b.place(in.in, in.name, request.Escape(in.fixedValue()))
	default:
		return b.addArgument(p, in, asJSON)
	}
	return nil
}

func (b *builder) addArgument(p *node, in input, asJSON bool) error {
	in.required = in.required || in.in == "path"
	name, template, err := b.argument(in)
	if err != nil {
		return err
	}
	style := b.styleOf(p, in)
	if asJSON {
		style = request.StyleJSON
	}
	// Unless a list is exploded, label and matrix only put something in front of it.
	switch spread := p.get("explode").isTrue() && (in.shape.is("array") || in.shape.is("object")); {
	case style == request.StyleLabel && !spread:
		template, style = "."+template, ""
	case style == request.StyleMatrix && !spread:
		template, style = ";"+draft.LiteralURL(in.name)+"="+template, ""
	case style == request.StyleMatrix && name != in.name:
		return fmt.Errorf("its matrix parameter %.60q has a name that a model cannot use", in.name)
	}
	b.place(in.in, in.name, template)
	if in.in == "query" {
		name = in.name
	}
	return b.setStyle(name, style)
}

// place puts a template where a parameter travels.
func (b *builder) place(in, name, template string) {
	field := request.Member{Name: request.Escape(name), Value: request.String(template)}
	b.filled[slotOf(in, name)] = in != "path"
	switch in {
	case "path":
		b.inPath[name] = template
	case "query":
		b.query = append(b.query, field)
	case "header":
		b.headers = append(b.headers, field)
	case "cookie":
		b.cookies = append(b.cookies, field.Name+"="+template)
	default:
		b.body = append(b.body, field)
	}
}

// delimitedStyles has the names of version 3, and of 2.0.
var delimitedStyles = map[string]request.Style{
	"spaceDelimited": request.StyleSpace, "ssv": request.StyleSpace, "pipeDelimited": request.StylePipe, "pipes": request.StylePipe, "tsv": request.StyleTab,
}

// styleOf reads how a parameter, or a form field's encoding, writes lists and objects. It is empty for the usual way.
func (b *builder) styleOf(p *node, in input) request.Style {
	written := p.get("style").text()
	if written == "label" || written == "matrix" {
		return request.Style(written)
	}
	if in.shape.types() != nil && !in.shape.is("array") && !in.shape.is("object") {
		return ""
	}
	named := in.in != "path" && in.in != "header" && in.in != "cookie"
	explode := named && (written == "" || written == "form")
	if flag := p.get("explode"); flag != nil {
		explode = flag.isTrue()
	}
	if b.importer.swagger {
		written = p.get("collectionFormat").text()
		explode = written == "multi"
	}
	switch {
	case written == "deepObject":
		return request.StyleDeep
	case explode && in.shape.is("array"):
		return ""
	case explode:
		return request.StyleExplode
	case delimitedStyles[written] != "":
		return delimitedStyles[written]
	case named:
		return request.StyleComma
	}
	return ""
}

func (b *builder) setStyle(name string, style request.Style) error {
	switch other, set := b.value.Styles[name]; {
	case style == "":
		return nil
	case set && other != style:
		return fmt.Errorf("it has two fields called %.60q that are written in different styles", name)
	case b.value.Styles == nil:
		b.value.Styles = map[string]request.Style{}
	}
	b.value.Styles[name] = style
	return nil
}
