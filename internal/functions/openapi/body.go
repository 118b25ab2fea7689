package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/functions/request"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

// bodyTypeOf returns how a function would send a media type, and its rank among alternatives: 0 for not at all.
func bodyTypeOf(mediaType string) (request.BodyType, int) {
	bare, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	switch bare = strings.TrimSpace(bare); {
	case bare == jsonType:
		return request.BodyJSON, 6
	case strings.HasSuffix(bare, "/json") || strings.HasSuffix(bare, "+json") || strings.HasSuffix(bare, "/*") && !isMedia(bare):
		return request.BodyJSON, 5
	case bare == formType:
		return request.BodyForm, 4
	case bare == multipartType:
		return request.BodyMultipart, 3
	case isMedia(bare):
		return request.BodyNone, 0
	case bare == "application/octet-stream":
		return request.BodyText, 1
	}
	return request.BodyText, 2
}

// isMedia tells whether a type is one that no model can write.
func isMedia(mediaType string) bool {
	return slices.ContainsFunc([]string{"image/", "audio/", "video/", "font/", "multipart/", "/pdf", "zip", "-tar", "protobuf", "msgpack", "cbor", "officedocument"},
		func(mark string) bool { return strings.Contains(mediaType, mark) })
}

func bestMediaType(offered []string) string {
	return slices.MaxFunc(offered, func(a, b string) int {
		_, rankA := bodyTypeOf(a)
		_, rankB := bodyTypeOf(b)
		return rankA - rankB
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
	return b.addContent(mediaType, body, content.get("schema"), content.get("encoding"))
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
			return b.addContent(bestMediaType(consumes), p, p.get("schema"), nil)
		case "formData":
			in, _, err := b.parameterInput(p)
			if err != nil {
				return err
			}
			in.in = "body"
			b.value.BodyType, _ = bodyTypeOf(mediaType)
			if err := b.addField(in, p); err != nil {
				return err
			}
		}
	}
	return nil
}

// addContent makes an argument of each of the body's fields or, where it has no fixed ones, of the whole body.
func (b *builder) addContent(mediaType string, body, schema, encodings *node) error {
	s, err := b.importer.shapeOf(schema)
	if err != nil {
		return err
	}
	whole := input{name: "body", in: "request", description: body.get("description").text(), required: true, shape: s}
	bodyType, rank := bodyTypeOf(mediaType)
	switch {
	case rank == 0:
		return fmt.Errorf("its body is %.60s, and a function sends only text", mediaType)
	case strings.Contains(mediaType, "*") && s.isFile():
		bodyType, mediaType = request.BodyText, "application/octet-stream"
	case strings.Contains(mediaType, "*"):
		mediaType = jsonType
	}
	b.value.BodyType = bodyType
	if bodyType != request.BodyMultipart && mediaType != jsonType && mediaType != formType {
		b.headers.Set("Content-Type", request.String(request.Escape(mediaType)))
	}
	switch {
	case bodyType == request.BodyText:
		whole.shape, whole.description = plainShape("string"), strings.TrimSpace("The request's body, as "+mediaType+" text. "+whole.description)
		if s.isFile() {
			b.warnOfFile()
		}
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

func (b *builder) addFields(body input, encodings *node) error {
	b.schemas.within = slices.Clone(body.shape.sources)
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
		part.Filename = in.name
		in.description = strings.TrimSpace("A file's contents, as text. " + cmp.Or(in.description, in.shape.get("description").text()))
		b.warnOfFile()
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

func (b *builder) warnOfFile() {
	b.importer.Warnings.Addf("%s uploads a file, and its function can send only a file of text.", b.operation)
}
