package credential

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/core/op"
)

var (
	hashes      = map[string]func() hash.Hash{"": sha256.New, "sha256": sha256.New, "sha512": sha512.New, "sha1": sha1.New}
	placeholder = regexp.MustCompile(`\{\w+\}`)
)

// signedParts gives what a message can be made of.
func signedParts(method string, u *url.URL, body []byte, now time.Time) map[string]string {
	return map[string]string{
		"{method}": method, "{url}": u.String(), "{host}": u.Host, "{target}": u.RequestURI(), "{path}": cmp.Or(u.EscapedPath(), "/"),
		"{query}": u.RawQuery, "{body}": string(body), "{body_sha256}": fmt.Sprintf("%x", sha256.Sum256(body)),
		"{timestamp}": strconv.FormatInt(now.Unix(), 10), "{timestamp_ms}": strconv.FormatInt(now.UnixMilli(), 10),
	}
}

func (d *Definition) checkHMAC() error {
	if d.Type != HMAC {
		return nil
	}
	parts := signedParts("", new(url.URL), nil, time.Time{})
	for _, name := range placeholder.FindAllString(d.Message+d.Prefix, -1) {
		if _, known := parts[name]; !known {
			return op.Invalid("%s is no part of a request: use %s", name, strings.Join(slices.Sorted(maps.Keys(parts)), " ")).With("field", "message")
		}
	}
	signsTime, sendsTime := strings.Contains(d.Message, "{timestamp"), d.TimestampHeader != "" || strings.Contains(d.Prefix, "{timestamp")
	if signsTime && !sendsTime {
		return op.Invalid("message signs the time, which the API needs to check the signature: name a timestamp_header, or put the time in prefix").With("field", "timestamp_header")
	}
	if _, err := hmacKey(d.Secret, d.SecretEncoding); err != nil {
		return op.Invalid("secret is not in %s, as secret_encoding says", d.SecretEncoding).With("field", "secret")
	}
	return nil
}

func hmacKey(secret, encoding string) ([]byte, error) {
	switch encoding {
	case "hex":
		return hex.DecodeString(secret)
	case "base64":
		return base64.StdEncoding.DecodeString(secret)
	}
	return []byte(secret), nil
}

func (c *stored) signWithHMAC(r *http.Request, body []byte, now time.Time) {
	parts := signedParts(r.Method, r.URL, body, now)
	fill := func(template string) string {
		return placeholder.ReplaceAllStringFunc(template, func(name string) string { return parts[name] })
	}
	key, _ := hmacKey(c.secrets.Secret, c.SecretEncoding) // it was checked when it was saved
	mac := hmac.New(hashes[c.Algorithm], key)
	mac.Write([]byte(fill(cmp.Or(c.Message, "{body}"))))
	encode := hex.EncodeToString
	if c.Encoding == "base64" {
		encode = base64.StdEncoding.EncodeToString
	}
	c.place(r, cmp.Or(c.Header, "X-Signature"), fill(c.Prefix)+encode(mac.Sum(nil)))
	switch {
	case c.TimestampHeader == "":
	case strings.Contains(c.Message, "{timestamp_ms}"):
		r.Header.Set(c.TimestampHeader, parts["{timestamp_ms}"])
	default:
		r.Header.Set(c.TimestampHeader, parts["{timestamp}"])
	}
}
