package request

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

// transportHeaders describe a connection rather than a request. The client sets them itself: a pasted
// Accept-Encoding, for one, would bring a reply that nothing decompresses.
var transportHeaders = []string{"Accept-Encoding", "Connection", "Content-Length", "Keep-Alive", "Te", "Transfer-Encoding", "Upgrade"}

var (
	errHeaderName       = errors.New("is not a valid header name")
	errHeaderValue      = errors.New("must be a string")
	errHostPlaceholder  = errors.New("cannot hold a placeholder: no argument may choose the host")
	errControlCharacter = errors.New("cannot hold a line break or another control character")
)

// headerTemplate is a header with placeholders.
type headerTemplate struct {
	name  string
	parts []text // one, or one for each cookie
}

// compileHeaders puts constant headers in c.header and the others in c.headerTemplates.
func (c *Compiled) compileHeaders(where string) error {
	headers, err := parseTemplate(c.Value.Headers, where+".headers")
	if err != nil {
		return err
	}
	if headers.kind != objectNode {
		return fmt.Errorf("%s.headers must be an object", where)
	}
	c.header = http.Header{}
	c.renewKeys(&headers)
	for _, h := range headers.children {
		if err := c.addHeader(h); err != nil {
			return fmt.Errorf("%s.headers.%s %w", where, h.name, err)
		}
	}
	token := strings.TrimSpace(c.Value.APIToken)
	if !httpguts.ValidHeaderFieldValue(token) {
		return fmt.Errorf("%s.api_token %w", where, errControlCharacter)
	}
	if user := c.address.user; token == "" && user != nil {
		password, _ := user.Password()
		token = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
	}
	if token != "" && c.header["Authorization"] == nil {
		c.header.Set("Authorization", token)
	}
	return nil
}

func (c *Compiled) addHeader(h node) error {
	name := http.CanonicalHeaderKey(h.name)
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errHeaderName
	case slices.Contains(transportHeaders, name):
	case h.kind == objectNode:
		return errHeaderValue
	case h.kind == listNode: // a repeated header
		for _, item := range h.children {
			item.name = name
			if err := c.addHeader(item); err != nil {
				return err
			}
		}
	case h.kind == textNode && name == "Host":
		return errHostPlaceholder
	case h.kind == textNode && name == "Cookie":
		c.headerTemplates = append(c.headerTemplates, headerTemplate{name, h.text.split(";")})
	case h.kind == textNode:
		c.headerTemplates = append(c.headerTemplates, headerTemplate{name, []text{h.text}})
	case !httpguts.ValidHeaderFieldValue(plain(h.constant)):
		return errControlCharacter
	case h.constant.Type != gjson.Null:
		c.header.Add(name, plain(h.constant))
	case name == "Content-Type", name == "User-Agent": // these have defaults, which null turns off
		c.header[name] = []string{}
	}
	return nil
}

// fillHeaders sets out.Header. Calls share the map unless a header has a placeholder.
func (c *Compiled) fillHeaders(out *Outgoing, vs *values) error {
	out.Header = c.header
	if len(c.headerTemplates) > 0 {
		out.Header = c.header.Clone()
	}
	for _, h := range c.headerTemplates {
		escape := verbatim
		if h.name == "Cookie" {
			escape = escapeCookie
		}
		var filled []string
		for _, part := range h.parts {
			b, present, err := part.fill(nil, vs, func(b []byte, name string, v gjson.Result) []byte {
				return append(b, c.Value.Styles[name].inline(name, v, escape)...)
			})
			switch {
			case err != nil:
				return err
			case !httpguts.ValidHeaderFieldValue(string(b)):
				return fmt.Errorf("%s %w: it is part of the %s header", vs.source(part.firstName()), errControlCharacter, h.name)
			case present:
				filled = append(filled, strings.TrimSpace(string(b)))
			}
		}
		switch {
		case filled == nil:
		case h.name == "Authorization", h.name == "Content-Type": // these have defaults
			out.Header.Set(h.name, filled[0])
		default:
			out.Header.Add(h.name, strings.Join(filled, "; "))
		}
	}
	return nil
}
