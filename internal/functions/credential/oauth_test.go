package credential_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
)

func connected(t *testing.T, s *apptest.Server) *provider {
	t.Helper()
	p := newProvider(t)
	made := s.Post("/credentials", p.client("oauth2_user")).OK().Has("status", `"needs_person"`)
	if status, page, _ := browse(t, made.Get("connect_url").Str); status != http.StatusOK {
		t.Fatalf("%d %s", status, page)
	}
	return p
}

func TestClientCredentialsFetchOneTokenForManyCalls(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		p := newProvider(t)
		p.secretInBody = true
		definition := p.client("oauth2_client")
		definition["scopes"], definition["params"] = []string{"orders.read", "orders.write"}, object{"audience": "shop"}
		s.Post("/credentials", definition).OK()
		agent := "/agents/" + s.Post("/agents", `{"name": "a"}`).OK().Get("id").Str
		s.Post(agent+"/functions", object{"functions": []object{function(p.URL + "/orders")}}).OK()
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() { s.At(agent+"/mcp").Call("orders", `{}`).Has("saw", `"Bearer **********"`) })
		}
		calls.Wait()
		if last := p.grants[len(p.grants)-1]; p.issued != 1 || last.Get("scope") != "orders.read orders.write" || last.Get("audience") != "shop" {
			t.Errorf("%d tokens were issued, for %v", p.issued, p.grants)
		}
		s.Get(agent+"/export").OK().Has("functions.0.value.credential", `"shop"`)
	})
}

func TestA401GetsOneNewTokenAndOneMoreTry(t *testing.T) {
	t.Parallel()
	s, p := apptest.Start(t, storetest.SQLite(t)), newProvider(t)
	s.Post("/credentials", p.client("oauth2_client")).OK()
	try(s.Client, p.URL+"/orders").Has("ok", "true")
	p.with(func() { p.access, p.calls = "revoked", nil })
	try(s.Client, p.URL+"/orders").Has("ok", "true")
	try(s.Client, p.URL+"/orders?refuse").Has("error", `"HTTP 401"`).Has("body.saw", `"Bearer **********"`)
	const call = `Bearer access-token-%d {"n":1}`
	if want := []string{fmt.Sprintf(call, 1), fmt.Sprintf(call, 2), fmt.Sprintf(call, 2), fmt.Sprintf(call, 3)}; !slices.Equal(p.calls, want) {
		t.Errorf("the API saw %q", p.calls)
	}
}

func TestAnExpiredTokenIsNotSent(t *testing.T) {
	t.Parallel()
	s, p := apptest.Start(t, storetest.SQLite(t)), newProvider(t)
	p.expiresIn = 1
	s.Post("/credentials", p.client("oauth2_client")).OK()
	apptest.Eventually(t, "a second token", func() bool {
		try(s.Client, p.URL+"/orders").Has("ok", "true")
		return p.issued > 1
	})
}

func TestARefusedSecretIsNotQuoted(t *testing.T) {
	t.Parallel()
	s, p := apptest.Start(t, storetest.SQLite(t)), newProvider(t)
	definition := p.client("oauth2_client")
	definition["client_secret"], definition["client_auth"] = "the-wrong-secret", "header"
	s.Post("/credentials", definition).OK()
	try(s.Client, p.URL+"/orders").Has("error", `"The credential shop got no token: token_url answered HTTP 401 invalid_client Unknown secret **********"`)
	s.Do("PATCH", "/credentials/shop", object{"client_secret": clientSecret}).OK()
	try(s.Client, p.URL+"/orders").Has("ok", "true")
}

func TestTokenEndpointsObeyTheGuard(t *testing.T) {
	t.Parallel()
	s, p := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Egress.AllowNet = nil }), newProvider(t)
	s.Post("/credentials", p.client("oauth2_client")).OK()
	try(s.Client, p.URL+"/orders").Refused(400, "token_url of the credential shop is not allowed")
	s.Post("/credentials", object{"name": "mcp", "type": "oauth2_user", "resource": p.URL + "/mcp"}).Refused(400, "not allowed")
	if p.grants != nil {
		t.Error("the token endpoint was reached")
	}
}

func TestAPersonConnectsOnce(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		p := newProvider(t)
		first := s.Post("/credentials", p.client("oauth2_user")).OK().Get("connect_url").Str
		if got := try(s.Client, p.URL+"/orders").Get("error").Str; !strings.Contains(got, "needs a person") || strings.Contains(got, "state=") {
			t.Errorf("before connecting: %s", got)
		}
		second := s.Post("/credentials/shop/connect", nil).OK().Get("connect_url").Str
		if status, _, _ := browse(t, first); status != http.StatusNotFound {
			t.Errorf("a replaced link gave %d", status)
		}
		status, page, callback := browse(t, second)
		if status != http.StatusOK || !strings.Contains(page, "shop is connected") {
			t.Fatalf("%d %s", status, page)
		}
		if status, _, _ := browse(t, callback); status != http.StatusNotFound {
			t.Errorf("a used link gave %d", status)
		}
		s.Get("/credentials/shop").Has("status", `"ready"`)
		try(s.Client, p.URL+"/orders").Has("ok", "true")
	})
}

func TestServersShareOneRefresh(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		first := apptest.Start(t, at)
		p := connected(t, first)
		servers := []*apptest.Client{first.Client}
		if at.URL != "" {
			servers = append(servers, apptest.Start(t, at).Client)
		}
		for round := 1; round <= 3; round++ {
			p.with(func() { p.access = "expired" })
			var calls sync.WaitGroup
			for i := range 12 {
				calls.Go(func() { try(servers[i%len(servers)], p.URL+"/orders").Has("ok", "true") })
			}
			if calls.Wait(); p.issued != 1+round {
				t.Fatalf("round %d: %d tokens were issued", round, p.issued)
			}
		}
	})
}

