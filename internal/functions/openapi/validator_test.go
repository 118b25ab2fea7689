package openapi_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/tidwall/gjson"

	"errand/internal/functions/draft"
	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

var documents = flag.String("documents", "testdata/library-*", "a glob of the documents for TestValidatorAccepts and BenchmarkImport")

const base = "https://api.example.test/base"

// TestValidatorAccepts calls every function of a document, with its required arguments and then with all of them, and
// has kin-openapi judge the requests against the document.
func TestValidatorAccepts(t *testing.T) {
	files, _ := filepath.Glob(*documents)
	if len(files) == 0 {
		t.Fatal("no documents")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			result, err := openapi.Import(t.Context(), string(text), openapi.Options{BaseURL: base})
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%d imported, %d skipped: %.600s", len(result.Functions), len(result.Skipped), fmt.Sprint(result.Skipped))
			document, err := load(text)
			if err != nil {
				t.Fatal("the validator cannot read it:", err)
			}
			accepted := 0
			for _, f := range result.Functions {
				for _, all := range []bool{false, true} {
					arguments := sample(gjson.ParseBytes(f.Parameters), all)
					if err := judge(t.Context(), document, f, arguments, result.ToStore); err != nil {
						t.Errorf("%s with %.150s: %.300s", f.Name, arguments, strings.Split(err.Error(), "\n")[0])
					} else {
						accepted++
					}
				}
			}
			t.Logf("%d of %d requests accepted", accepted, 2*len(result.Functions))
		})
	}
}

func load(text []byte) (*openapi3.T, error) {
	if !gjson.GetBytes(text, "swagger").Exists() {
		return openapi3.NewLoader().LoadFromData(text)
	}
	var old openapi2.T
	if err := json.Unmarshal(text, &old); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3(&old)
}

func build(f request.Function, arguments json.RawMessage) (*request.Outgoing, error) {
	for name, value := range f.Value.Secrets {
		f.Value.Secrets[name] = cmp.Or(value, "filled-in")
	}
	compiled, err := request.Compile(f)
	if err != nil {
		return nil, err
	}
	// Whatever is no argument is a credential, which a runtime would supply.
	var variables request.Object
	for _, m := range placeholder.FindAllSubmatch(f.Value.Param, -1) {
		if name := string(m[1]); !gjson.GetBytes(f.Parameters, "properties."+name).Exists() {
			variables.Set(name, request.String("Made-up-secret-1"))
		}
	}
	return compiled.Build(arguments, variables.JSON())
}

var (
	placeholder  = regexp.MustCompile(`%\((\w+)\)s`)
	pathTemplate = regexp.MustCompile(`\\\{([^}]*)\\\}`)
)

