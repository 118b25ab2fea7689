package oauth_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/transport/oauth"
)

const (
	verifier = "a-verifier-that-is-long-enough-for-the-rfc-7636"
	callback = "http://localhost:50123/callback"
)

// flow plays a client and the person who uses it.
type flow struct {
	t      *testing.T
	s      *apptest.Server
	person *apptest.Client
	client string
}

func newFlow(t *testing.T, s *apptest.Server) flow {
	id := s.As("").Post("/oauth/register", `{"client_name":"Editor","grant_types":["urn:ietf:params:oauth:grant-type:device_code"],
		"redirect_uris":["javascript://x/%0aalert(1)","http://other.example/cb","editor://mcp/callback","http://localhost/callback"]}`).
		OK().Has("redirect_uris", `["editor://mcp/callback","http://localhost/callback"]`).Get("client_id").Str
	return flow{t, s, s.SignIn(op.Member), id}
}

// request is a good authorization request, with pairs of a name and a value changed.
func (f flow) request(changes ...string) oauth.Authorization {
	sum := sha256.Sum256([]byte(verifier))
	return oauth.Authorization{Query: form(append([]string{
		"client_id", f.client, "redirect_uri", callback, "response_type", "code", "state", "a b&c", "resource", f.s.URL + "/mcp/",
		"scope", "companies.view keys.manage offline_access", "code_challenge_method", "S256", "code_challenge", base64.RawURLEncoding.EncodeToString(sum[:]),
	}, changes...)...)}
}

func form(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values.Encode()
}

func (f flow) decide(d oauth.Decision) url.Values {
	f.t.Helper()
	to, _ := url.Parse(f.person.Post("/oauth/consent", d).OK().Get("redirect_url").Str)
	if !strings.HasPrefix(to.String(), callback+"?") || to.Query().Get("state") != "a b&c" || to.Query().Get("iss") != f.s.URL {
		f.t.Fatalf("sent back to %s", to)
	}
	return to.Query()
}

func (f flow) post(path string, pairs ...string) apptest.Reply {
	return f.s.As("").With("Content-Type", "application/x-www-form-urlencoded").Post(path, form(append([]string{"client_id", f.client}, pairs...)...))
}

func (f flow) exchange(code string, changes ...string) apptest.Reply {
	return f.post("/oauth/token", append([]string{"grant_type", "authorization_code", "code", code, "code_verifier", verifier, "redirect_uri", callback}, changes...)...)
}

func (f flow) refresh(tokens apptest.Reply) apptest.Reply {
	return f.post("/oauth/token", "grant_type", "refresh_token", "refresh_token", tokens.Get("refresh_token").Str)
}

func (f flow) holding(tokens apptest.Reply) *apptest.Client {
	return f.s.As(tokens.OK().Get("access_token").Str)
}

func TestConsentGivesWhatThePersonChose(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		f := newFlow(t, s)
		f.person.Post("/oauth/consent/review", f.request()).OK().Has("requested_scopes", `["agent.use","companies.view"]`).Has("client_name", `"Editor"`)
		s.Post("/oauth/consent", oauth.Decision{Authorization: f.request(), Allow: true}).Refused(403, "signed-in person")
		f.person.Post("/oauth/consent", oauth.Decision{Authorization: f.request(), Allow: true, Scopes: new(op.AgentsManage)}).Refused(400, "agents.manage")

		code := f.decide(oauth.Decision{Authorization: f.request(), Allow: true, Mode: "test"}).Get("code")
		f.exchange(code, "code_verifier", "another").Has("error", `"invalid_grant"`)
		f.exchange(code, "client_id", "another").Has("error", `"invalid_grant"`)
		f.exchange(code, "redirect_uri", "http://localhost:1/callback").Has("error", `"invalid_grant"`)
		f.exchange(code, "resource", "https://other.example/mcp").Has("error", `"invalid_target"`)
		connected := f.holding(f.exchange(code).Has("scope", `"agent.use companies.view"`))

		connected.Call("whoami", nil).Has("mode", `"test"`).Has("key_name", `"Editor"`).Has("caps.day_usd", "20")
		connected.Get("/whoami").Refused(401, "MCP only")
		connected.At("/agents/other/mcp").RPC("tools/list", nil).Refused(401, "another MCP endpoint")

		f.exchange(code).Has("error", `"invalid_grant"`)
		connected.RPC("tools/list", nil).Refused(401, "revoked")
	})
}

