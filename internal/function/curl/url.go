package curl

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"errand/internal/function"
	"errand/internal/function/draft"
)

var (
	// pathTemplates are {id}, ${id}, {{id}}, /:id and <id>.
	pathTemplates = pattern(`\{\{ *([\w.-]+) *\}\}|\$?\{([\w.-]+)\}|^:([A-Za-z_]\w*(?:-\w+)*)|<([A-Za-z][\w -]*)>`)
	// namesNothing matches the segments that say nothing of what a request is about: versions and identifiers.
	namesNothing = pattern(`^(?:v\d[\w.]*|[^\pL]*|.*\d.*\d.*\d.*|.*[@(].*)$`)
	extension    = pattern(`\.(?:json|xml|php|aspx?|asmx|html?|cgi|do|svc|csv)$`)
)

// pathTemplate returns the path as a template, as a model may see it, and the segment that best names the request.
func (b *builder) pathTemplate() (template, shown, subject string) {
	segments := strings.Split(b.address.path, "/")
	templates, visible := make([]string, len(segments)), make([]string, len(segments))
	declared := map[string]string{}
	for i, segment := range segments {
		if before, secret := b.secretIn(segments, i); secret != "" {
			templates[i], visible[i] = draft.LiteralURL(before)+b.parameters.AddSecret("path_token", percentDecode(secret)), before+"{token}"
			continue
		}
		visible[i] = segment
		end := 0
		for _, at := range pathTemplates().FindAllStringIndex(segment, -1) {
			written := segment[at[0]:at[1]]
			if declared[written] == "" {
				declared[written] = b.pathParameter(written)
			}
			templates[i] += draft.LiteralURL(segment[end:at[0]]) + declared[written]
			end = at[1]
		}
		templates[i] += draft.LiteralURL(segment[end:])
		if name := extension().ReplaceAllString(percentDecode(segment), ""); end == 0 && !namesNothing().MatchString(name) {
			subject = name
		}
	}
	site := strings.Split(strings.TrimPrefix(strings.TrimPrefix(b.address.host, "www."), "api."), ".")[0]
	return strings.Join(templates, "/"), cmp.Or(strings.Join(visible, "/"), "/"), cmp.Or(subject, site)
}

func (b *builder) pathParameter(written string) string {
	name := strings.Trim(written, "${}:<> ")
	switch {
	case function.IsCredential(name) && (written[0] == '<' || strings.Contains(draft.Words(name), "api")):
		b.warnings.Addf("%s in the path is a credential, which a model must not supply: set it in value.secrets.", written)
		return b.parameters.AddSecret(name, written)
	case written[0] == '<': // curl sends this one as it stands.
		return b.parameter(name, function.String(written))
	}
	return b.parameter(name, nil)
}

// queryFields returns the query's fields, and what stays in the URL because no field could say it: ?pretty, or text
// that is not UTF-8.
func (b *builder) queryFields() (function.Object, string) {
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
func (b *builder) textFields(fs fields) function.Object {
	var names []string
	values := map[string][]string{}
	for _, f := range fs {
		if values[f.name] == nil {
			names = append(names, f.name)
		}
		values[f.name] = append(values[f.name], f.value)
	}
	var object function.Object
	for _, name := range names {
		if name == "" {
			object = append(object, function.Member{Value: draft.Strings(values[name])})
			continue
		}
		sample := function.String(values[name][0])
		if len(values[name]) > 1 || strings.HasSuffix(name, "[]") {
			sample = draft.Strings(values[name])
		}
		object = append(object, function.Member{Name: function.Escape(name), Value: b.jsonTemplate(name, name, gjson.ParseBytes(sample), 0)})
	}
	return object
}

func constant(text string) json.RawMessage { return function.String(function.Escape(text)) }
