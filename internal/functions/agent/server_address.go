package agent

import (
	"cmp"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/functions/request"
	"errand/internal/functions/upstream"
)

// checkAddress applies the rules that need nothing but the server itself.
func (s Server) checkAddress() error {
	switch {
	case !request.UsableName(s.Name):
		return op.Invalid("A server's name must be letters, digits, _ and -, starting with a letter").With("field", "name")
	case (s.URL == "") == (s.Command == ""):
		return op.Invalid("The server %s needs either url or command", s.Name).With("field", "url")
	case s.Command != "" && !request.UsableName(s.Command):
		return upstream.Settings{}.CheckCommand(s.Command)
	case s.Command != "" && s.Credential != "":
		return op.Invalid("credential goes with url. The operator gives a command its secrets in its command line").With("field", "credential")
	case s.Command != "":
		return nil
	case strings.Contains(s.URL, secret.Mask):
		return op.Invalid("The url of %s has a masked part, and the agent has no such address stored under that name. Give the whole address", s.Name).With("field", "url")
	}
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return op.Invalid("url must be an http or https URL").With("field", "url")
	}
	if address.User != nil || secret.InQuery(address) {
		return op.Invalid("url holds a secret, which every viewer could read. Save it as a credential, and name that").With("field", "url")
	}
	return nil
}

// masked is the server as it may be shown. Some hosts put the key in the path, where nothing tells it from an id.
func (s Server) masked() Server {
	s.URL = secret.MaskGenerated(s.URL)
	return s
}

// unmasked gives back its stored address to a server that was shown and is now saved again.
func (s Server) unmasked(stored Server) Server {
	if s.URL == stored.masked().URL {
		s.URL = stored.URL
	}
	return s
}

// referenced is the server as an agent's file has it, with a variable for each masked part.
func (s Server) referenced(agent string) Server {
	s = s.masked()
	shown := s.URL
	for n := 1; strings.Contains(s.URL, secret.Mask); n++ {
		s.URL = strings.Replace(s.URL, secret.Mask, "${"+variableName(agent, s.Name, shown, "url "+strconv.Itoa(n))+"}", 1)
	}
	return s
}

var addressVariable = regexp.MustCompile(`\$\{` + request.VariablePrefix + `\w+\}`)

// filled undoes referenced. A variable that is not set leaves the mask, which stands for the stored address.
func (s Server) filled(getenv func(string) string) Server {
	s.URL = addressVariable.ReplaceAllStringFunc(s.URL, func(reference string) string {
		return cmp.Or(url.PathEscape(getenv(strings.Trim(reference, "${}"))), secret.Mask)
	})
	return s
}

// mapServers gives a changed copy of servers.
func mapServers(servers []Server, change func(Server) Server) []Server {
	changed := make([]Server, len(servers))
	for i, server := range servers {
		changed[i] = change(server)
	}
	return changed
}
