package upstream

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"errand/internal/core/secret"
	"errand/internal/functions/scrub"
)

// secretForms are the ways in which a command line gives a value. Each captures the name that tells whether
// it is a credential, and then the value. Where the name is empty, the place alone tells.
var secretForms = sync.OnceValue(func() []*regexp.Regexp {
	const word = `("[^"]*"|'[^']*'|[^\s;&|]+)`
	return []*regexp.Regexp{
		regexp.MustCompile(`([\w-]+)=` + word),                                   // TOKEN=value, --token=value
		regexp.MustCompile(`[?&]([\w-]+)=([^\s&#"']+)`),                          // ?api_key=value, inside another value too
		regexp.MustCompile(`\s--?(\w[\w-]*)\s+("[^"]*"|'[^']*'|\w[^\s;&|]{7,})`), // --token value, but no path or short word after a switch
		regexp.MustCompile(`([\w-]+)\\?"?:\s*\\?"?((?:[A-Za-z]+ )?[^\s"'\\]+)`),  // Authorization: Bearer value, in JSON too
		regexp.MustCompile(`()://[^\s:/@]*:([^\s/]+)@`),                          // postgres://user:value@host
	}
})

// secretsOf gives what a server's replies must not repeat, apart from its stored credential.
func (p *Pool) secretsOf(t Target) scrub.Scrubber {
	secrets := secretsIn(p.Commands[t.Command])
	if address, err := url.Parse(t.URL); err == nil && secret.MaskGenerated(t.URL) != t.URL {
		return secrets.With(address.RequestURI()) // the whole of it, as one part may be an id that results hold
	}
	return secrets
}

// secretsIn finds the credentials in a command line.
func secretsIn(command string) (secrets scrub.Scrubber) {
	if command == "" {
		return nil
	}
	for _, form := range secretForms() {
		for _, match := range form.FindAllStringSubmatch(command, -1) {
			if name, value := match[1], match[2]; name == "" || secret.IsCredential(name) {
				secrets = secrets.With(strings.Trim(value, `"'`))
			}
		}
	}
	return secrets
}
