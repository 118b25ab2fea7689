package curl

import (
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// bodyFields sets the body's type, and returns its fields. A body that has none goes straight into Param.
func (b *builder) bodyFields() (_ request.Object, err error) {
	mediaType, settings, _ := mime.ParseMediaType(b.headers.get("Content-Type"))
	if b.body != nil && mediaType == "multipart/form-data" && settings["boundary"] != "" {
		if b.parts, err = readParts(*b.body, settings["boundary"]); err != nil {
			return nil, err
		}
	}
	switch {
	case b.parts != nil:
		return b.multipartFields(mediaType), nil
	case b.body == nil || *b.body == "":
		b.value.BodyType = request.BodyNone
		return nil, nil
	}
	return b.dataFields(*b.body, mediaType)
}

// dataFields reads a body as JSON if it can, else as a form, else as text.
func (b *builder) dataFields(body, mediaType string) (request.Object, error) {
	undeclared := b.headers.get("Content-Type") == ""
	saysJSON, looksJSON := strings.Contains(mediaType, "json"), jsonStart.MatchString(body)
	if saysJSON || looksJSON && undeclared {
		body = b.repairJSON(body)
	}
	// One line of NDJSON is JSON too, but needs its newline.
	meantJSON := (saysJSON || looksJSON) && !lineDelimited.MatchString(mediaType)
	if meantJSON && isPlainJSON(body) {
		b.value.BodyType = request.BodyJSON
		b.dropContentType(jsonType)
		return b.jsonFields(gjson.Parse(body)), nil
	}
	meantForm := undeclared || mediaType == formType
	if form, ok := decodeForm(body); ok && meantForm {
		b.value.BodyType = request.BodyForm
		b.dropContentType(formType)
		return b.textFields(form), nil
	}
	if meantJSON && looksJSON {
		if err := b.reportBrokenJSON(body); err != nil {
			return nil, err
		}
	}
	if undeclared && !slices.Contains(b.withheld, "Content-Type") {
		b.headers = append(slices.DeleteFunc(b.headers, isContentType), field{"Content-Type", formType})
	}
	b.value.BodyType = request.BodyText
	b.value.Param = request.String(b.textTemplate(body))
	return nil, nil
}

// textTemplate returns the template for a body that is sent as text, with as many parameters as its syntax allows.
func (b *builder) textTemplate(body string) string {
	switch {
	case strings.HasPrefix(strings.TrimSpace(body), "<") && xmlLeaf.MatchString(body):
		b.value.BodyType = request.BodyXML
		return b.xmlTemplate(body)
	case strings.HasPrefix(b.headers.get("Content-Type"), formType) && looseForm.MatchString(body) && !isBinary(formDecode(body)):
		return b.looseFormTemplate(body)
	case b.secretSpans(body) != nil:
		b.warnings.Addf("The body holds a credential and has no fields, so it is sent as written and has no parameters.")
		return b.secretBody(body)
	}
	return b.parameter("body", request.String(body))
}

var (
	jsonStart = regexp.MustCompile(`^\s*[{[]`)
	// looseForm is a form in which some words may have no value, as in debug&id=1.
	looseForm     = regexp.MustCompile(`^[\w.%[\]-]+(?:=[^&\n]*)?(?:&[\w.%[\]-]+(?:=[^&\n]*)?)+$`)
	lineDelimited = regexp.MustCompile(`ndjson|jsonl|json-seq`)
)

func isContentType(h field) bool { return strings.EqualFold(h.name, "Content-Type") }

// dropContentType removes a header that says only what the body's type implies.
func (b *builder) dropContentType(implied string) {
	b.headers = slices.DeleteFunc(b.headers, func(h field) bool { return isContentType(h) && h.value == implied })
}

func (b *builder) multipartFields(mediaType string) request.Object {
	b.value.BodyType = request.BodyMultipart
	if mediaType != "" && mediaType != "multipart/form-data" {
		b.warnings.Addf("The form parts are sent as multipart/form-data, not as %s.", mediaType)
	}
	b.headers = slices.DeleteFunc(b.headers, isContentType)
	var form fields
	for _, p := range b.parts {
		form = append(form, p.field)
		if p.Part != (request.Part{}) {
			if b.value.Parts == nil {
				b.value.Parts = map[string]request.Part{}
			}
			b.value.Parts[p.name] = p.Part
		}
	}
	return b.textFields(form)
}
