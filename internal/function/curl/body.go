package curl

import (
	"mime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/function"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

// bodyFields sets the body's type, and returns its fields. A body that has none goes straight into Param.
func (b *builder) bodyFields() (function.Object, error) {
	declared := b.headers.get("Content-Type")
	mediaType, settings, _ := mime.ParseMediaType(declared)
	if b.body != nil && mediaType == "multipart/form-data" && settings["boundary"] != "" {
		var err error
		if b.parts, err = readParts(*b.body, settings["boundary"]); err != nil {
			return nil, err
		}
	}
	if b.parts != nil {
		return b.multipartFields(mediaType), nil
	}
	if b.body == nil || *b.body == "" {
		b.value.BodyType = function.BodyNone
		if b.method == "GET" || b.method == "DELETE" {
			b.dropContentType(jsonType)
		}
		return nil, nil
	}
	body, saysJSON := *b.body, strings.Contains(mediaType, "json")
	looksJSON := jsonStart().MatchString(body)
	if saysJSON || looksJSON && declared == "" {
		body = b.repairJSON(body)
	}
	// One line of NDJSON is JSON too, but needs its newline.
	if (saysJSON || looksJSON && mediaType != formType) && !lineDelimited().MatchString(mediaType) && isPlainJSON(body) {
		b.value.BodyType = function.BodyJSON
		b.dropContentType(jsonType)
		return b.jsonFields(gjson.Parse(body)), nil
	}
	if form, ok := decodeForm(body); ok && (declared == "" || mediaType == formType) {
		b.value.BodyType = function.BodyForm
		b.dropContentType(formType)
		return b.textFields(form), nil
	}
	if declared == "" {
		b.headers = append(slices.DeleteFunc(b.headers, isContentType), field{"Content-Type", formType})
	}
	if looksJSON && !lineDelimited().MatchString(mediaType) {
		if err := b.reportBrokenJSON(body); err != nil {
			return nil, err
		}
	}
	b.value.BodyType = function.BodyText
	switch {
	case strings.HasPrefix(strings.TrimSpace(body), "<") && xmlLeaf().MatchString(body):
		b.value.BodyType, b.value.Param = function.BodyXML, function.String(b.xmlTemplate(body))
	case b.secretSpans(body) != nil && (declared == "" || mediaType == formType) && looseForm().MatchString(body) &&
		!isBinary(formDecode(body)):
		b.value.Param = function.String(b.looseFormTemplate(body))
	case b.secretSpans(body) != nil:
		b.warnings.Addf("The body holds a credential and has no fields, so it is sent as written and has no parameters.")
		b.value.Param = function.String(b.secretBody(body))
	default:
		b.value.Param = function.String(b.parameter("body", function.String(body)))
	}
	return nil, nil
}

var (
	jsonStart = pattern(`^\s*[{[]`)
	// looseForm is a form in which some words may have no value, as in debug&id=1.
	looseForm     = pattern(`^[\w.%[\]-]+(?:=[^&\n]*)?(?:&[\w.%[\]-]+(?:=[^&\n]*)?)+$`)
	lineDelimited = pattern(`ndjson|jsonl|json-seq`)
)

func isContentType(h field) bool { return strings.EqualFold(h.name, "Content-Type") }

// dropContentType removes a header that says only what the body's type implies.
func (b *builder) dropContentType(implied string) {
	b.headers = slices.DeleteFunc(b.headers, func(h field) bool { return isContentType(h) && strings.EqualFold(h.value, implied) })
}

func decodeForm(body string) (fields, bool) {
	var form fields
	for pair := range strings.SplitSeq(body, "&") {
		f, ok := decodePair(pair)
		ok = ok || pair == "=" // Insomnia exports its empty rows.
		if name, _, _ := strings.Cut(pair, "="); pair != "" && (!ok || strings.ContainsAny(name, "<{\"\n")) {
			return nil, false
		}
		if ok {
			form = append(form, f)
		}
	}
	return form, form != nil
}

// looseFormTemplate returns a form as text, with a placeholder for each value, so that its bare words keep their places.
func (b *builder) looseFormTemplate(body string) string {
	pairs := strings.Split(body, "&")
	for i, pair := range pairs {
		written, _, named := strings.Cut(pair, "=")
		if !named {
			pairs[i] = b.constantText(pair)
			continue
		}
		name, value := formDecode(written), formDecode(pair[len(written)+1:])
		if pairs[i] = function.Escape(written + "="); b.isSecret(name, value) {
			b.warnOfCredential(name)
			pairs[i] += b.parameters.AddSecret(name, value)
		} else {
			pairs[i] += b.parameter(name, function.String(value))
		}
	}
	return strings.Join(pairs, "&")
}

func (b *builder) multipartFields(mediaType string) function.Object {
	b.value.BodyType = function.BodyMultipart
	if mediaType != "" && mediaType != "multipart/form-data" {
		b.warnings.Addf("The form parts are sent as multipart/form-data, not as %s.", mediaType)
	}
	b.headers = slices.DeleteFunc(b.headers, isContentType)
	var form fields
	for _, p := range b.parts {
		form = append(form, p.field)
		if p.contentType != "" {
			if b.value.Parts == nil {
				b.value.Parts = map[string]function.Part{}
			}
			b.value.Parts[p.name] = function.Part{ContentType: p.contentType}
		}
	}
	return b.textFields(form)
}