func TestARotatedTokenIsKeptAlthoughItsCallHasLeft(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	p := connected(t, s)
	left := make(chan struct{})
	p.with(func() { p.access, p.hold = "expired", func() { <-left } })
	hasty := function(p.URL + "/orders")
	hasty["value"].(object)["timeout_s"] = 0.2
	s.Post("/tools/test", object{"function": hasty}).Has("ok", "false")
	s.Do("PATCH", "/credentials/shop", object{"scopes": []string{"more"}}).OK()
	close(left)
	try(s.Client, p.URL+"/orders").Has("ok", "true")
	p.with(func() { p.access = "expired" })
	try(s.Client, p.URL+"/orders").Has("ok", "true")
}

func TestAnEndedGrantAsksForAPersonOnce(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	p := connected(t, s)
	s.Post("/webhooks", object{"url": p.URL + "/events", "events": []string{"credential.needs_person"}}).OK()

	p.with(func() { p.access, p.down, p.grants = "expired", true, nil })
	try(s.Client, p.URL+"/orders").Has("error", `"The credential shop got no token: token_url answered HTTP 503"`)
	s.Get("/credentials/shop").Has("status", `"ready"`)

	p.with(func() { p.down, p.refresh = false, "revoked" })
	for range 2 {
		if got := try(s.Client, p.URL+"/orders").Get("error").Str; !strings.Contains(got, "needs a person") || !strings.Contains(got, "invalid_grant") {
			t.Errorf("got %s", got)
		}
	}
	s.Get("/credentials/shop").Has("status", `"needs_person"`)
	s.Get("/webhooks/deliveries").Has("deliveries.#", "1")
	if len(p.grants) != 2 {
		t.Errorf("the refresh token was sent %d times", len(p.grants))
	}
	browse(t, s.Post("/credentials/shop/connect", nil).OK().Get("connect_url").Str)
	try(s.Client, p.URL+"/orders").Has("ok", "true")
}

func TestAGrantDoesNotFollowNewOrigins(t *testing.T) {
	t.Parallel()
	s, elsewhere := apptest.Start(t, storetest.SQLite(t)), newProvider(t)
	connected(t, s)
	s.Do("PATCH", "/credentials/shop", object{"origins": []string{elsewhere.URL}, "client_secret": "a guess"}).OK().Has("status", `"needs_person"`)
	if try(s.Client, elsewhere.URL+"/orders").Has("ok", "false"); elsewhere.calls != nil {
		t.Errorf("it saw %q", elsewhere.calls)
	}
}

func TestAnMCPServersSignInIsDiscovered(t *testing.T) {
	t.Parallel()
	s, p := apptest.Start(t, storetest.SQLite(t)), newProvider(t)
	p.secretInBody = true
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch self := "http://" + r.Host; r.URL.Path {
		case "/described":
			fmt.Fprintf(w, `{"resource": "%s/mcp", "authorization_servers": [%[1]q]}`, self)
		case "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer": %q, "registration_endpoint": "%[1]s/register", "authorization_endpoint": "%s/authorize", "token_endpoint": "%[2]s/token",
				"code_challenge_methods_supported": ["S256"], "scopes_supported": ["offline_access"], "token_endpoint_auth_methods_supported": ["client_secret_post"]}`, self, p.URL)
		case "/register":
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"client_id": %q, "client_secret": %q, "token_endpoint_auth_method": "client_secret_post"}`, clientID, clientSecret)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+self+`/described", scope="tools"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	made := s.Post("/credentials", object{"name": "shop", "type": "oauth2_user", "resource": server.URL + "/mcp"}).OK().
		Has("origins", `["`+server.URL+`"]`).Has("scopes", `["tools","offline_access"]`)
	browse(t, made.Get("connect_url").Str)
	try(s.Client, server.URL+"/mcp").Has("status_code", "401")
	if len(p.grants) != 2 || p.grants[0].Get("resource") != server.URL+"/mcp" || p.grants[1].Get("resource") != server.URL+"/mcp" {
		t.Errorf("the token endpoint saw %v", p.grants)
	}
}

func TestJWTBearerSignsItsClaims(t *testing.T) {
	t.Parallel()
	s, p := apptest.Start(t, storetest.SQLite(t)), newProvider(t)
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	encoded, _ := x509.MarshalPKCS8PrivateKey(key)
	copiedFromJSON := strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})), "\n", `\n`)
	s.Post("/credentials", object{
		"name": "shop", "type": "jwt_bearer", "origins": []string{p.URL}, "token_url": p.URL + "/token",
		"issuer": "robot@shop.example", "subject": "ann@shop.example", "scopes": []string{"orders"}, "private_key": copiedFromJSON,
	}).OK()
	try(s.Client, p.URL+"/orders").Has("ok", "true")
	s.Do("PATCH", "/credentials/shop", object{"params": object{"sub": "boss@shop.example"}}).Refused(400, "send private_key again")

	parts := strings.Split(p.grants[0].Get("assertion"), ".")
	claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	want := `["robot@shop.example","ann@shop.example","` + p.URL + `/token","orders"]`
	if err := rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature); err != nil || gjson.GetBytes(claims, "[iss,sub,aud,scope]").Raw != want {
		t.Errorf("claims %s: %v", claims, err)
	}
}
