package credential_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"

	"errand/internal/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

const clientID, clientSecret = "shop-client", "client-secret-1"

// provider is an OAuth server and its API, after RFCs 6749 and 7636. Like the strictest real ones, it rotates refresh
// tokens and ends the grant when one is used twice.
type provider struct {
	*httptest.Server
	mu sync.Mutex
	// secretInBody refuses a client that sends its secret in a header, as HubSpot does.
	secretInBody bool
	expiresIn    int
	down         bool
	// hold, if set, is called before the token endpoint answers.
	hold func()

	access, refresh     string
	challenge, redirect string
	issued              int
	grants              []url.Values
	calls               []string
}

func newProvider(t *testing.T) *provider {
	p := &provider{expiresIn: 3600}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.token)
	mux.HandleFunc("/orders", p.orders)
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	return p
}

func (p *provider) with(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	if q.Get("client_id") != clientID || q.Get("code_challenge_method") != "S256" || q.Get("response_type") != "code" {
		http.Error(w, "bad authorization request", http.StatusBadRequest)
		return
	}
	p.with(func() { p.challenge, p.redirect = q.Get("code_challenge"), q.Get("redirect_uri") })
	http.Redirect(w, r, q.Get("redirect_uri")+"?code=the-code&authuser=0&state="+q.Get("state"), http.StatusFound)
}

func (p *provider) token(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm()
	p.mu.Lock()
	status, reply := p.grant(r)
	hold := p.hold
	p.mu.Unlock()
	if hold != nil {
		hold()
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (p *provider) grant(r *http.Request) (int, object) {
	form := r.PostForm
	p.grants = append(p.grants, form)
	id, secret, _ := r.BasicAuth()
	if p.secretInBody {
		id, secret = form.Get("client_id"), form.Get("client_secret")
	}
	verified := sha256.Sum256([]byte(form.Get("code_verifier")))
	switch kind := form.Get("grant_type"); {
	case p.down:
		return http.StatusServiceUnavailable, object{}
	case form.Has("assertion"):
	case id != clientID || secret != clientSecret:
		return http.StatusUnauthorized, object{"error": "invalid_client", "error_description": "Unknown secret " + secret}
	case kind == "authorization_code" && (base64.RawURLEncoding.EncodeToString(verified[:]) != p.challenge || form.Get("redirect_uri") != p.redirect),
		kind == "refresh_token" && form.Get("refresh_token") != p.refresh:
		p.access, p.refresh = "", ""
		return http.StatusBadRequest, object{"error": "invalid_grant"}
	}
	p.issued++
	p.access, p.refresh = fmt.Sprint("access-token-", p.issued), fmt.Sprint("refresh-token-", p.issued)
	return http.StatusOK, object{"access_token": p.access, "refresh_token": p.refresh, "token_type": "bearer", "expires_in": p.expiresIn}
}

func (p *provider) orders(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls = append(p.calls, r.Header.Get("Authorization")+" "+string(body))
	if p.access == "" || r.Header.Get("Authorization") != "Bearer "+p.access || r.URL.Query().Has("refuse") {
		w.WriteHeader(http.StatusUnauthorized)
	}
	fmt.Fprintf(w, `{"saw": %q}`, r.Header.Get("Authorization"))
}

func (p *provider) client(kind string) object {
	c := object{"name": "shop", "type": kind, "origins": []string{p.URL}, "token_url": p.URL + "/token", "client_id": clientID, "client_secret": clientSecret}
	if kind == "oauth2_user" {
		c["authorization_url"] = p.URL + "/authorize"
	}
	return c
}

func function(url string) object {
	return object{"name": "orders", "description": "Places an order.", "value": object{"method": "POST", "url": url, "param": object{"n": 1}, "credential": "shop"}}
}

// try tests an unsaved function that names the credential shop.
func try(c *apptest.Client, url string) apptest.Reply {
	return c.Post("/tools/test", object{"function": function(url)})
}

// browse follows redirects, as a person's browser does.
func browse(t *testing.T, url string) (status int, page, ended string) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body), response.Request.URL.String()
}
