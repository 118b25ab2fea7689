package manual_test

import (
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestPagesAreServedAsHTMLAndMarkdown(t *testing.T) {
	site := apptest.Start(t, storetest.SQLite(t)).As("")
	for path, want := range map[string]string{
		"/docs":                         `<a href="/docs/clients">`,
		"/docs/clients":                 `<a href="/docs/access#money">`,
		"/docs/clients.md":              "# Connecting clients\n",
		"/docs/quick-start":             site.URL + "$1",
		"/docs/search?q=Single+sign-on": "<h1>Search</h1>\n  <h3><a href=\"/docs/access#single-sign-on\">",
		"/docs/search?q=%3Cb%3Exyzzy":   `value="&lt;b&gt;xyzzy"`,
		"/docs/manual.css":              "color-scheme",
		"/llms.txt":                     "](" + site.URL + "/docs/clients.md): How to reach errand",
	} {
		if body := site.Get(path).OK().Body; !strings.Contains(body, want) {
			t.Errorf("%s lacks %s", path, want)
		}
	}
	for _, path := range []string{"/docs/nothing", "/docs/nothing.md", "/docs/docs.go", "/docs/..%2Fgo.mod"} {
		if reply := site.Get(path); reply.Status != 404 || !strings.Contains(reply.Body, "such page") {
			t.Errorf("%s: %d %.100s", path, reply.Status, reply.Body)
		}
	}
}

func TestOpenAPIDocumentIsValidAndWhole(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	document, err := openapi3.NewLoader().LoadFromData([]byte(s.As("").Get("/openapi.json").OK().Body))
	if err != nil {
		t.Fatal(err)
	}
	if err := document.Validate(t.Context()); err != nil {
		t.Error(err)
	}
	for _, o := range s.Gate.Ops() {
		if method, path := o.Endpoint(); o.Route != "" && document.Paths.Value(path).GetOperation(method).OperationID != o.Name {
			t.Errorf("%s is not described", o.Route)
		}
	}
}
