package replay

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"
)

// The parts of HAR 1.2 that errand reads and writes.
type (
	harFile struct {
		Log struct {
			Creator struct {
				Name string `json:"name"`
			} `json:"creator"`
			Pages   []harPage  `json:"pages"`
			Entries []harEntry `json:"entries"`
		} `json:"log"`
	}
	harPage struct {
		Started time.Time `json:"startedDateTime"`
		ID      string    `json:"id"`
		Title   string    `json:"title"`
		Timings struct{}  `json:"pageTimings"`
		URL     string    `json:"_url,omitempty"`
	}
	harEntry struct {
		Started  time.Time   `json:"startedDateTime"`
		Time     float64     `json:"time"`
		Request  harRequest  `json:"request"`
		Response harResponse `json:"response"`
		Cache    struct{}    `json:"cache"`
		Timings  struct {
			Send    float64 `json:"send"`
			Wait    float64 `json:"wait"`
			Receive float64 `json:"receive"`
		} `json:"timings"`
	}
	harMessage struct {
		HTTPVersion string    `json:"httpVersion"`
		Cookies     []harPair `json:"cookies"`
		Headers     []harPair `json:"headers"`
		HeadersSize int       `json:"headersSize"`
		BodySize    int       `json:"bodySize"`
	}
	harRequest struct {
		Method      string      `json:"method"`
		URL         string      `json:"url"`
		QueryString []harPair   `json:"queryString"`
		PostData    *harContent `json:"postData,omitempty"`
		harMessage
	}
	harResponse struct {
		Status      int        `json:"status"`
		StatusText  string     `json:"statusText"`
		Content     harContent `json:"content"`
		RedirectURL string     `json:"redirectURL"`
		harMessage
	}
	harContent struct {
		Size     int    `json:"size"`
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Encoding string `json:"encoding,omitempty"`
	}
	harPair struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	}
)

// KeptHeaders returns the reply headers that reading a page depends on. Being a list of what to
// keep, it lets no cookie or token through.
func KeptHeaders(header http.Header) http.Header {
	kept := http.Header{}
	for _, name := range keptHeaders {
		if values := header.Values(name); len(values) > 0 {
			kept[name] = values
		}
	}
	return kept
}

var keptHeaders = []string{"Content-Type", "Content-Language", "Content-Disposition", "Etag", "Last-Modified", "Link", "Location"}

// An Exchange is one GET request and its reply.
type Exchange struct {
	URL    *url.URL
	Time   time.Time
	Status int
	Header http.Header
	Body   []byte
}

// A Writer streams a HAR file that holds no credential: it writes no request header, only
// KeptHeaders of a reply, and URLs without their secrets.
type Writer struct {
	out   io.Writer
	comma string
	scrubber
}

// NewWriter starts a HAR file whose listings a test-mode search will find.
func NewWriter(out io.Writer, listings []Listing) (*Writer, error) {
	w, pages := &Writer{out: out}, []harPage{}
	for i, listing := range listings {
		if u, err := url.Parse(listing.URL); err == nil {
			pages = append(pages, harPage{Started: time.Now().UTC(), ID: fmt.Sprint("source_", i+1), URL: w.learn(u), Title: w.scrub(listing.Title)})
		}
	}
	encoded, err := json.Marshal(pages)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(out, `{"log":{"version":"1.2","creator":{"name":"errand","version":"1"},"pages":%s,"entries":[`+"\n", encoded)
	return w, err
}

// Write adds one exchange.
func (w *Writer) Write(x Exchange) error {
	blank := harMessage{HTTPVersion: "HTTP/1.1", Cookies: []harPair{}, Headers: []harPair{}, HeadersSize: -1, BodySize: -1}
	request := harRequest{Method: http.MethodGet, URL: w.scrub(w.learn(x.URL)), QueryString: []harPair{}, harMessage: blank}
	reply := harResponse{Status: x.Status, StatusText: http.StatusText(x.Status), harMessage: blank}
	for _, name := range keptHeaders {
		for _, value := range x.Header.Values(name) {
			if location, err := url.Parse(value); name == "Location" && err == nil {
				value = w.scrub(w.learn(location))
				reply.RedirectURL = value
			}
			reply.Headers = append(reply.Headers, harPair{name, w.scrub(value)})
		}
	}
	body := w.scrub(string(x.Body))
	reply.Content = harContent{Size: len(body), MimeType: x.Header.Get("Content-Type"), Text: body}
	if !utf8.ValidString(body) {
		reply.Content.Text, reply.Content.Encoding = base64.StdEncoding.EncodeToString([]byte(body)), "base64"
	}

	if _, err := io.WriteString(w.out, w.comma); err != nil {
		return err
	}
	w.comma = ","
	encoder := json.NewEncoder(w.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(harEntry{Started: x.Time.UTC(), Request: request, Response: reply})
}

// Close ends the file.
func (w *Writer) Close() error {
	_, err := io.WriteString(w.out, "]}}\n")
	return err
}
