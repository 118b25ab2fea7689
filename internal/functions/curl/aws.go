package curl

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/functions/credential"
	"errand/internal/functions/draft"
)

// settleAWS turns --aws-sigv4 provider1[:provider2[:region[:service]]], with the keys in -u, into a credential.
func (in *invocation) settleAWS() error {
	if in.aws == "" {
		return nil
	}
	parts := append(strings.Split(in.aws, ":"), "", "", "")
	if !strings.EqualFold(parts[0], "aws") || !strings.EqualFold(cmp.Or(parts[1], "amz"), "amz") {
		return errors.New(`--aws-sigv4 can sign only as AWS does, such as "aws:amz:eu-west-1:execute-api"`)
	}
	server := &url.URL{Scheme: in.address.scheme, Host: in.address.host}
	region, service := credential.AWSScope(server.Hostname())
	d := credential.Definition{Type: credential.AWSSigV4, Settings: credential.Settings{Region: cmp.Or(parts[2], region), Service: cmp.Or(parts[3], service)}}
	if keys := cmp.Or(in.user, in.address.user); keys != nil && !secret.IsPlaceholder(*keys) {
		d.AccessKeyID, d.SecretAccessKey, _ = strings.Cut(*keys, ":")
	}
	const sessionToken = "x-amz-security-token"
	if token := in.headers.get(sessionToken); !secret.IsPlaceholder(token) {
		d.SessionToken = token
	}
	in.headers = slices.DeleteFunc(in.headers, func(h field) bool {
		return slices.Contains([]string{sessionToken, "x-amz-date", "x-amz-content-sha256"}, strings.ToLower(h.name)) // the signer sets these
	})
	in.user, in.address.user, in.credential = nil, nil, new(draft.NewCredential(d, server, "aws"))
	return nil
}
