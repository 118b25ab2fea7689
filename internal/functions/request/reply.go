package request

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"errand/internal/base/fit"
	"errand/internal/base/memory"
)

// Reply is what came of sending a request. It holds no credential.
type Reply struct {
	// Status is 0 when no reply came.
	Status int
	// Headers are those that say more than the body does, such as where the next page is.
	Headers map[string]string
	// Body is text in UTF-8, after the function's filter. For a picture or other bytes it is a line that describes them.
	Body  []byte
	Media *Media
	// Problem says why the call failed, such as "HTTP 404". It is empty on success.
	Problem string
	// Unknown is set when the request may have arrived although no reply did.
	Unknown bool
	Took    time.Duration

	cut bool // Body is JSON that has already been cut
}

// Media is a picture in a format that models take.
type Media struct {
	Type string `json:"type"`
	Data []byte `json:"data" jsonschema:"In Base64."`
}

// MaxPictureBytes comes to 5 MB in Base64, the most that every model API takes.
const MaxPictureBytes = 5_000_000 / 4 * 3

var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func (r *Reply) setContent(body []byte, contentType string, scrub func([]byte) []byte) {
	if text, ok := decodeText(body, contentType); ok {
		r.Body = scrub(text)
		return
	}
	switch actual := http.DetectContentType(body); {
	case !slices.Contains(pictureTypes, actual):
		r.Body = scrub(fmt.Appendf(nil, "[%d bytes of %.100q, which is not text]", len(body), contentType))
	case len(body) > MaxPictureBytes:
		r.Body = fmt.Appendf(nil, "[a picture (%s) of %d bytes, which is over the limit of %d]", actual, len(body), MaxPictureBytes)
	default:
		r.Body, r.Media = fmt.Appendf(nil, "[a picture (%s) of %d bytes]", actual, len(body)), &Media{actual, scrub(body)}
	}
}

// declaredCharset finds the encoding in a Content-Type, or in the first line of XML.
var declaredCharset = regexp.MustCompile(`(?i)(?:;\s*charset=|^<\?xml[^>]*\sencoding=)["']?([\w.:-]+)`)

// decodeText gives a body in UTF-8, unless it is no text.
func decodeText(body []byte, contentType string) ([]byte, bool) {
	label := charsetOf(body, contentType)
	if label != "" || !isText(body) {
		encoding, _, _ := charset.DetermineEncoding(body, "text/plain; charset="+label)
		decoded, err := encoding.NewDecoder().Bytes(body)
		if err != nil || bytes.IndexByte(decoded, 0) >= 0 || bytes.HasPrefix(body, []byte("%PDF-")) {
			return nil, false
		}
		body = decoded
	}
	return bytes.TrimPrefix(body, []byte("\ufeff")), true
}

// charsetOf gives the encoding that a reply declares. For the usual reply, which is in UTF-8, it may be empty.
func charsetOf(body []byte, contentType string) string {
	const prologLength = 200
	isUsual := !strings.Contains(contentType, ";") || strings.HasSuffix(contentType, "=utf-8") || strings.HasSuffix(contentType, "=UTF-8")
	if isUsual && !bytes.HasPrefix(body, []byte("<?xml")) && isText(body) {
		return ""
	}
	for _, place := range []string{contentType, string(body[:min(len(body), prologLength)])} {
		if found := declaredCharset.FindStringSubmatch(place); found != nil {
			return found[1]
		}
	}
	return ""
}

// isText tells whether bytes are text in UTF-8. Text in UTF-16 is often valid UTF-8, with a NUL in each character.
func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

// bound drops what no caller would be shown of a large body, so that its memory is free again.
func (r *Reply) bound() {
	limit := fit.Reply
	if r.Problem != "" {
		limit = maxFailureBytes
	}
	switch {
	case len(r.Body) <= memory.Small:
	case fit.Valid(r.Body):
		r.Body, r.cut = fit.JSON(r.Body, limit, cutAdvice)
	default: // still too long, so that whoever shows it says that it was cut
		r.Body = bytes.Clone(r.Body[:2*fit.Reply])
	}
}

// tellingEndings end the names of the headers that give a new record's address, or a list's paging.
var tellingEndings = []string{
	"location", "entityid", "link", "content-range", "retry-after",
	"page", "pages", "page-count", "page-token", "next", "cursor", "continuation", "continuationtoken", "continuation-token", "locator",
	"more", "total", "total-count", "total-items", "total-records", "total-results",
}

const (
	maxKeptHeaders      = 20
	maxKeptHeaderLength = 4000
)

var pagingRelation = regexp.MustCompile(`(?i)\brel="?[^",]*\b(next|prev|previous|last)\b`)

func (c *Compiled) keeps(name string, values []string) bool {
	endsName := func(ending string) bool {
		return len(name) >= len(ending) && strings.EqualFold(name[len(name)-len(ending):], ending)
	}
	switch {
	case slices.ContainsFunc(c.Value.ResponseHeaders, func(asked string) bool { return strings.EqualFold(asked, name) }):
		return true
	case name == "Link": // it also lists scripts to preload
		return slices.ContainsFunc(values, pagingRelation.MatchString)
	}
	return strings.Contains(name, "Paginat") || strings.Contains(name, "Paging") || slices.ContainsFunc(tellingEndings, endsName)
}

func (c *Compiled) keptHeaders(header http.Header, scrub func([]byte) []byte) (kept map[string]string) {
	for name, values := range header {
		if len(kept) == maxKeptHeaders || !c.keeps(name, values) || values[0] == "" {
			continue
		}
		if kept == nil {
			kept = map[string]string{}
		}
		value, cut := fit.Bytes(strings.ToValidUTF8(string(scrub([]byte(strings.Join(values, ", ")))), "\ufffd"), maxKeptHeaderLength)
		if cut {
			value += " [cut]"
		}
		kept[name] = value
	}
	return kept
}

func (r Reply) isEmpty() bool { return len(bytes.TrimSpace(r.Body)) == 0 }

var nextRelation = regexp.MustCompile(`(?i)\brel="?[^",]*\bnext\b`)

// Note is what a model must read beside the body: the reply's Headers. It is empty if there are none, or no body:
// Text then has them.
func (r Reply) Note() string {
	if len(r.Headers) == 0 || r.isEmpty() {
		return ""
	}
	note := "The reply's headers:"
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		note += "\n" + name + ": " + r.Headers[name]
	}
	if nextRelation.MatchString(r.Headers["Link"]) || r.Headers["X-Next-Page"] != "" {
		return "This is one page of a longer list. " + note
	}
	return note
}
