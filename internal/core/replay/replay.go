// Package replay answers HTTP requests from HAR recordings, and writes recordings that are free
// of credentials. It stands in for the network in test mode, and never dials.
package replay

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"errand/internal/core/egress"
)

// A Listing says what a recorded list is about, so that a search can find it.
type Listing struct {
	Title string
	URL   string
}

// A Library is a set of recordings. Load it first; after that it is safe for concurrent use.
//
// A request matches on its method and URL, whatever the order of the query and the values of
// secret parameters (though one with the same values comes first), and on its body if the
// recording has one. Several recordings of one request
// are versions of the page: a conditional request for one version gets the next. So a replay can
// show a change while keeping no state, and every test sees the same thing.
type Library struct {
	replies  map[string][]reply
	listings []Listing
}

type reply struct {
	exactKey    string // tells the values of secret parameters apart
	requestBody string // empty matches any
	status      int
	header      http.Header
	body        []byte
}

// NewLibrary returns an empty Library.
func NewLibrary() *Library { return &Library{replies: map[string][]reply{}} }

// Load adds every .har file under files, in the order of their names.
func (l *Library) Load(files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.EqualFold(path.Ext(name), ".har") {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if err := l.Add(data); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
}

// Add adds the recordings of one HAR file.
func (l *Library) Add(har []byte) error {
	var file harFile
	if err := json.Unmarshal(bytes.TrimPrefix(har, []byte("\uFEFF")), &file); err != nil {
		return fmt.Errorf("not a HAR file: %w", err)
	}
	if file.Log.Entries == nil {
		return errors.New("not a HAR file: it has no log.entries")
	}
	for i, entry := range file.Log.Entries {
		if err := l.addEntry(entry, file.Log.Creator.Name == "errand"); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	for _, page := range file.Log.Pages {
		if page.URL != "" {
			l.List(Listing{page.Title, page.URL})
		}
	}
	return nil
}

// addEntry takes a text for the site's own bytes only if verbatim: browsers save theirs as UTF-8.
func (l *Library) addEntry(entry harEntry, verbatim bool) error {
	recorded := entry.Response
	// Browsers record aborted requests as status 0, a 304 holds no page, and a body may not have been kept.
	lost := recorded.Status == http.StatusOK && recorded.Content.Size > 0 && recorded.Content.Text == ""
	if recorded.Status < http.StatusOK || recorded.Status == http.StatusNotModified || lost {
		return nil
	}
	u, err := url.Parse(entry.Request.URL)
	if err != nil {
		return err
	}
	r := reply{status: recorded.Status, header: http.Header{}, body: []byte(recorded.Content.Text)}
	if recorded.Content.Encoding == "base64" {
		if r.body, err = base64.StdEncoding.DecodeString(recorded.Content.Text); err != nil {
			return fmt.Errorf("its base64 body: %w", err)
		}
	}
	for _, header := range recorded.Headers {
		r.header.Add(header.Name, header.Value)
	}
	// HAR holds bodies already decoded.
	r.header.Del("Content-Encoding")
	r.header.Del("Content-Length")
	if r.header.Get("Content-Type") == "" {
		r.header.Set("Content-Type", recorded.Content.MimeType)
	}
	if kind, _, _ := strings.Cut(r.header.Get("Content-Type"), ";"); !verbatim && recorded.Content.Encoding == "" && strings.HasPrefix(kind, "text/") {
		r.header.Set("Content-Type", kind+"; charset=utf-8")
	}
	if r.header.Get("Location") == "" && recorded.RedirectURL != "" {
		r.header.Set("Location", recorded.RedirectURL)
	}
	if entry.Request.PostData != nil {
		r.requestBody = canonicalBody([]byte(entry.Request.PostData.Text))
	}
	l.add(entry.Request.Method, u, r)
	return nil
}

// Record adds one exchange.
func (l *Library) Record(x Exchange) {
	l.add(http.MethodGet, x.URL, reply{status: x.Status, header: x.Header.Clone(), body: x.Body})
}

func (l *Library) add(method string, u *url.URL, r reply) {
	key := requestKey(method, u, anySecret)
	r.exactKey = requestKey(method, u, standIn)
	// Every version gets a tag of its own, since the tag is how a request names the one that it has.
	r.header.Set("Etag", fmt.Sprintf(`"recording-%d"`, len(l.replies[key])+1))
	l.replies[key] = append(l.replies[key], r)
}

// List lets a search find a list.
func (l *Library) List(listing Listing) { l.listings = append(l.listings, listing) }

// Listings returns the lists that the recordings name.
func (l *Library) Listings() []Listing { return l.listings }

// RoundTrip answers req from the recordings. A site with no recorded robots.txt has none.
func (l *Library) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if body, err = io.ReadAll(req.Body); err != nil {
			return nil, err
		}
	}
	sent := canonicalBody(body)
	versions := slices.DeleteFunc(slices.Clone(l.replies[requestKey(req.Method, req.URL, anySecret)]), func(r reply) bool {
		return r.requestBody != "" && r.requestBody != sent
	})
	exact := requestKey(req.Method, req.URL, standIn)
	if slices.ContainsFunc(versions, func(r reply) bool { return r.exactKey == exact }) {
		versions = slices.DeleteFunc(versions, func(r reply) bool { return r.exactKey != exact })
	}
	next := 1 + slices.IndexFunc(versions, func(r reply) bool { return r.header.Get("Etag") == req.Header.Get("If-None-Match") })
	switch {
	case next < len(versions):
		return versions[next].response(req), nil
	case next > 0:
		return reply{status: http.StatusNotModified, header: http.Header{}}.response(req), nil
	case req.URL.Path == "/robots.txt":
		return reply{status: http.StatusNotFound, header: http.Header{}}.response(req), nil
	}
	return nil, egress.ErrNoRecording
}

func (r reply) response(req *http.Request) *http.Response {
	return &http.Response{
		Status: fmt.Sprint(r.status, " ", http.StatusText(r.status)), StatusCode: r.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: r.header.Clone(), Body: io.NopCloser(bytes.NewReader(r.body)), ContentLength: int64(len(r.body)),
		Request: req,
	}
}

func anySecret(_, _ string) string { return redacted }

func requestKey(method string, u *url.URL, secret func(name, value string) string) string {
	query := replaceSecrets("?"+u.RawQuery, secret)[1:]
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	return strings.ToLower(cmp.Or(method, http.MethodGet)+" "+u.Scheme+"://"+u.Host) + replaceSecrets(cmp.Or(u.Path, "/"), secret) + "?" + query
}

// canonicalBody makes JSON bodies comparable whatever their spacing and order of keys.
func canonicalBody(body []byte) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if json.Valid(body) && decoder.Decode(&value) == nil {
		if sorted, err := json.Marshal(value); err == nil {
			return string(sorted)
		}
	}
	return string(body)
}
