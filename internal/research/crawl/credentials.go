package crawl

import (
	"bytes"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/research/extract/pager"
)

// minBareLength is the shortest credential that is masked without its name beside it. A shorter one would match ordinary text.
const minBareLength = 8

var (
	// addressInText finds addresses that have a path or a query, without the punctuation that may follow them.
	addressInText = regexp.MustCompile(`(?i)(https?://[^\s/?]+|[\w-]+(\.[\w-]+)+(:\d+)?)[/?]\S*[^\s.,;:!?)>"']`)
	// parameter matches name=value in an address, also as HTML and JSON spell one.
	parameter = regexp.MustCompile(`([?&;]|\\u0026)([\w.$%\[\]-]{1,64})=([^&#"'<>\\\s]+)`)
)

// A Credential is a secret that a caller put in an address, such as ?api_key=….
type Credential struct {
	Origin string `json:"origin"`
	Name   string `json:"name"`  // "" for a segment of the path
	Value  string `json:"value"` // as the address spells it
}

// Credentials are those of one run. Everything outside the crawler sees only their masks: given them
// in its context, the crawler puts each back as a request leaves for its site, and masks it in the reply.
type Credentials []Credential

type credentialsKey struct{}

// WithCredentials gives a context whose requests use c.
func WithCredentials(ctx context.Context, c Credentials) context.Context {
	return context.WithValue(ctx, credentialsKey{}, c)
}

func credentialsOf(ctx context.Context) Credentials {
	c, _ := ctx.Value(credentialsKey{}).(Credentials)
	return c
}

// Masked tells whether an address holds a mask in place of a credential.
func Masked(address string) bool {
	address = strings.ReplaceAll(address, url.QueryEscape(secret.Mask), secret.Mask)
	return strings.Contains(address, "="+secret.Mask) || strings.Contains(address, "/"+secret.Mask)
}

// Take adds the credentials of an address to c, and returns the address with their masks.
func (c *Credentials) Take(address string) string {
	absolute := strings.TrimSpace(address)
	if !strings.Contains(absolute, "://") {
		absolute = "https://" + absolute
	}
	u, err := url.Parse(absolute)
	if err != nil {
		return address
	}
	take := func(name, value string) (mask string) {
		found := Credential{u.Scheme + "://" + u.Host, name, value}
		if !slices.Contains(*c, found) {
			*c = append(*c, found)
		}
		return c.mask(found)
	}
	for _, key := range keysInPath(u.EscapedPath()) {
		address = strings.Replace(address, "/"+key, "/"+take("", key), 1)
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if value != "" && secret.IsCredential(unescaped(name)) && !Masked(pair) {
			pairs[i] = name + "=" + take(name, value)
		}
	}
	return strings.Replace(address, "?"+u.RawQuery, "?"+strings.Join(pairs, "&"), 1)
}

// TakeFromText is Take for every address in a text.
func (c *Credentials) TakeFromText(text string) string {
	return addressInText.ReplaceAllStringFunc(text, c.Take)
}

// mask numbers the second and later values, so that each mask stands for one.
func (c Credentials) mask(of Credential) string {
	var values []string
	for _, other := range c {
		if !slices.Contains(values, other.Value) {
			values = append(values, other.Value)
		}
	}
	if i := slices.Index(values, of.Value); i > 0 {
		return secret.Mask + strconv.Itoa(i+1)
	}
	return secret.Mask
}

// Hide masks the credentials wherever text repeats them.
func (c Credentials) Hide(text string) string { return string(c.HideBytes([]byte(text))) }

// HideBytes is Hide for a page.
func (c Credentials) HideBytes(text []byte) []byte {
	if len(c) == 0 {
		return text
	}
	text = parameter.ReplaceAllFunc(text, func(pair []byte) []byte {
		part := parameter.FindSubmatch(pair)
		for _, known := range c {
			if known.Name == string(part[2]) && unescaped(known.Value) == unescaped(string(part[3])) {
				return slices.Concat(part[1], part[2], []byte("="+c.mask(known)))
			}
		}
		return pair
	})
	for _, known := range c {
		if known.recognisableAlone() {
			for _, spelling := range []string{known.Value, unescaped(known.Value)} {
				text = bytes.ReplaceAll(text, []byte(spelling), []byte(c.mask(known)))
			}
		}
	}
	return text
}

// recognisableAlone is false for a value that a page may hold as ordinary text. Some sites call their search words "key".
func (c Credential) recognisableAlone() bool {
	maybeWords := strings.EqualFold(c.Name, "key") && !strings.ContainsAny(c.Value, "0123456789")
	return len(c.Value) >= minBareLength && !maybeWords
}

// reveal puts the credentials back into an address, if it leads to the site that they were given for.
func (c Credentials) reveal(address string) string {
	if !Masked(address) {
		return address
	}
	target, err := url.Parse(address)
	if err != nil {
		return address
	}
	pairs, segments := strings.Split(target.RawQuery, "&"), strings.Split(target.EscapedPath(), "/")
	for _, known := range c {
		if !known.mayGoTo(target) {
			continue
		}
		for i, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			if unescaped(value) == c.mask(known) && (known.Name == "" || unescaped(name) == unescaped(known.Name)) {
				pairs[i] = name + "=" + known.Value
			}
		}
		for i, segment := range segments { // a site may move a key from the query to the path of its links
			if unescaped(segment) == c.mask(known) {
				segments[i] = known.Value
			}
		}
	}
	target.RawQuery, target.RawPath = strings.Join(pairs, "&"), strings.Join(segments, "/")
	if target.Path, err = url.PathUnescape(target.RawPath); err != nil {
		return address
	}
	return target.String()
}

func (c Credential) mayGoTo(target *url.URL) bool {
	origin, err := url.Parse(c.Origin)
	return err == nil && pager.SameSite(origin, target) && (target.Scheme == "https" || origin.Scheme == "http")
}

// hideIn masks the credentials in a reply, which may be nil.
func (c Credentials) hideIn(doc *Document) {
	if doc == nil || len(c) == 0 {
		return
	}
	masked := *doc.URL
	masked.Path, masked.RawPath = c.Hide(masked.Path), c.Hide(masked.EscapedPath())
	masked.RawQuery = strings.TrimPrefix(c.Hide("?"+masked.RawQuery), "?")
	doc.URL, doc.Requested, doc.Body = &masked, c.Hide(doc.Requested), c.HideBytes(doc.Body)
	for _, values := range doc.Header {
		for i, value := range values {
			values[i] = c.Hide(value)
		}
	}
}

// failure is asFailure without the credentials.
func (c Credentials) failure(err error) *Failure {
	failure := asFailure(err)
	failure.Reason = c.Hide(failure.Reason)
	return failure
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
