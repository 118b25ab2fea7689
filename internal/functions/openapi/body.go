package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

// bodyTypes are the ways to send a body, the easiest for a model first.
var bodyTypes = []request.BodyType{request.BodyJSON, request.BodyForm, request.BodyMultipart, request.BodyText, request.BodyBinary, request.BodyNone}

// bodyTypeOf returns how a function would send a media type: BodyNone for not at all.
func bodyTypeOf(mediaType string) request.BodyType {
	bare, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	bare = strings.TrimSpace(bare)
	switch {
	case bare == formType:
		return request.BodyForm
	case bare == multipartType:
		return request.BodyMultipart
	case containsAny(bare, "multipart/", "protobuf", "msgpack", "cbor"): // encodings that no model can write
		return request.BodyNone
	case containsAny(bare, "image/", "audio/", "video/", "font/", "/pdf", "zip", "-tar", "officedocument", "octet-stream"):
		return request.BodyBinary
	case strings.HasSuffix(bare, "/json"), strings.HasSuffix(bare, "+json"), strings.HasSuffix(bare, "/*"):
		return request.BodyJSON
	}
	return request.BodyText
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func bestMediaType(offered []string) string {
	if i := slices.IndexFunc(offered, func(mediaType string) bool { return strings.HasPrefix(mediaType+";", jsonType+";") }); i >= 0 {
		return offered[i]
	}
	return slices.MinFunc(offered, func(a, b string) int {
		return slices.Index(bodyTypes, bodyTypeOf(a)) - slices.Index(bodyTypes, bodyTypeOf(b))
	})
}

func (b *builder) addBody(declared []*node) error {
	if b.importer.swagger {
		return b.addSwaggerBody(declared)
	}
	body, err := b.importer.resolve(b.operation.get("requestBody"))
	var offered []string
	for mediaType := range body.get("content").members() {
		offered = append(offered, mediaType)
	}
	if err != nil || offered == nil {
		return err
	}
	mediaType := bestMediaType(offered)
	content := body.get("content").get(mediaType)
	return b.addContent(mediaType, len(offered), body, content.get("schema"), content.get("encoding"))
}

// addSwaggerBody reads 2.0's bodies, which are parameters.
func (b *builder) addSwaggerBody(declared []*node) error {
	consumes := cmp.Or(b.operation.get("consumes"), b.importer.get("consumes")).texts()
	mediaType := formType
	if slices.ContainsFunc(declared, func(p *node) bool { return p.get("type").text() == "file" }) ||
		slices.Contains(consumes, multipartType) && !slices.Contains(consumes, formType) {
		mediaType = multipartType
	}
	for _, p := range declared {
		switch p.get("in").text() {
		case "body":
			if consumes == nil {
				consumes = []string{jsonType}
			}
			return b.addContent(bestMediaType(consumes), len(consumes), p, p.get("schema"), nil)
		case "formData":
			in, _, err := b.parameterInput(p)
			if err != nil {
				return err
			}
			in.in = "body"
			b.value.BodyType = bodyTypeOf(mediaType)
			if err := b.addField(in, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// addContent makes an argument of each of the body's fields or, where it has no fixed ones, of the whole body.
func (b *builder) addContent(mediaType string, choices int, body, schema, encodings *node) error {
	s, err := b.importer.shapeOf(schema)
	if err != nil {
		return err
	}
	whole := input{name: "body", in: "request", description: body.get("description").text(), required: true, shape: s}
	if err := b.setBodyType(mediaType, choices, s); err != nil {
		return err
	}
	switch bodyType := b.value.BodyType; {
	case bodyType == request.BodyBinary:
		whole.shape, whole.description = plainShape("string"), describeFile(whole.description)
	case bodyType == request.BodyText:
		whole.shape, whole.description = plainShape("string"), strings.TrimSpace("The request's body, as "+mediaType+" text. "+whole.description)
	case b.hasFixedFields(s):
		return b.addFields(whole, encodings)
	case bodyType != request.BodyJSON && !s.is("object") && s.variants() == nil:
		whole.shape = plainShape("object")
	case s.isEmptyObject():
		b.value.Param = []byte("{}")
		return nil
	}
	_, placeholder, err := b.argument(whole)
	b.value.Param = request.String(placeholder)
	return err
}

// setBodyType also sets the Content-Type, unless the body's type implies it, or it must follow a file of several choices.
func (b *builder) setBodyType(mediaType string, choices int, s shape) error {
	bodyType, isRange := bodyTypeOf(mediaType), strings.Contains(mediaType, "*")
	switch {
	case bodyType == request.BodyNone:
		return fmt.Errorf("its body is %.60s, which a model cannot write", mediaType)
	case isRange && s.isFile():
		bodyType = request.BodyBinary
	case isRange && bodyType == request.BodyJSON:
		mediaType = jsonType
	}
	b.value.BodyType = bodyType
	followsFile := bodyType == request.BodyBinary && (isRange || choices > 1)
	if !followsFile && bodyType != request.BodyMultipart && mediaType != jsonType && mediaType != formType {
		b.headers.Set("Content-Type", request.String(request.Escape(mediaType)))
	}
	return nil
}

func plainShape(jsonType string) shape {
	return shape{sources: []*node{literal(`{"type":%q}`, jsonType)}}
}

// hasFixedFields tells whether a body is an object whose properties are all that it can hold.
func (b *builder) hasFixedFields(s shape) bool {
	if s.names == nil || s.get("additionalProperties").isObject() && len(s.get("additionalProperties").list()) > 0 {
		return false
	}
	return !slices.ContainsFunc(s.variants(), func(variant *node) bool {
		v, err := b.importer.shapeOf(variant)
		return err != nil || slices.ContainsFunc(v.names, func(name string) bool { return s.properties[name] == nil })
	})
}

// fieldsOf returns the fields of an object that a request may set.
func (b *builder) fieldsOf(object input) (fields []input, err error) {
	for _, name := range object.shape.names {
		property, err := b.importer.shapeOf(object.shape.properties[name]...)
		if err != nil {
			return nil, err
		}
		if !property.get("readOnly").isTrue() {
			fields = append(fields, input{name: name, in: "body", required: object.required && object.shape.required[name], shape: property})
		}
	}
	return fields, nil
}

// minFieldBytes is about the least that a field takes in a schema.
const minFieldBytes = len(`"name":{"type":"string"},`)

func (b *builder) addFields(body input, encodings *node) error {
	if len(body.shape.names)*minFieldBytes > b.schemas.budget {
		return errTooLarge
	}
	b.schemas.within = slices.Clone(body.shape.sources)
	body.shape.required = maps.Clone(body.shape.required)
	b.noteAlternatives(body.shape)
	fields, err := b.fieldsOf(body)
	if err != nil {
		return err
	}
	for _, field := range fields {
		if err := b.addField(field, encodings.get(field.name)); err != nil {
			return err
		}
	}
	if b.body == nil {
		b.value.Param = []byte("{}")
	}
	return nil
}

// noteAlternatives says in words which fields a body needs, since models refuse anyOf at the top of their parameters.
// The fields that every alternative needs become required.
func (b *builder) noteAlternatives(s shape) {
	var alternatives []string
	needs := map[string]int{}
	for _, variant := range s.variants() {
		v, _ := b.importer.shapeOf(variant) // hasFixedFields has read it.
		names := slices.Sorted(maps.Keys(v.required))
		if names == nil {
			return
		}
		for _, name := range names {
			needs[name]++
		}
		alternatives = append(alternatives, strings.Join(names, " and "))
	}
	for name, n := range needs {
		s.required[name] = s.required[name] || n == len(alternatives)
	}
	if alternatives != nil {
		b.note = clip("Give "+strings.Join(alternatives, ", or ")+".", maxFieldDescription)
	}
}

func (b *builder) addField(in input, encoding *node) error {
	if b.importer.isCredential(in) {
		b.addCredential(in)
		return nil
	}
	if b.takesNewKey(in) {
		b.place(in.in, in.name, draft.Placeholder(request.UUID, "string"))
		return nil
	}
	if b.value.BodyType == request.BodyJSON {
		template, err := b.opened(in, maxOpened)
		b.body = append(b.body, request.Member{Name: request.Escape(in.name), Value: template})
		return err
	}
	if b.value.BodyType == request.BodyMultipart {
		b.describePart(&in, encoding)
	}
	_, placeholder, err := b.argument(in)
	if err != nil {
		return err
	}
	b.place(in.in, in.name, placeholder)
	// An object in a form is JSON text unless its encoding gives a style, which before 3.1 means nothing for a part.
	styled := cmp.Or(encoding.get("style"), encoding.get("explode")) != nil &&
		(b.value.BodyType == request.BodyForm || !strings.HasPrefix(b.importer.get("openapi").text(), "3.0"))
	if !styled && !b.importer.swagger {
		return nil
	}
	return b.setStyle(in.name, b.styleOf(encoding, in))
}

func (b *builder) describePart(in *input, encoding *node) {
	var part request.Part
	if contentType := encoding.get("contentType").text(); !strings.ContainsAny(contentType, ",*") {
		part.ContentType = contentType
	}
	item, _ := b.importer.shapeOf(in.shape.get("items")) // A fault in it is reported when the schema is written.
	switch {
	case in.shape.isFile() || item.isFile():
		part.Filename, part.Binary = in.name, true
		in.description = describeFile(cmp.Or(in.description, in.shape.get("description").text()))
	case in.shape.is("object") || item.is("object"):
		part.ContentType = cmp.Or(part.ContentType, jsonType)
	}
	if part != (request.Part{}) {
		if b.value.Parts == nil {
			b.value.Parts = map[string]request.Part{}
		}
		b.value.Parts[in.name] = part
	}
}

func describeFile(description string) string {
	return strings.TrimSpace("A file's content, " + request.FileFormats + ". " + description)
}
