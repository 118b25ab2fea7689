package oauth

import (
	"net/http"
	"net/url"
	"strings"

	"errand/internal/core/op"
	"errand/internal/transport/rest"
)

// resourceMetadata is RFC 9728.
func (s *Server) resourceMetadata(r *http.Request) (any, error) {
	path := "/mcp"
	if agent := r.PathValue("agent_id"); agent != "" {
		path = "/agents/" + url.PathEscape(agent) + path
	}
	return struct {
		Resource string    `json:"resource"`
		Name     string    `json:"resource_name"`
		Servers  []string  `json:"authorization_servers"`
		Scopes   op.Scopes `json:"scopes_supported"`
		Methods  []string  `json:"bearer_methods_supported"`
	}{rest.Origin(s.Issuer, r) + path, "errand", []string{s.Issuer.String()}, op.ForAgents, []string{"header"}}, nil
}

var (
	grantTypes    = []string{"authorization_code", "refresh_token"}
	responseTypes = []string{"code"}
	noSecret      = []string{"none"}
)

// serverMetadata is RFC 8414.
func (s *Server) serverMetadata(*http.Request) (any, error) {
	issuer := s.Issuer.String()
	return struct {
		Issuer          string    `json:"issuer"`
		Authorization   string    `json:"authorization_endpoint"`
		Token           string    `json:"token_endpoint"`
		Registration    string    `json:"registration_endpoint"`
		Revocation      string    `json:"revocation_endpoint"`
		Scopes          op.Scopes `json:"scopes_supported"`
		Responses       []string  `json:"response_types_supported"`
		Grants          []string  `json:"grant_types_supported"`
		TokenAuth       []string  `json:"token_endpoint_auth_methods_supported"`
		RevocationAuth  []string  `json:"revocation_endpoint_auth_methods_supported"`
		Challenges      []string  `json:"code_challenge_methods_supported"`
		ReturnsIssuer   bool      `json:"authorization_response_iss_parameter_supported"`
		ClientDocuments bool      `json:"client_id_metadata_document_supported"`
	}{
		issuer, issuer + "/oauth/authorize", issuer + "/oauth/token", issuer + "/oauth/register", issuer + "/oauth/revoke",
		op.ForAgents, responseTypes, grantTypes, noSecret, noSecret, []string{"S256"}, true, s.ClientDocuments,
	}, nil
}

// agentOf tells which of our MCP endpoints a resource names: an agent's, or with "" the main one.
func (s *Server) agentOf(resource string) (string, error) {
	if resource == "" {
		return "", nil
	}
	u, err := url.Parse(resource)
	if err == nil && u.Scheme == s.Issuer.Scheme && rest.SameServer(s.Issuer, strings.ToLower(u.Host)) && u.Fragment == "" {
		switch parts := strings.Split(strings.Trim(u.Path, "/"), "/"); {
		case len(parts) == 1 && (parts[0] == "" || parts[0] == "mcp"):
			return "", nil
		case len(parts) == 3 && parts[0] == "agents" && parts[2] == "mcp":
			return parts[1], nil
		}
	}
	return "", refuse("invalid_target", "resource must be %s/mcp, or an agent's MCP endpoint", s.Issuer)
}
