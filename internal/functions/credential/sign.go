package credential

import (
	"cmp"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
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

// placeToken sends a token as Bearer, unless it brings its own scheme or the settings say how it is sent.
func (s Settings) placeToken(r *http.Request, token string) {
	if s.Header+s.Query+s.Prefix == "" && !strings.Contains(token, " ") {
		token = "Bearer " + token
	}
	s.place(r, cmp.Or(s.Header, authorization), s.Prefix+strings.TrimPrefix(token, s.Prefix))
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
