package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

func TestImportedFunctionsUseStoredCredentials(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, clientSecret, _ := r.BasicAuth()
		switch given := r.Header.Get("Authorization"); {
		case r.URL.Path == "/token" && clientSecret == "client-secret-1" && r.FormValue("scope") == "stock.read":
			fmt.Fprint(w, `{"access_token": "fetched-token"}`)
		case given == "Bearer fetched-token", r.Header.Get("X-Key") == "inline-key", strings.Contains(given, "AKID/") && strings.Contains(given, "/eu-west-1/sqs/"):
			fmt.Fprint(w, `{}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer api.Close()
	document := func(name, scheme string) string {
		path := filepath.Join(t.TempDir(), "api.md")
		text := fmt.Sprintf("Here it is:\n```json\n"+`{"openapi": "3.0.0", "servers": [{"url": %q}], "components": {"securitySchemes": {%q: %s}},
			"paths": {"/stock": {"get": {"operationId": %[2]q, "security": [{%[2]q: ["stock.read"]}]}}}}`+"\n```\n", api.URL, name, scheme)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	errand := proctest.Install(t, storetest.SQLite(t))
	errand.Env = append(errand.Env, "ERRAND_ALLOW_NET=127.0.0.1/32", "CLIENT_SECRET=client-secret-1")

	oauth := document("stock", `{"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/token"}}}`)
	said, _ := errand.Command("functions", "add", "shop", oauth).CombinedOutput()
	if _, err := errand.Try("functions", "test", "shop", "stock"); err == nil || !strings.Contains(err.Error(), "no credential named") {
		t.Fatalf("before its credential was stored: %v", err)
	}
	advised := regexp.MustCompile(`errand (credentials add .*--type.*)`).FindSubmatch(said)
	if advised == nil {
		t.Fatalf("got %s", said)
	}
	errand.Run(strings.Fields(strings.Replace(string(advised[1]), "$CLIENT_ID", "shop", 1))...)
	errand.Run("functions", "test", "shop", "stock")

	name := strings.Fields(string(advised[1]))[2]
	errand.Run("credentials", "update", name, "--client-secret", "a-wrong-secret")
	if _, err := errand.Try("functions", "test", "shop", "stock"); err == nil || !strings.Contains(err.Error(), "got no token") {
		t.Fatalf("with a wrong secret: %v", err)
	}
	errand.Run("credentials", "remove", name)
	client := []string{"--credential", "client_id=shop", "--credential", "client_secret=env:CLIENT_SECRET"}
	if _, err := errand.Try(append([]string{"functions", "add", "shop", oauth}, client...)...); err == nil || strings.Contains(errand.Run("credentials", "list"), name) {
		t.Fatalf("an import of a name that is taken gave %v, or left its credential", err)
	}
	replace := append([]string{"functions", "add", "shop", oauth, "--replace"}, client...)
	errand.Run(replace...)
	errand.Run("functions", "test", "shop", "stock")

	errand.Run("credentials", "update", name, "--scope", "orders.write")
	if said, _ := errand.Command("functions", "add", "other", oauth).CombinedOutput(); !strings.Contains(string(said), "--scope=orders.write --scope=stock.read") {
		t.Errorf("an import that needs another scope said %s", said)
	}
	if _, err := errand.Try("functions", "add", "third", oauth, "--credential", "stock=another:its-secret"); err == nil || !strings.Contains(err.Error(), "another client, shop") {
		t.Errorf("an import for another client gave %v", err)
	}
	errand.Run(replace...)
	if listed := errand.Run("credentials", "list", "--json"); !strings.Contains(listed, "orders.write") || !strings.Contains(listed, "stock.read") {
		t.Errorf("a new secret left %s", listed)
	}

	keyed := document("keyed", `{"type": "apiKey", "in": "header", "name": "X-Key"}`)
	errand.Run("functions", "add", "shop", keyed, "--credential", "keyed=inline-key")
	errand.Run("functions", "add", "shop", keyed, "--replace")
	errand.Run("functions", "test", "shop", "keyed")

	errand.Run("functions", "add", "other", "curl --aws-sigv4 aws:amz:eu-west-1:sqs -u OTHER:aws-secret-2 "+api.URL+"/queues", "--name", "queues")
	errand.Run("functions", "add", "shop", "curl --aws-sigv4 aws:amz:eu-west-1:sqs -u AKID:aws-secret-1 "+api.URL+"/queues", "--name", "queues")
	errand.Run("functions", "test", "shop", "queues")
	if shown := errand.Run("agents", "export", "shop") + errand.Run("credentials", "list", "--json"); strings.Contains(shown, "secret-1") || !strings.Contains(shown, name) {
		t.Errorf("got %s", shown)
	}
}
