package function

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// Anything shorter than scrubbedLength would be found in every reply.
	scrubbedLength = 4
	// Text of distinctiveLength does not turn up by chance. Shorter credentials are scrubbed only as whole words.
	distinctiveLength = 8
	// A longer credential is useless without its start, and its pattern stays within what regexp compiles.
	maxScrubbedLength = 8 << 10
	// Each credential costs a pass over every reply.
	maxCredentials = 100
)

// scrubber removes credentials from what an API sends back, longest first.
type scrubber []needle

// needle is one credential to look for.
type needle struct {
	value string
	// anchor is the longest run of characters that no encoding changes. Replies without it need no closer look.
	anchor   []byte
	spelling func() *regexp.Regexp
}

func newScrubber(credentials []Credential) (s scrubber) {
	for _, c := range credentials {
		written := secretWords(c.Value)
		switch {
		case c.Place == "api_token", strings.HasPrefix(c.Place, "secrets."):
			written = []string{strings.TrimSpace(c.Value)}
		case c.Place == "url.userinfo":
			pair, _ := url.PathUnescape(c.Value)
			if !strings.Contains(pair, ":") {
				pair += ":"
			}
			written = []string{"Basic " + base64.StdEncoding.EncodeToString([]byte(pair))}
		case strings.HasPrefix(c.Place, "url."):
			decoded, _ := url.QueryUnescape(c.Value)
			written = append(written, decoded)
		}
		for _, value := range written {
			s = s.with(value)
		}
	}
	return s
}

// lentNames lists the call variables that are credentials, by their own name or that of the header they go in.
func (c *Compiled) lentNames() (names []string) {
	for name := range c.placeholders() {
		inCredential := func(h headerTemplate) bool {
			return IsCredential(h.name) && slices.ContainsFunc(slices.Concat(h.parts...), func(p piece) bool { return p.name == name })
		}
		if !c.Declares(name) && (IsCredential(name) || slices.ContainsFunc(c.headerTemplates, inCredential)) {
			names = append(names, name)
		}
	}
	return names
}

// with adds a credential and the parts of it that an API might quote alone: the token after "Bearer",
// the value of one cookie, the password inside Basic.
func (s scrubber) with(value string) scrubber {
	values := []string{value}
	scheme, token, _ := strings.Cut(value, " ")
	if slices.Contains(authSchemes, strings.ToLower(scheme)) {
		values = append(values, token)
	}
	if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(pair), ":")
		if len(password) < scrubbedLength { // the key goes as the user name
			password = user
		}
		values = append(values, password)
	}
	for _, word := range strings.FieldsFunc(value[:min(len(value), maxScrubbedLength)], isWordBreak) {
		if _, after, _ := strings.Cut(word, "="); strings.Trim(after, "=") != "" {
			word = after
		}
		if len(word) >= distinctiveLength {
			values = append(values, word)
		}
	}
	for _, v := range values {
		v = strings.ToValidUTF8(v[:min(len(v), maxScrubbedLength)], "")
		if len(v) >= scrubbedLength && v != Mask && !slices.ContainsFunc(s, func(known needle) bool { return known.value == v }) {
			s = append(s, newNeedle(v))
		}
	}
	slices.SortStableFunc(s, func(a, b needle) int { return cmp.Compare(len(b.value), len(a.value)) })
	return s
}

func isAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (isLetter(byte(r)) || isDigit(byte(r)))
}

func newNeedle(value string) needle {
	var anchor string
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(run) > len(anchor) {
			anchor = run
		}
	}
	return needle{value, []byte(anchor), sync.OnceValue(func() *regexp.Regexp { return spellings(value) })}
}

var shortSpellings = map[rune]string{' ': `|\+`, '\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`}

// spellings matches value as it is, and as JSON, a URL or HTML may escape it.
func spellings(value string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range value {
		if isAlphanumeric(r) {
			pattern.WriteRune(r)
			continue
		}
		var percent, units string
		for _, c := range []byte(string(r)) {
			percent += fmt.Sprintf("%%(?:25)?%02X", c)
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			units += fmt.Sprintf(`\\+u%04X`, unit)
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s|%s)|&#?\w+;|\\*%s`, percent, units, regexp.QuoteMeta(string(r)))
		pattern.WriteString(shortSpellings[r] + ")")
	}
	source := pattern.String()
	if len(value) < distinctiveLength && isAlphanumeric(rune(value[0])) && isAlphanumeric(rune(value[len(value)-1])) {
		source = `\b` + source + `\b`
	}
	return regexp.MustCompile(source)
}

// jsonToken matches a string, or a number or word outside one.
var jsonToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s,:\[\]{}"]+`) })

// scrub masks the credentials in b. JSON stays JSON, even where a credential was a number.
func (s scrubber) scrub(b []byte) []byte {
	scrubbed := s.replace(b)
	if bytes.Equal(scrubbed, b) || !json.Valid(b) || json.Valid(scrubbed) {
		return scrubbed
	}
	return jsonToken().ReplaceAllFunc(b, func(token []byte) []byte {
		value := plain(gjson.ParseBytes(token))
		if masked := string(s.replace([]byte(value))); masked != value {
			return String(masked)
		}
		return token
	})
}

func (s scrubber) replace(b []byte) []byte {
	for _, known := range s {
		if bytes.Contains(b, known.anchor) {
			b = known.spelling().ReplaceAllLiteral(b, []byte(Mask))
		}
	}
	return b
}

// scrub replaces the credentials of a call in text that came from its API.
func (c *Compiled) scrub(out *Outgoing, b []byte) []byte { return out.lent.scrub(c.secrets.scrub(b)) }
