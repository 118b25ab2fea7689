package openapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

func read(tb testing.TB, version string) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/library-" + version)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func imported(t *testing.T, text string, options openapi.Options) (map[string]request.Function, openapi.Result) {
	t.Helper()
	result, err := openapi.Import(t.Context(), text, options)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]request.Function{}
	for _, f := range result.Functions {
		byName[f.Name] = f
	}
	return byName, result
}

// describe writes a request as its first line, the headers worth checking, and its body.
func describe(out *request.Outgoing) string {
	text := out.Method + " " + out.URL
	for _, name := range []string{"Accept", "Api-Version", "Authorization", "Cookie", "X-Branch", "X-Trace"} {
		if value := out.Header.Get(name); value != "" {
			text += "\n" + name + ": " + value
		}
	}
	if len(out.Body) > 0 {
		text += "\n" + out.Header.Get("Content-Type") + " " + string(out.Body)
	}
	return text
}

func TestRequests(t *testing.T) {
	const central = "https://central.example.test/v2"
	for _, c := range []struct {
		document, name, arguments string
		options                   openapi.Options
		want                      string
	}{
		{
			document: "3.0.yaml", name: "books_list", arguments: `{}`,
			want: "GET " + central + "/books\nAccept: application/json\nApi-Version: 2030-01",
		},
		{
			document: "3.0.yaml", name: "books_list", options: openapi.Options{Credentials: map[string]string{"token": "t", "access_token": "a"}},
			arguments: `{"page_size":5,"tag":["a","b"],"ids":[1,2],"words":["x","y"],"codes":["p","q"],"filter":{"lang":"en"},"near":{"lat":1.5},
				"Added_before":"2030-01-01","X_Trace":"abcd","theme":"dark"}`,
			want: "GET " + central + "/books?page%5Bsize%5D=5&tag=a&tag=b&ids=1,2&words=x%20y&codes=p%7Cq&filter%5Blang%5D=en&near=%7B%22lat%22%3A1.5%7D" +
				"&Added%3C=2030-01-01&access_token=a\nAccept: application/json\nApi-Version: 2030-01\nAuthorization: Bearer t\nCookie: theme=dark\nX-Trace: abcd",
		},
		{
			document: "3.0.yaml", name: "addBooks", arguments: `{"dry":true,"body":[{"title":"Emma"}]}`,
			want: "POST " + central + "/books?dry=true\napplication/json " + `[{"title":"Emma"}]`,
		},
		{
			document: "3.0.yaml", name: "editBook", arguments: `{"shelf":["a","b"],"id":7,"title":"old","body_id":"x","body_title":"new","year":null}`,
			want: "PATCH " + central + "/shelves/a,b/books/7?title=old\napplication/json " + `{"id":"x","title":"new","year":null}`,
		},
		{
			document: "3.0.yaml", name: "delete_shelves_by_shelf_books_by_id", arguments: `{"shelf":["a"],"id":7}`,
			options: openapi.Options{BaseURL: "http://127.0.0.1:9/api/", Credentials: map[string]string{"Authorization": "Token t"}},
			want:    "DELETE http://127.0.0.1:9/api/shelves/a/books/7\nAuthorization: Token t",
		},
		{
			document: "3.0.yaml", name: "lend", arguments: `{"Reader":"a&b","Books":[1,2]}`,
			options: openapi.Options{Credentials: map[string]string{"key": "k", "branch": "50%"}},
			want:    "POST " + central + "/loans?api_key=k\nX-Branch: 50%\napplication/x-www-form-urlencoded Reader=a%26b&Books=1&Books=2",
		},
		{
			document: "3.0.yaml", name: "lend", arguments: `{"Reader":"a"}`, options: openapi.Options{Credentials: map[string]string{"staff": "a:b"}},
			want: "POST " + central + "/loans\nAuthorization: Basic YTpi\napplication/x-www-form-urlencoded Reader=a",
		},
		{
			document: "3.0.yaml", name: "lend_2", arguments: `{"body":{"kind":"cash"}}`,
			want: "POST " + central + "/payments\napplication/json " + `{"kind":"cash"}`,
		},
		{
			document: "3.0.yaml", name: "writeNote", arguments: `{"body":"50% \"done\""}`,
			want: "PUT " + central + "/notes\ntext/plain 50% \"done\"",
		},
		{
			document: "2.0.json", name: "findBooks", arguments: `{"ids":[1,2],"tag":["a","b"],"limit":3}`,
			want: "GET https://old.example.test/v1/books?ids=1,2&tag=a&tag=b&limit=3",
		},
		{
			document: "2.0.json", name: "rate", arguments: `{"stars":5}`, options: openapi.Options{Credentials: map[string]string{"id": "a/b", "staff": "a:b"}},
			want: "POST https://old.example.test/v1/books/a%2Fb/rating\nAuthorization: Basic YTpi\napplication/x-www-form-urlencoded stars=5",
		},
		{
			document: "3.1.yaml", name: "putReader", arguments: `{"name":"a/b","kind":"reader","age":null,"password":"new"}`,
			options: openapi.Options{Arguments: []string{"password"}},
			want:    "PUT https://new.example.test/readers/;name=a%2Fb\napplication/vnd.api+json " + `{"kind":"reader","age":null,"password":"new"}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			functions, _ := imported(t, read(t, c.document), c.options)
			out, err := build(functions[c.name], json.RawMessage(c.arguments))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, describe(out)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatAModelSees(t *testing.T) {
	functions, _ := imported(t, read(t, "3.0.yaml"), openapi.Options{})
	newer, _ := imported(t, read(t, "3.1.yaml"), openapi.Options{})
	functions["putReader"] = newer["putReader"]
	for path, want := range map[string]string{
		"books_list.description":                                            `"List books\n\nNewest first."`,
		"books_list.parameters.properties.page_size":                        `{"type":"integer","exclusiveMinimum":0}`,
		"books_list.parameters.properties.Added_before.default":             `"2030-01-31"`,
		"books_list.parameters.properties.access_token":                     ``,
		"editBook.parameters.required":                                      `["shelf","id","body_title"]`,
		"editBook.parameters.properties.id.description":                     `"The book's number."`,
		"editBook.parameters.properties.year.type":                          `["integer","null"]`,
		"editBook.parameters.properties.added":                              ``,
		"delete_shelves*.description":                                       `"Deprecated. Use this function to call DELETE /shelves/{shelf}/books/{id}."`,
		"lend_2.parameters.properties.body.anyOf.#.properties.kind.enum":    `[["card"],["cash"]]`,
		"replaceThe*.parameters.properties.narrower.items.properties.@keys": `["name","narrower"]`,
		"replaceThe*.value.url":                                             `"https://catalogue.example.test/subjects"`,
		"putReader.parameters.properties.home.description":                  `"Where they live."`,
		"putReader.parameters.required":                                     `["name","kind"]`,
		"putReader.description":                                             `"Use this function to call PUT /readers/{name}.\n\nGive kind, or home and kind."`,
	} {
		all, _ := json.Marshal(functions)
		if got := gjson.GetBytes(all, path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	for name := range functions {
		if !request.UsableName(name) || len(name) > 48 {
			t.Errorf("a client could not use the name %s", name)
		}
	}
}

func TestChoosing(t *testing.T) {
	for choice, want := range map[string][]string{
		"books/list": {"books_list"}, "Books": {"addBooks", "books_list"}, "post /payments": {"lend_2"}, "lend_2": {"lend_2"},
	} {
		functions, _ := imported(t, read(t, "3.0.yaml"), openapi.Options{Operations: []string{choice}})
		if got := slices.Sorted(maps.Keys(functions)); !slices.Equal(got, want) {
			t.Errorf("%s chose %v, want %v", choice, got, want)
		}
	}
}

const header = "openapi: 3.0.0\nservers: [{url: 'https://api.example.test'}]\n"

func TestAFaultCostsOnlyItsOperation(t *testing.T) {
	functions, result := imported(t, header+`
paths:
  /fine:
    get:
      responses: {200: {$ref: "https://other.example.test/reply.yaml"}}
      parameters: [{name: q, in: query, schema: {type: string, pattern: "^(?!x)", enum: [1.0, yes], minLength: -1, required: true}}]
  /forgot/{id}: {get: {parameters: [{name: "", in: header}]}}
  /outside: {post: {requestBody: {content: {application/json: {schema: {$ref: "other.yaml#/Book"}}}}}}
  /missing: {get: {parameters: [{$ref: "#/nowhere"}]}}
  /circle: {get: {parameters: [{$ref: "#/paths/~1circle/get/parameters/0"}]}}
  /signed: {get: {security: [{digest: []}]}}
  /picture: {put: {requestBody: {content: {application/x-protobuf: {}}}}, options: {}}
components: {securitySchemes: {digest: {type: http, scheme: digest}}}
`, openapi.Options{})
	if got := gjson.GetBytes(functions["get_fine"].Parameters, "properties.q").Raw; got != `{"type":"string","enum":["1.0","yes"]}` {
		t.Errorf("the schema is %s", got)
	}
	if got := functions["get_forgot_by_id"].Value.URL; got != "https://api.example.test/forgot/%(id)s" {
		t.Errorf("the URL is %s", got)
	}
	reasons := map[string]string{
		"POST /outside": "other.yaml#/Book, and nothing outside", "GET /missing": "not in the document", "GET /circle": "circle",
		"GET /signed": "digest", "PUT /picture": "protobuf", "OPTIONS /picture": "its method is OPTIONS",
	}
	for _, skipped := range result.Skipped {
		if want, ok := reasons[skipped.Operation]; !ok || !strings.Contains(skipped.Reason, want) {
			t.Errorf("%v, want %q", skipped, want)
		}
	}
	if len(result.Skipped) != len(reasons) {
		t.Errorf("skipped %v", result.Skipped)
	}
}

// Each schema refers to the next ten times, so writing them all out would take 10^30 steps.
func TestSchemasThatMultiply(t *testing.T) {
	var text strings.Builder
	text.WriteString(header + "paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/s0'}}}}}}}\ns30: {type: string}\n")
	for level := range 30 {
		fmt.Fprintf(&text, "s%d:\n  properties:\n", level)
		for field := range 10 {
			fmt.Fprintf(&text, "    f%d: {$ref: '#/s%d'}\n", field, level+1)
		}
	}
	functions, result := imported(t, text.String(), openapi.Options{})
	if size := len(functions["post_a"].Parameters); size < 1000 || size > 32<<10 || !strings.Contains(fmt.Sprint(result.Warnings), "levels deep") {
		t.Errorf("%d bytes of parameters, with the warnings %v", size, result.Warnings)
	}
}

func TestRelativeServer(t *testing.T) {
	functions, _ := imported(t, "openapi: 3.0.0\nservers: [{url: /v3}]\npaths: {/a: {get: {}}}", openapi.Options{BaseURL: "https://api.example.test"})
	if got := functions["get_a"].Value.URL; got != "https://api.example.test/v3/a" {
		t.Errorf("the URL is %s", got)
	}
}

func TestRefusals(t *testing.T) {
	const one = "paths: {/a: {get: {}}}\n"
	for _, c := range []struct {
		text    string
		options openapi.Options
		want    string
	}{
		{text: " ", want: "document is required"},
		{text: "https://api.example.test/openapi.json", want: "not its address"},
		{text: "{\n\"openapi\": \"3.0.0\",\n\"paths\": {", want: "line 3"},
		{text: "openapi: 3.0.0\n  paths: x", want: "line 2"},
		{text: "<html></html>", want: "not an OpenAPI document"},
		{text: `{"swagger": "1.2"}`, want: "1.2 is not supported"},
		{text: header, want: "no operations"},
		{text: "openapi: 3.0.0\n" + one, want: "give base_url"},
		{text: header + one + "a: [" + strings.Repeat("1,", 3<<20) + "]", want: "so many values"},
		{text: header + one + "a: &a [*a]", want: "Could not parse"},
		{text: header + one, options: openapi.Options{BaseURL: "api.example.test"}, want: "base_url must be"},
		{text: header + one, options: openapi.Options{Operations: []string{"nope"}}, want: `no operation "nope"`},
		{text: header + one, options: openapi.Options{Credentials: map[string]string{"nope": "x"}}, want: "credentials.nope"},
	} {
		if _, err := openapi.Import(t.Context(), c.text, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200q: got %v, want %q", c.text, err, c.want)
		}
	}
}

// FuzzImport holds that any text is refused, or gives functions that can be read back from their JSON and saved.
func FuzzImport(f *testing.F) {
	for _, version := range []string{"2.0.json", "3.0.yaml", "3.1.yaml"} {
		f.Add(read(f, version))
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, _ := openapi.Import(t.Context(), text, openapi.Options{})
		for _, made := range result.Functions {
			var back request.Function
			encoded, err := json.Marshal(made)
			if err := errors.Join(err, json.Unmarshal(encoded, &back), back.Validate("function")); err != nil {
				t.Fatal(err)
			}
		}
	})
}