func judge(ctx context.Context, document *openapi3.T, f request.Function, arguments json.RawMessage, stored []draft.Credential) error {
	out, err := build(f, arguments)
	if err != nil {
		return fmt.Errorf("building: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, out.Method, out.URL, bytes.NewReader(out.Body))
	if err != nil {
		return err
	}
	request.Header = out.Header.Clone()
	for _, c := range stored { // sign it where its credential would
		switch d := c.Definition; {
		case d.Name != f.Value.Credential:
		case d.Query != "":
			request.URL.RawQuery += "&" + url.QueryEscape(d.Query) + "=signed"
		default:
			request.Header.Set(cmp.Or(d.Header, "Authorization"), "signed")
		}
	}
	input := openapi3filter.RequestValidationInput{Request: request, Options: &openapi3filter.Options{
		AuthenticationFunc: hasCredential, SkipSettingDefaults: true,
	}}
	sent := strings.TrimPrefix(request.URL.EscapedPath(), "/base")
	// Of the paths that fit, the request's own has the most constant text.
	longest := -1
	for path, item := range document.Paths.Map() {
		bare, _, _ := strings.Cut(path, "#")
		quoted := regexp.QuoteMeta(bare)
		constant := len(pathTemplate.ReplaceAllString(quoted, ""))
		if item.GetOperation(out.Method) == nil || constant <= longest || strings.Count(bare, "/") != strings.Count(sent, "/") {
			continue
		}
		values := regexp.MustCompile("^" + pathTemplate.ReplaceAllString(quoted, "([^/]+)") + "$").FindStringSubmatch(sent)
		if values == nil {
			continue
		}
		longest, input.PathParams = constant, map[string]string{}
		input.Route = &routers.Route{Spec: document, Path: path, PathItem: item, Method: out.Method, Operation: item.GetOperation(out.Method)}
		for i, name := range pathTemplate.FindAllStringSubmatch(quoted, -1) {
			input.PathParams[name[1]], _ = url.PathUnescape(values[i+1])
		}
	}
	if input.Route == nil {
		return fmt.Errorf("no path fits %s", sent)
	}
	return openapi3filter.ValidateRequest(ctx, &input)
}

func hasCredential(_ context.Context, in *openapi3filter.AuthenticationInput) error {
	r, scheme := in.RequestValidationInput.Request, in.SecurityScheme
	found := r.Header.Get("Authorization")
	if scheme.Type == "apiKey" {
		found = r.Header.Get(scheme.Name) + r.URL.Query().Get(scheme.Name)
		if cookie, err := r.Cookie(scheme.Name); err == nil {
			found = cookie.Value
		}
	}
	if found == "" {
		return errors.New("no credential")
	}
	return nil
}

var formatSamples = map[string]string{
	"date": "2030-01-31", "date-time": "2030-01-31T09:00:00Z", "uri": "https://example.test/a?b=c", "email": "a@example.test", "byte": "YQ==",
	"uuid": "3c9d2f8e-1a2b-4c3d-8e4f-5a6b7c8d9e0f",
}

// sample makes up a value from a function's schema alone, as a model would.
func sample(schema gjson.Result, all bool) json.RawMessage {
	if choice := schema.Get("enum.0"); choice.Exists() {
		return json.RawMessage(choice.Raw)
	}
	variant := schema.Get("anyOf.0")
	if variant.Get("type").Exists() && !schema.Get("properties").Exists() {
		return sample(variant, all)
	}
	switch cmp.Or(schema.Get("type.0").Str, schema.Get("type").Str) {
	case "object":
		var object request.Object
		for _, s := range []gjson.Result{variant, schema} {
			required := slices.Concat(schema.Get("required").Array(), variant.Get("required").Array())
			for name, property := range s.Get("properties").ForEach {
				if (all || slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name.Str })) && object.Get(name.Str) == nil {
					object.Set(name.Str, sample(property, all))
				}
			}
		}
		if extra := schema.Get("additionalProperties"); extra.Exists() && object == nil {
			object.Set("extra", sample(extra, all))
		}
		return object.JSON()
	case "array":
		return draft.List(slices.Repeat([]json.RawMessage{sample(schema.Get("items"), all)}, max(1, int(schema.Get("minItems").Int()))))
	case "null":
		return json.RawMessage("null")
	case "boolean":
		return json.RawMessage("true")
	case "integer", "number":
		n := max(1, schema.Get("minimum").Int(), schema.Get("exclusiveMinimum").Int()+1)
		if limit := schema.Get("maximum"); limit.Exists() && limit.Float() < float64(n) {
			n = limit.Int()
		}
		if step := schema.Get("multipleOf").Int(); step > 0 {
			n += (step - n%step) % step
		}
		return fmt.Append(nil, n)
	}
	if pattern, err := syntax.Parse(schema.Get("pattern").Str, syntax.Perl); err == nil && schema.Get("pattern").Exists() {
		return request.String(matching(pattern))
	}
	if strings.Contains(schema.Get("description").Str, request.FileFormats) {
		return request.String("data:,a file")
	}
	text := cmp.Or(formatSamples[schema.Get("format").Str], "a&b é"+strings.Repeat("x", int(schema.Get("minLength").Int())))
	if limit := schema.Get("maxLength"); limit.Exists() && int(limit.Int()) < len(text) {
		text = strings.Repeat("x", int(limit.Int()))
	}
	return request.String(text)
}

func matching(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return string(min(re.Rune[len(re.Rune)-1], max(re.Rune[len(re.Rune)-2], 'a')))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpRepeat:
		return strings.Repeat(matching(re.Sub[0]), max(1, re.Min))
	case syntax.OpAlternate:
		return matching(re.Sub[0])
	default:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(matching(sub))
		}
		return text.String()
	}
}

func BenchmarkImport(b *testing.B) {
	files, _ := filepath.Glob(*documents)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(filepath.Base(file), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := openapi.Import(b.Context(), string(text), openapi.Options{BaseURL: base}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
