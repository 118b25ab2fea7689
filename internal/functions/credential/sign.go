package credential

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

const authorization = "Authorization"

// sign returns a copy of r that carries the credential, and a body of its own.
func (c *stored) sign(r *http.Request, body func() (io.ReadCloser, error)) (signed *http.Request, err error) {
	signed = r.Clone(r.Context())
	if signed.Body, err = body(); err != nil {
		return nil, err
	}
	switch c.Type {
	case Token:
		c.placeToken(signed, c.secrets.Token)
	case Basic:
		signed.Header.Set(authorization, c.secrets.basicHeader())
	case AWSSigV4:
		err = c.signForAWS(signed, readAll(body), time.Now())
	case HMAC:
		c.signWithHMAC(signed, readAll(body), time.Now())
	default:
		c.placeToken(signed, c.token.Access)
	}
	return signed, err
}

// readAll reads a body that is already in memory.
func readAll(body func() (io.ReadCloser, error)) []byte {
	r, err := body()
	if err != nil || r == nil {
		return nil
	}
	content, _ := io.ReadAll(r)
	return content
}

func (s Secrets) basicHeader() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(s.Username+":"+s.Password))
}

func (s Settings) placeToken(r *http.Request, token string) {
	header := cmp.Or(s.Header, authorization)
	hasScheme := strings.Contains(token, " ")
	if s.Prefix == "" && s.Query == "" && strings.EqualFold(header, authorization) && !hasScheme {
		token = "Bearer " + token
	}
	s.place(r, header, s.Prefix+strings.TrimPrefix(token, s.Prefix))
}

// place puts a value in the query field if the credential names one, and otherwise in the header.
// It replaces any other of that name, and leaves the rest of the query as it was written.
func (s Settings) place(r *http.Request, header, value string) {
	if s.Query == "" {
		r.Header.Set(header, value)
		return
	}
	pairs := slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), func(pair string) bool {
		written, _, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(written)
		return pair == "" || name == s.Query
	})
	r.URL.RawQuery = strings.Join(append(pairs, url.QueryEscape(s.Query)+"="+url.QueryEscape(value)), "&")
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
