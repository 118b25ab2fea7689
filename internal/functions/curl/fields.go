package curl

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// queryFields returns the query's fields, and what stays in the URL because no field could say it: ?pretty, or text
// that is not UTF-8.
func (b *builder) queryFields() (request.Object, string) {
	var named fields
	var kept []string
	for pair := range strings.SplitSeq(b.address.query, "&") {
		if f, ok := decodePair(pair); ok {
			named = append(named, f)
		} else if pair != "" {
			kept = append(kept, draft.LiteralURL(pair))
		}
	}
	if kept == nil {
		return b.textFields(named), ""
	}
	return b.textFields(named), "?" + strings.Join(kept, "&")
}

// decodePair reads name=value. It declines items[][id], whose meaning lies in its place among the other fields.
func decodePair(pair string) (field, bool) {
	name, value, ok := strings.Cut(pair, "=")
	f := field{formDecode(name), formDecode(value)}
	return f, ok && name != "" && utf8.ValidString(f.name) && utf8.ValidString(f.value) && !strings.Contains(f.name, "[][")
}

func formDecode(text string) string { return percentDecode(strings.ReplaceAll(text, "+", " ")) }

// textFields returns the templates of a query's or a form's fields. A repeated name is one list.
func (b *builder) textFields(fs fields) request.Object {
	var names []string
	values := map[string][]string{}
	for _, f := range fs {
		if values[f.name] == nil {
			names = append(names, f.name)
		}
		values[f.name] = append(values[f.name], f.value)
	}
	var object request.Object
	for _, name := range names {
		if name == "" {
			object = append(object, request.Member{Value: draft.Strings(values[name])})
			continue
		}
		sample := request.String(values[name][0])
		if len(values[name]) > 1 || strings.HasSuffix(name, "[]") {
			sample = draft.Strings(values[name])
		}
		object = append(object, request.Member{Name: request.Escape(name), Value: b.jsonTemplate(name, name, gjson.ParseBytes(sample), 0)})
	}
	return object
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
		written, encoded, named := strings.Cut(pair, "=")
		if !named {
			pairs[i] = b.constantText(pair)
			continue
		}
		name, value := formDecode(written), formDecode(encoded)
		pairs[i] = request.Escape(written + "=")
		if b.isSecret(name, value) {
			b.warnOfCredential(name)
			pairs[i] += b.parameters.AddSecret(name, value)
		} else {
			pairs[i] += b.parameter(name, request.String(value))
		}
	}
	return strings.Join(pairs, "&")
}
