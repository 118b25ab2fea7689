package importer_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

// echo answers with the request that it got.
func echo(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_ = json.NewEncoder(w).Encode(object{"line": r.Method + " " + r.RequestURI, "body": string(body), "signed": r.Header.Get("Authorization") == "Bearer s3cret-token"})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFromCurl(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	command := `curl -L '` + echo(t) + `/v1/visits?branch=7' -H "Authorization: Bearer $TOKEN" -H 'X-Team: ops' -d '{"guest_name": "Mei", "id": 1234567890123456789}'`
	s.Post("/tools/from-curl", object{"curl": command}).Refused(400, "no value: TOKEN").Has("error.variables", `["TOKEN"]`)

	made := s.Post("/tools/from-curl", object{"curl": command, "variables": object{"TOKEN": "s3cret-token"}}).OK().
		Has("function.name", `"post_visits"`).Has("function.parameters.properties.guest_name", `{"type":"string","description":"guest name"}`).
		Has("function.value.param", `{"branch":"%(branch)s","guest_name":"%(guest_name)s","id":"%(id)i"}`).
		Has("function.value.headers", `{"X-Team":"ops"}`).Has("warnings", "[]")
	s.Post("/tools/test", `{"function":`+made.Get("function").Raw+`,"arguments":`+made.Get("sample_arguments").Raw+`}`).
		Has("body", `{"body":"{\"guest_name\":\"Mei\",\"id\":1234567890123456789}","line":"POST /v1/visits?branch=7","signed":true}`)

	s.Post("/tools/from-curl", "{}").Refused(400, "curl is required: paste a cURL command")
	s.NewKey(access.NewKey{Role: op.Viewer}).Post("/tools/from-curl", object{"curl": command}).Refused(403, "functions.run")
}

func TestFromOpenAPI(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	const document = `{"openapi":"3.1.0","paths":{"/books/{id}":{"get":{"operationId":"getBook"},"head":{}}}}`
	for _, given := range []any{document, json.RawMessage(document)} {
		made := s.Post("/tools/from-openapi", object{"document": given, "base_url": echo(t), "credentials": object{"Authorization": "Bearer s3cret-token"}}).
			OK().Has("functions.#.name", `["getBook"]`).Has("skipped.#.operation", `["HEAD /books/{id}"]`)
		s.Post("/tools/test", `{"function":`+made.Get("functions.0").Raw+`,"arguments":{"id":"a/b"}}`).
			Has("body", `{"body":"","line":"GET /books/a%2Fb","signed":true}`)
	}
	s.Post("/tools/from-openapi", object{"document": document}).Refused(400, "give base_url")
}
