// Package oauth lets MCP clients that cannot hold a fixed key sign in: an OAuth 2.1
// authorization server with the code and refresh grants, for public clients with PKCE.
// A consent becomes a connection, which is a key in all but how it is presented.
package oauth

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/transport/rest"
)

// Settings are the operator's.
type Settings struct {
	ClientDocuments bool `default:"true" negatable:"" help:"Let OAuth clients identify themselves by a metadata URL. Turn it off on a server that cannot reach the internet."`
}

// Server is the authorization server.
type Server struct {
	Settings
	DB     *store.DB
	Access *access.Service
	Gate   *op.Gate
	// Fetcher gets clients' metadata documents, behind the address guard.
	Fetcher *http.Client
	Issuer  *url.URL
}

// ConsentPage is where the dashboard asks the person.
const ConsentPage = "/app/authorize"

const maxRequest = 64 << 10

// Mount adds the endpoints that clients use.
func (s *Server) Mount(mux *http.ServeMux) {
	for route, answer := range map[string]endpoint{
		"GET /.well-known/oauth-protected-resource":                       s.resourceMetadata,
		"GET /.well-known/oauth-protected-resource/mcp":                   s.resourceMetadata,
		"GET /.well-known/oauth-protected-resource/agents/{agent_id}/mcp": s.resourceMetadata,
		"GET /.well-known/oauth-authorization-server":                     s.serverMetadata,
		"POST /oauth/register":                                            s.register,
		"POST /oauth/token":                                               s.token,
		"POST /oauth/revoke":                                              s.revoke,
	} {
		mux.Handle(route, answer)
		mux.Handle("OPTIONS "+strings.Fields(route)[1], answer)
	}
	mux.HandleFunc("GET /oauth/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, ConsentPage+"?"+r.URL.RawQuery, http.StatusSeeOther)
	})
}

// problem is an error as RFC 6749 spells it.
type problem struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
	status      int
}

func (p *problem) Error() string { return p.Description }

func refuse(code, format string, args ...any) *problem {
	return &problem{Code: code, Description: fmt.Sprintf(format, args...), status: http.StatusBadRequest}
}

// endpoint answers with JSON, to pages of any origin: none of these relies on a cookie.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	if r.Method == http.MethodOptions {
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, *")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
	status := http.StatusOK
	out, err := e(r)
	if created, ok := out.(op.StatusCoder); ok {
		status = created.StatusCode()
	}
	if err != nil {
		p := problemOf(err)
		status, out = p.status, p
	}
	body, _ := op.Marshal(out) // strings and numbers
	rest.WriteJSON(w, status, body)
}

func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	passing, _ := errors.AsType[*op.Error](err)
	if passing = cmp.Or(passing, store.Explain(err)); passing != nil {
		return &problem{"temporarily_unavailable", passing.Message, passing.Code.Status()}
	}
	slog.Error("OAuth request failed", "error", err)
	return &problem{"server_error", "Something went wrong on the server", http.StatusInternalServerError}
}
