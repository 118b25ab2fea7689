package request

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/functions/scrub"
)

// Each credential costs a few passes over every reply.
const maxCredentials = 100

// newScrubber looks for each credential as the API receives it.
func newScrubber(credentials []Credential) (s scrub.Scrubber) {
	for _, c := range credentials {
		written := secretWords(c.Value)
		switch {
		case c.Place == "api_token", strings.HasPrefix(c.Place, "secrets."):
			written = []string{strings.TrimSpace(c.Value)}
		case c.Place == "url.userinfo":
			pair, _ := url.PathUnescape(c.Value)
			if !strings.Contains(pair, ":") {
				pair += ":"
			}
			written = []string{"Basic " + base64.StdEncoding.EncodeToString([]byte(pair))}
		case strings.HasPrefix(c.Place, "url."):
			decoded, _ := url.QueryUnescape(c.Value)
			written = append(written, decoded)
		}
		for _, value := range written {
			s = s.With(value)
		}
	}
	return s
}

// lentNames lists the call variables that are credentials, by their own name or that of the header they go in.
func (c *Compiled) lentNames() (names []string) {
	for name := range c.placeholders() {
		inCredential := func(h headerTemplate) bool {
			return secret.IsCredential(h.name) && slices.ContainsFunc(slices.Concat(h.parts...), func(p piece) bool { return p.name == name })
		}
		if !c.Declares(name) && !IsGenerated(name) && (secret.IsCredential(name) || slices.ContainsFunc(c.headerTemplates, inCredential)) {
			names = append(names, name)
		}
	}
	return names
}
