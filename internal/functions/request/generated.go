package request

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"errand/internal/core/secret"
)

// The placeholders that errand fills itself, anew for each call. Within a call each has one value.
const (
	UUID        = "$uuid"
	Timestamp   = "$timestamp"
	TimestampMS = "$timestamp_ms"
	DateTime    = "$datetime"
	Date        = "$date"
	HTTPDate    = "$http_date"
)

// call is what is made once for a call that has such a placeholder.
type call struct {
	id uuid.UUID
	at time.Time
}

var generators = map[string]func(call) gjson.Result{
	UUID:        func(c call) gjson.Result { return stringValue(c.id.String()) },
	Timestamp:   func(c call) gjson.Result { return gjson.Parse(strconv.FormatInt(c.at.Unix(), 10)) },
	TimestampMS: func(c call) gjson.Result { return gjson.Parse(strconv.FormatInt(c.at.UnixMilli(), 10)) },
	DateTime:    func(c call) gjson.Result { return stringValue(c.at.Format(time.RFC3339)) },
	Date:        func(c call) gjson.Result { return stringValue(c.at.Format(time.DateOnly)) },
	HTTPDate:    func(c call) gjson.Result { return stringValue(c.at.Format(http.TimeFormat)) },
}

// IsGenerated tells whether errand fills the placeholder of this name.
func IsGenerated(name string) bool { return strings.HasPrefix(name, "$") && generators[name] != nil }

func (vs *values) generate(name string) gjson.Result {
	if vs.call == nil {
		vs.call = &call{uuid.New(), time.Now().UTC()}
	}
	return generators[name](*vs.call)
}

// IsIdempotencyKey tells whether an API takes two requests with the same value of this field for one request.
func IsIdempotencyKey(name string) bool {
	return idempotencyKey.MatchString(name)
}

var idempotencyKey = regexp.MustCompile(`(?i)idempoten(?:cy|ce|t)[_-]?(?:key|token|id)\]?$|^(?:paypal|repeatability)-request-id$`)

// keyTemplate gives the template for an idempotency key that was written as t. A constant one, as it is pasted, would
// make every later call a repeat of the first, so it becomes a UUID. An argument's does when the argument is left out.
func (c *Compiled) keyTemplate(t text) text {
	varies := func(p piece) bool {
		_, isSecret := c.Value.Secrets[p.name]
		return p.name != "" && !isSecret
	}
	switch {
	case !slices.ContainsFunc(t, varies):
		return text{{name: UUID, verb: 's'}}
	case len(t) == 1:
		t[0].orUUID = true
	}
	return t
}

// renewKeys applies keyTemplate to the fields under n.
func (c *Compiled) renewKeys(n *node) {
	isText := n.kind == textNode || n.kind == constantNode && n.constant.Str != ""
	if isText && IsIdempotencyKey(n.name) {
		n.kind, n.text = textNode, c.keyTemplate(n.text)
	}
	for i := range n.children {
		c.renewKeys(&n.children[i])
	}
}

// renewFieldKeys covers the query and the body. In a GET, a key there looks up an earlier request, and stays.
func (c *Compiled) renewFieldKeys(string) error {
	if c.method == http.MethodGet {
		return nil
	}
	c.renewKeys(&c.body)
	for i := range c.query {
		c.renewKeys(&c.query[i])
	}
	for i, pair := range c.address.query {
		if parts := pair.split("="); len(parts) == 2 && len(parts[0]) == 1 && IsIdempotencyKey(parts[0][0].literal) {
			c.address.query[i] = append(text{{literal: parts[0][0].literal + "="}}, c.keyTemplate(parts[1])...)
		}
	}
	return nil
}

var (
	timeName      = regexp.MustCompile(`(?i)(?:timestamp|nonce|(?:^|-)(?:date|time|ts))$`)
	signatureName = regexp.MustCompile(`(?i)(?:signature|hmac|(?:^|[_-])sign?)(?:-[\w-]+)?$`)
	signedHeader  = regexp.MustCompile(`(?i)signature=|^hmac`)
)

// FrozenValues warns of each constant that looks as if an API wants it made anew for every request.
func (c *Compiled) FrozenValues() (warnings []string) {
	check := func(name, value string, inHeader bool) {
		switch {
		case value == "" || value == Mask && name == "Authorization":
		case signatureName.MatchString(name) && secret.IsCredential(name), inHeader && (signatureName.MatchString(name) || signedHeader.MatchString(value)):
			warnings = append(warnings, fmt.Sprintf("%.60s holds a signature, which fits only the request that it was made for: "+
				"remove it, and name a credential of type hmac or aws_sigv4, which signs each call", name))
		case timeName.MatchString(name) && (inHeader || !strings.EqualFold(name, "date") && !strings.EqualFold(name, "time")):
			warnings = append(warnings, fmt.Sprintf("%.60s is sent with the same value in every call: for a new one write one of %s",
				name, "%("+strings.Join(slices.Sorted(maps.Keys(generators)), ")s, %(")+")s"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.header)) {
		check(name, c.header.Get(name), true)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Value.Secrets)) {
		check(name, c.Value.Secrets[name], signatureName.MatchString(name))
	}
	for _, pair := range c.address.query {
		written, _ := pair.constant()
		name, value, _ := strings.Cut(written, "=")
		check(name, value, false)
	}
	for _, fields := range append([]node{c.body}, c.query...) {
		for _, field := range fields.children {
			if field.kind == constantNode {
				check(field.name, plain(field.constant), false)
			}
		}
	}
	return warnings
}
