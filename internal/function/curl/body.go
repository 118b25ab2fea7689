package curl

import (
	"encoding/json"
	"html"
	"mime"
	"slices"
	"strings"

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
		return b.jsonFields(parseJSON([]byte(body))), nil
	}
	if form, ok := decodeForm(body); ok && (declared == "" || mediaType == formType) {
		b.value.BodyType = function.BodyForm
		b.dropContentType(formType)
		return b.textFields(form), nil
	}
	if declared == "" {
		b.headers = append(slices.DeleteFunc(b.headers, isContentType), field{"Content-Type", formType})
	}
	b.value.BodyType = function.BodyText
	switch {
	case strings.HasPrefix(strings.TrimSpace(body), "<") && xmlLeaf().MatchString(body):
		b.value.BodyType, b.value.Param = function.BodyXML, function.String(b.xmlTemplate(body))
	case looksJSON && !lineDelimited().MatchString(mediaType) && !json.Valid([]byte(body)):
		b.warn("The body is not valid JSON, so it is sent as written and has no parameters.")
		fallthrough
	case b.secretSpans(body) != nil:
		b.value.Param = function.String(b.constantText(body))
	default:
		b.value.Param = function.String(b.parameter("body", function.String(body)))
	}
	return nil, nil
}

var (
	jsonStart     = pattern(`^\s*[{[]`)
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
		if name, _, _ := strings.Cut(pair, "="); pair != "" && (!ok || strings.ContainsAny(name, "<{\"\n")) {
			return nil, false
		}
		if ok {
			form = append(form, f)
		}
	}
	return form, form != nil
}

func (b *builder) multipartFields(mediaType string) function.Object {
	b.value.BodyType = function.BodyMultipart
	if mediaType != "" && mediaType != "multipart/form-data" {
		b.warn("The form parts are sent as multipart/form-data, not as %s.", mediaType)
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

// repairJSON mends what editors and pages do to JSON, if the result is valid and the original is not.
func (b *builder) repairJSON(body string) string {
	if json.Valid([]byte(body)) {
		return body
	}
	spaced := stringOrSpace().ReplaceAllStringFunc(body, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return " "
	})
	for _, repair := range []struct{ result, warning string }{
		{spaced, "Non-breaking spaces in the JSON body were read as ordinary ones."},
		{structuralQuote().ReplaceAllString(structuralQuote().ReplaceAllString(spaced, `$1"$2`), `$1"$2`), curlyJSON},
		{strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "″", `"`).Replace(spaced), curlyJSON},
		{strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(spaced), "Backslashes before the JSON body's quotes, which only Windows needs, were removed."},
		{strings.ReplaceAll(spaced, "\\\n", "\n"), "Line continuations inside the JSON body were removed."},
	} {
		if json.Valid([]byte(repair.result)) {
			b.warn("%s", repair.warning)
			return repair.result
		}
	}
	return body
}

// stringOrSpace matches a non-breaking space, or a whole string so as to pass over those inside it.
var stringOrSpace = pattern(`"(?:[^"\\]|\\.)*"|\x{a0}`)

const curlyJSON = "Typographic quotes in the JSON body were read as plain ones."

// structuralQuote is a typographic quote next to JSON's punctuation. One in the middle of a sentence is data.
var structuralQuote = pattern(`(?:([{[,:]\s*)[“”„″]|[“”„″](\s*[]},:]))`)

// xmlLeaf matches an element that holds only text, or a section in which markup does not count.
var xmlLeaf = pattern(`(?s:<!\[CDATA\[.*?]]>|<!--.*?-->)|<(?:[\w.-]+:)?([\w.-]+)(?:\s[^<>]*)?>([^<]*[^<\s][^<]*)</`)

// xmlTemplate makes a parameter of each element that holds only a line of text.
func (b *builder) xmlTemplate(body string) string {
	var template strings.Builder
	end := 0
	for _, at := range xmlLeaf().FindAllStringSubmatchIndex(body, -1) {
		if at[2] < 0 {
			continue
		}
		name, text := body[at[2]:at[3]], body[at[4]:at[5]]
		var placeholder string
		switch {
		case b.isSecret(name, text):
			placeholder = b.parameters.AddSecret(name, html.UnescapeString(text))
		case strings.ContainsAny(text, "&>\"'\n\t\r") || body[at[4]-2] == '/': // It could be escaped in more than one way.
			continue
		case len(b.samples) >= maxFlattened:
			continue
		default:
			placeholder = b.parameter(name, function.String(text))
		}
		template.WriteString(b.constantText(body[end:at[4]]) + placeholder)
		end = at[5]
	}
	return template.String() + b.constantText(body[end:])
}
