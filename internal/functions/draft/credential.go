package draft

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"errand/internal/functions/credential"
	"errand/internal/functions/request"
)

// Credential is a stored credential that imported functions name. An import saves nothing, so it has yet to be made.
type Credential struct {
	Definition credential.Definition `json:"definition" jsonschema:"The body for POST /credentials."`
	Missing    []string              `json:"missing,omitempty" jsonschema:"The fields that must be added to it first."`
}

var unusableInName = regexp.MustCompile(`[^\w.]+`)

// NewCredential gives a definition the server's origin, and a name made of its host and a purpose. So a second import
// for the same server finds the first one's credential, and one for another server does not.
func NewCredential(d credential.Definition, server *url.URL, purpose string) Credential {
	name := strings.Trim(unusableInName.ReplaceAllString(strings.ToLower(server.Host+"-"+purpose), "-"), "-_.")
	var signer string
	if d.AccessKeyID != "" { // a stored key cannot be read back, so only the name can keep two accounts apart
		sum := sha256.Sum256([]byte(d.AccessKeyID + " " + d.Region + " " + d.Service))
		signer = fmt.Sprintf("-%x", sum[:3])
	}
	d.Name, d.Origins = shorten(name, request.MaxNameLength-len(signer))+signer, []string{credential.Origin(server)}
	return Credential{d, d.Missing()}
}

// Advice says what is left to do before the functions work.
func (c Credential) Advice() string {
	advice := "The credential " + c.Definition.Name + " signs the calls, and must be made first: its definition is under credentials"
	if c.Missing != nil {
		advice += ", and lacks " + strings.Join(c.Missing, ", ")
	}
	return advice + "."
}