func TestFaultyRequestsGetNoCode(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		f := newFlow(t, s)
		for want, decision := range map[string]oauth.Decision{
			"access_denied":             {Authorization: f.request()},
			"invalid_request":           {Authorization: f.request("code_challenge_method", "plain"), Allow: true},
			"unsupported_response_type": {Authorization: f.request("response_type", "token"), Allow: true},
			"invalid_target":            {Authorization: f.request("resource", "https://other.example/mcp"), Allow: true},
		} {
			if got := f.decide(decision); got.Get("error") != want || got.Has("code") {
				t.Errorf("got %v, want %s", got, want)
			}
		}
		for _, uri := range []string{"http://localhost:1/other", "http://127.0.0.1/callback", "http://localhost.other.example/callback", "http://localhost@other.example/callback"} {
			f.person.Post("/oauth/consent/review", f.request("redirect_uri", uri)).Refused(400, "redirect_uri")
		}
		f.person.Post("/oauth/consent/review", f.request("client_id", "unknown")).Refused(404, "does not know the client")
	})
}

func TestRefreshRotatesWithAGraceWindow(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		f := newFlow(t, s)
		connect := func() apptest.Reply {
			return f.exchange(f.decide(oauth.Decision{Authorization: f.request(), Allow: true}).Get("code")).OK()
		}
		first := connect()
		second, parallel := f.refresh(first), f.refresh(first)
		f.holding(second).Call("whoami", nil)
		f.holding(parallel).Call("whoami", nil)

		if _, err := s.DB.Exec(t.Context(), `UPDATE tokens SET used_at = $1 WHERE used_at IS NOT NULL`, store.In(-time.Hour)); err != nil {
			t.Fatal(err)
		}
		f.refresh(first).Has("error", `"invalid_grant"`)
		f.refresh(second).Has("error", `"invalid_grant"`)
		f.holding(second).RPC("tools/list", nil).Refused(401, "revoked")

		again := connect()
		f.post("/oauth/revoke", "token", "unknown").OK()
		f.post("/oauth/revoke", "token", again.Get("refresh_token").Str).OK()
		f.holding(again).RPC("tools/list", nil).Refused(401, "revoked")
		s.Get("/audit?actor=Editor&via=rest").Has("entries.#.operation", `["oauth_revoke","oauth_token","oauth_token_replayed","oauth_token","oauth_token","oauth_token"]`)
	})
}

func TestClientMetadataDocument(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"client_id":"http://%s/client.json","client_name":"Chat","redirect_uris":["http://localhost/callback"],
			"token_endpoint_auth_method":"private_key_jwt","token_endpoint_auth_methods_supported":["none","private_key_jwt"]}`, r.Host)
	}))
	defer site.Close()
	f := newFlow(t, apptest.Start(t, storetest.SQLite(t)))
	f.person.Post("/oauth/consent/review", f.request("client_id", site.URL+"/copy.json")).Refused(400, "whose client_id is")
	f.client = site.URL + "/client.json"
	f.holding(f.exchange(f.decide(oauth.Decision{Authorization: f.request(), Allow: true}).Get("code"))).Call("whoami", nil).Has("key_name", `"Chat"`)

	guarded := newFlow(t, apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Egress.AllowNet = nil }))
	guarded.person.Post("/oauth/consent/review", guarded.request("client_id", f.client)).Refused(400, "private or reserved")
}

func TestPublicURLIsWrittenAsClientsWriteIt(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.PublicURL = "https://Errand.Example.com:443/" })
	s.Get("/.well-known/oauth-protected-resource").Has("resource", `"https://errand.example.com/mcp"`)
}

func TestDiscovery(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	visitor := s.As("")
	visitor.Get("/.well-known/oauth-protected-resource/agents/a1/mcp").Has("resource", `"`+s.URL+`/agents/a1/mcp"`).Has("authorization_servers.0", `"`+s.URL+`"`)
	visitor.Get("/.well-known/oauth-authorization-server").Has("code_challenge_methods_supported", `["S256"]`).Has("issuer", `"`+s.URL+`"`)
	visitor.Get("/.well-known/openid-configuration").Refused(404, "no such route")
	if to := visitor.Get("/oauth/authorize?client_id=a").Header.Get("Location"); to != oauth.ConsentPage+"?client_id=a" {
		t.Errorf("authorization goes to %s", to)
	}
	visitor.URL = strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
	visitor.Get("/.well-known/oauth-protected-resource/mcp").Has("resource", `"`+visitor.URL+`/mcp"`)
}
