package credential

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// awsHost has its service before its region, or as OpenSearch does, after it.
var awsHost = regexp.MustCompile(`([\w-]+)\.([a-z]{2}(?:-[a-z]+)+-\d)(?:\.(\w+))?\.(?:amazonaws\.com|on\.aws)$`)

// AWSScope reads the region and the service from an AWS host's name. Both are empty for any other.
func AWSScope(host string) (region, service string) {
	parts := awsHost.FindStringSubmatch(host)
	switch {
	case parts == nil:
		return "", ""
	case parts[3] != "":
		return parts[2], parts[3]
	}
	return parts[2], strings.TrimSuffix(parts[1], "-url") // a Lambda function's URL
}

func (c *stored) signForAWS(r *http.Request, body []byte, now time.Time) error {
	for name, values := range r.Header {
		if len(values) == 0 && name != "User-Agent" { // it is not sent, so it must not be signed
			delete(r.Header, name)
		}
	}
	// The signer drops a pair that has a bare semicolon.
	r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, ";", "%3B")
	hash, isS3 := fmt.Sprintf("%x", sha256.Sum256(body)), c.Service == "s3"
	if isS3 || c.Service == "aoss" {
		r.Header.Set("X-Amz-Content-Sha256", hash)
	}
	if isS3 { // it checks the signature against its own spelling of the path, which is escaped once
		r.URL.RawPath = httpbinding.EscapePath(r.URL.Path, false)
	}
	keys := aws.Credentials{AccessKeyID: c.secrets.AccessKeyID, SecretAccessKey: c.secrets.SecretAccessKey, SessionToken: c.secrets.SessionToken}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = isS3 })
	return signer.SignHTTP(r.Context(), keys, r, hash, c.Service, c.Region, now)
}
