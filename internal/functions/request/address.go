package request

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// address is a parsed URL template.
type address struct {
	origin   string // scheme://host, never filled
	user     *url.Userinfo
	segments []text
	query    []text // the URL's own name=value pairs
}

// urlParts is a URL template cut at its delimiters, which stay with the part they begin or end.
type urlParts struct{ scheme, userinfo, host, path, query string }

func cutURL(raw string) (p urlParts) {
	rest, _, _ := strings.Cut(strings.TrimSpace(raw), "#")
	if i := strings.IndexByte(rest, '?'); i >= 0 {
		rest, p.query = rest[:i], rest[i:]
	}
	if i := strings.Index(rest, "://"); i >= 0 {
		p.scheme, rest = rest[:i+len("://")], rest[i+len("://"):]
	}
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		rest, p.path = rest[:i], rest[i:]
	}
	at := strings.LastIndexByte(rest, '@') + 1
	p.userinfo, p.host = rest[:at], rest[at:]
	return p
}

func (p urlParts) String() string { return p.scheme + p.userinfo + p.host + p.path + p.query }

func parseAddress(raw string) (address, error) {
	parts := cutURL(raw)
	if strings.Contains(parts.scheme+parts.userinfo+parts.host, "%(") {
		return address{}, errors.New("has a placeholder in its host: placeholders work in the path and the query only")
	}
	base, err := url.Parse(parts.scheme + parts.userinfo + parts.host)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" {
		return address{}, errors.New("must be an http or https URL, such as https://api.example.com/orders")
	}
	a := address{origin: base.Scheme + "://" + parts.host, user: base.User}
	path, err := parseURLText(parts.path, escapePathLiteral)
	if err != nil {
		return a, err
	}
	a.segments = path.split("/")[1:]
	query, err := parseURLText(strings.TrimPrefix(parts.query, "?"), escapeQueryLiteral)
	if len(query) > 0 {
		a.query = query.split("&")
	}
	return a, err
}

func parseURLText(s string, escape func(string) string) (text, error) {
	t, err := parseText(s)
	for i := range t {
		t[i].literal = escape(t[i].literal)
	}
	return t, err
}

// What was written is sent byte for byte, except for characters that a request line cannot carry.
func escapeQueryLiteral(s string) string { return percentEncode(s, "%/:@!$&'()*+,;=[]?|{}^`\\") }

func escapePathLiteral(s string) string {
	parts := strings.Split(percentEncode(s, "%/:@!$&'()*+,;=[]"), "%")
	for i, part := range parts[1:] {
		if _, err := url.PathUnescape("%" + part); err != nil {
			parts[i+1] = "25" + part
		}
	}
	return strings.Join(parts, "%")
}

func (c *Compiled) fillURL(vs *values) (string, error) {
	b, err := c.appendPath(append(make([]byte, 0, 256), c.address.origin...), vs)
	if err != nil {
		return "", err
	}
	mark := len(b)
	for _, pair := range c.address.query {
		filled, present, err := pair.fill(append(b, '&'), vs, func(b []byte, name string, v gjson.Result) []byte {
			return append(b, c.Value.Styles[name].inline(name, v, escapeQuery)...)
		})
		if err != nil {
			return "", err
		}
		if present {
			b = filled
		}
	}
	for i := range c.query {
		if b, err = c.appendFields(b, &c.query[i], vs); err != nil {
			return "", err
		}
	}
	if len(b) > mark {
		b[mark] = '?'
	}
	return string(b), nil
}

func (c *Compiled) appendPath(b []byte, vs *values) ([]byte, error) {
	for _, segment := range c.address.segments {
		start := len(b) + 1
		filled, present, err := segment.fill(append(b, '/'), vs, func(b []byte, name string, v gjson.Result) []byte {
			return append(b, c.Value.Styles[name].inline(name, v, escapeSegment)...)
		})
		if err != nil {
			return nil, err
		}
		b = filled
		// Any of these would address another resource: DELETE /orders/ is not DELETE /orders/7.
		switch name, written := segment.firstName(), b[start:]; {
		case name == "":
		case !present:
			return nil, fmt.Errorf("%s is required by this function: it is part of the URL's path", vs.source(name))
		case len(written) == 0 || string(written) == "." || string(written) == "..":
			return nil, fmt.Errorf("%s cannot be %q: it is part of the URL's path", vs.source(name), written)
		}
	}
	return b, nil
}

// appendFields writes fields as &name=value, for a query or a form.
func (c *Compiled) appendFields(b []byte, fields *node, vs *values) ([]byte, error) {
	err := fields.eachField(vs, func(name string, v gjson.Result) error {
		return c.Value.Styles[name].spread(name, v, escapeQuery, func(name, value string) error {
			b = append(append(append(append(b, '&'), escapeQuery(name)...), '='), value...)
			return checkFormSize(len(b))
		})
	})
	return b, err
}
