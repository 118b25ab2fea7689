package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

func TestAnAgentGoesFromCurlToAFileToAnotherInstallation(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") != "Bearer hush%(1)s" || r.FormValue("api_key") != "hush&2" || !strings.Contains(string(body), `"password":87654321`) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"item": %q}`, gjson.GetBytes(body, "item").Str)
	}))
	defer api.Close()
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	fails := func(errand *proctest.Installation, want string, args ...string) {
		t.Helper()
		if _, err := errand.Try(args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("%v: got %v, want %s", args, err, want)
		}
	}
	orders := func(errand *proctest.Installation) {
		t.Helper()
		result := errand.Run("functions", "test", "shop", "order", `{"item": "mug"}`, "--allow-net", "127.0.0.1/32")
		if gjson.Get(result, "body.item").Str != "mug" || strings.Contains(result, "hush") {
			t.Fatalf("got %s", result)
		}
	}

	first := proctest.Install(t, storetest.SQLite(t))
	command := `curl '` + api.URL + `/orders?api_key=hush%262' -H "Authorization: Bearer $TOKEN" --json '{"item": "pen", "password": 87654321}'`
	fails(first, `["TOKEN"] have no value: give each with --var`, "functions", "add", "shop", write(command))
	piped := first.Command("functions", "add", "shop", "--name", "order", "--var", "TOKEN=hush%(1)s")
	piped.Stdin = strings.NewReader(command)
	if names, err := piped.Output(); err != nil || string(names) != "order\n" {
		t.Fatalf("got %q, %v", names, err)
	}
	orders(first)
	document := write("openapi: 3.0.0\ninfo: {title: Shop, version: '1'}\npaths:\n  /stock:\n    get: {operationId: stock}\n")
	first.Run("functions", "add", "shop", document, "--base-url", api.URL)
	fails(first, "already has a function named stock", "functions", "add", "shop", document, "--base-url", api.URL)
	fails(first, "HTTP 401", "functions", "test", "shop", "stock", "--allow-net", "127.0.0.1/32")

	fails(first, "are for an OpenAPI document", "functions", "add", "shop", "curl "+api.URL, "--base-url", api.URL)
	fails(first, "are for a cURL command", "functions", "add", "shop", document, "--var", "A=b")
	drafted := first.Run("functions", "add", "shop", "curl "+api.URL+"/specs -d '\nopenapi: 3.0.0\n'", "--dry-run")
	if names := first.Run("functions", "add", "shop", write(drafted)); strings.TrimSpace(names) != "post_specs" {
		t.Fatalf("added %q from %s", names, drafted)
	}

	exported := first.Run("agents", "export", "shop")
	if strings.Contains(exported, "hush") || strings.Contains(exported, "87654321") {
		t.Fatalf("a credential is in %s", exported)
	}
	first.Run("functions", "remove", "shop", "stock")
	if changes := first.Run("agents", "apply", "--dry-run", write(strings.Replace(exported, `/orders"`, `/v2/orders"`, 1))); changes != fmt.Sprintf("change order\n  value.url: %q -> %q\nadd stock", api.URL+"/orders", api.URL+"/v2/orders") {
		t.Fatalf("would %s", changes)
	}
	fails(first, "functions[0].value.method must be", "agents", "apply", write(strings.Replace(exported, `"POST"`, `"SEND"`, 1)))
	first.Run("agents", "apply", write(exported))
	if again := first.Run("agents", "export", "shop"); again != exported {
		t.Fatalf("applied, it became %s", again)
	}
	orders(first)

	second := proctest.Install(t, storetest.SQLite(t))
	variable := func(place string) string {
		return regexp.MustCompile(`ERRAND_CREDENTIAL_SHOP_ORDER_` + place + `_\w+`).FindString(exported)
	}
	fails(second, "not set: "+variable("API_TOKEN"), "agents", "apply", write(exported))
	fails(second, "only variables that start with", "agents", "apply", write(strings.Replace(exported, variable("API_TOKEN"), "HOME", 1)))
	fails(second, "line 2", "agents", "apply", write("{\n,"))
	second.Env = append(second.Env, variable("API_TOKEN")+"=Bearer hush%(1)s", variable("PARAM_API_KEY")+"=hush&2", variable("PARAM_PASSWORD")+"=87654321")
	second.Run("agents", "apply", write(exported))
	orders(second)
	second.Run("agents", "delete", "shop")
	fails(second, `no agent named "shop"`, "functions", "list", "shop")
}
