package request

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var contentTypes = map[BodyType]string{
	BodyJSON:      "application/json",
	BodyForm:      "application/x-www-form-urlencoded",
	BodyMultipart: "multipart/form-data",
	BodyXML:       "application/xml",
	BodyText:      "text/plain; charset=utf-8",
	BodyBinary:    "", // it follows the file
	BodyNone:      "",
}

// bodyTypeOf says which syntax a Content-Type announces.
func bodyTypeOf(contentType string) BodyType {
	mediaType, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	mediaType = strings.TrimSpace(mediaType)
	switch {
	case strings.HasSuffix(mediaType, "json"):
		return BodyJSON
	case strings.HasSuffix(mediaType, "xml"):
		return BodyXML
	case mediaType == contentTypes[BodyForm]:
		return BodyForm
	case mediaType == contentTypes[BodyMultipart]:
		return BodyMultipart
	}
	return BodyText
}

// compileBody decides where Param goes. It follows compileHeaders, since a Content-Type may choose the body's type.
func (c *Compiled) compileBody(where string) error {
	contentType, known := contentTypes[cmp.Or(c.Value.BodyType, BodyJSON)]
	if !known {
		return fmt.Errorf("%s.body_type must be one of json, form, multipart, xml, text, binary, none", where)
	}
	// A GET has the header although it has no body, as the api_tools format specifies. Importers say body_type none.
	bareDelete := c.method == "DELETE" && c.Value.BodyType == ""
	if contentType != "" && !bareDelete && c.header["Content-Type"] == nil {
		c.header.Set("Content-Type", contentType)
	}
	announced := bodyTypeOf(c.header.Get("Content-Type"))
	c.bodyType = c.Value.BodyType
	switch {
	case c.bodyType != "":
	case c.method == "GET" || c.method == "DELETE":
		c.bodyType = BodyNone
	case announced == BodyForm || announced == BodyMultipart:
		c.bodyType = announced
	default:
		c.bodyType = BodyJSON
	}
	if c.bodyType.IsWhole() {
		return c.compileTextBody(announced, where+".param")
	}
	param, err := parseTemplate(c.Value.Param, where+".param")
	if errors.Is(err, errNotJSONText) {
		return fmt.Errorf("%w; to send it as it is, set body_type to text or xml", err)
	}
	if err != nil {
		return err
	}
	if !param.holdsFields() && (c.bodyType != BodyJSON || c.Value.BodyType == "" && param.kind != listNode) {
		return fmt.Errorf("%s.param must be an object", where)
	}
	if c.bodyType == BodyNone {
		c.query = append(c.query, param)
		param = node{}
	}
	c.body = param
	return nil
}

func (c *Compiled) compileTextBody(announced BodyType, where string) error {
	v := gjson.ParseBytes(c.Value.Param)
	if v.Type != gjson.String && v.Type != gjson.Null {
		return fmt.Errorf("%s must be a string when body_type is %s", where, c.bodyType)
	}
	t, err := parseText(v.Str)
	if err != nil {
		return fmt.Errorf("%s %w", where, err)
	}
	c.body, c.textSyntax = node{kind: textNode, text: t}, announced
	if c.bodyType == BodyXML {
		c.textSyntax = BodyXML
	}
	return nil
}

// markInQuery moves the fields that InQuery names from the body to the query.
func (c *Compiled) markInQuery(where string) error {
	if c.bodyType == BodyNone || len(c.Value.InQuery) == 0 {
		return nil
	}
	isMarked := map[string]bool{}
	for _, field := range c.body.children {
		isMarked[Escape(field.name)], isMarked[field.name] = false, false
	}
	for _, name := range c.Value.InQuery {
		if _, exists := isMarked[name]; !exists || c.body.kind != objectNode {
			return fmt.Errorf("%s.in_query names %q, which is no field of param", where, name)
		}
		isMarked[name] = true
	}
	marked := node{kind: objectNode}
	c.body.children = slices.DeleteFunc(c.body.children, func(field node) bool {
		moves := isMarked[field.name] || isMarked[Escape(field.name)]
		if moves {
			marked.children = append(marked.children, field)
		}
		return moves
	})
	c.query = append(c.query, marked)
	return nil
}

func (c *Compiled) fillBody(out *Outgoing, vs *values) (err error) {
	switch c.bodyType {
	case BodyJSON:
		out.Body, _, err = c.body.appendJSON(make([]byte, 0, 256), vs)
	case BodyForm:
		out.Body, err = c.appendFields(nil, &c.body, vs)
		out.Body = bytes.TrimPrefix(out.Body, []byte("&"))
	case BodyMultipart:
		err = c.fillMultipart(out, vs)
	case BodyText, BodyXML:
		out.Body, _, err = c.body.text.fill(nil, vs, c.appendToText)
	case BodyBinary:
		err = c.fillBinary(out, vs)
	case BodyNone:
	}
	return err
}

// appendToText escapes a value for the syntax that a text body announces, so that it stays a value there too.
func (c *Compiled) appendToText(b []byte, _ string, v gjson.Result) []byte {
	switch {
	case len(c.body.text) == 1: // the argument is the whole document
	case c.textSyntax == BodyXML:
		return appendXML(b, plain(v))
	case c.textSyntax == BodyForm:
		return append(b, escapeQuery(plain(v))...)
	case c.textSyntax == BodyJSON && insideJSONString(b):
		quoted := String(plain(v))
		return append(b, quoted[1:len(quoted)-1]...)
	case c.textSyntax == BodyJSON:
		return appendValue(b, v)
	}
	return append(b, plain(v)...)
}

func appendXML(b []byte, s string) []byte {
	if bytes.LastIndex(b, []byte("<![CDATA[")) > bytes.LastIndex(b, []byte("]]>")) {
		// Entities mean nothing in CDATA, so step out of it for the value.
		return append(appendXML(append(b, "]]>"...), s), "<![CDATA["...)
	}
	escaped := bytes.NewBuffer(b)
	_ = xml.EscapeText(escaped, []byte(s)) // a Buffer takes every write
	return escaped.Bytes()
}

func insideJSONString(b []byte) (inside bool) {
	for i := 0; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '"':
			inside = !inside
		}
	}
	return inside
}

func (c *Compiled) fillMultipart(out *Outgoing, vs *values) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace
	err := c.body.eachField(vs, func(field string, v gjson.Result) error {
		return c.Value.Styles[field].spread(field, v, verbatim, func(name, value string) error {
			described, content := c.Value.Parts[field], []byte(value)
			if described.Binary {
				f, err := decodeFile(value)
				if err != nil {
					return fmt.Errorf("the argument for %s %w", field, err)
				}
				described, content = f.describe(described, field), f.bytes(vs)
			}
			disposition := `form-data; name="` + quote(name) + `"`
			if described.Filename != "" {
				disposition += `; filename="` + quote(described.Filename) + `"`
			}
			header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
			if described.ContentType != "" {
				header.Set("Content-Type", described.ContentType)
			}
			_, _ = form.CreatePart(header) // writes to body, which takes every write
			body.Write(content)
			return checkFormSize(body.Len())
		})
	})
	if err = errors.Join(err, form.Close()); err != nil {
		return err
	}
	out.Body, out.Header = body.Bytes(), out.Header.Clone()
	out.Header.Set("Content-Type", form.FormDataContentType())
	return nil
}
