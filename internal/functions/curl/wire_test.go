package curl_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/functions/curl"
	"errand/internal/functions/request"
)

// wire is what a request means to a server. It leaves out the spelling of escapes, the order of fields, JSON's white
// space, multipart boundaries, and the headers that any client sets for itself.
type wire struct {
	Method  string            `json:"method"`
	Origin  string            `json:"origin"`
	Path    []string          `json:"path"`
	Query   url.Values        `json:"query,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
	Form    url.Values        `json:"form,omitempty"`
}

type failer interface {
	Helper()
	Fatal(...any)
}

// sent calls an imported function with its sample arguments, and "7" for each path template.
func sent(t failer, result curl.Result) wire {
	t.Helper()
	// A function reaches its caller as JSON, so that is what must work.
	var f request.Function
	encoded, err := json.Marshal(result.Function)
	if err == nil {
		err = json.Unmarshal(encoded, &f)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := request.Compile(f)
	if err != nil {
		t.Fatal(err)
	}
	arguments := request.Members(result.SampleArguments)
	for _, name := range gjson.GetBytes(f.Parameters, "required").Array() {
		if arguments.Get(name.Str) == nil {
			arguments.Set(name.Str, request.String("7"))
		}
	}
	out, err := compiled.Build(arguments.JSON(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var arrived arrival
	if reply, err := compiled.Send(context.Background(), request.Unsigned{RoundTripper: &arrived}, out); err != nil || reply.Problem != "" {
		t.Fatal(reply.Problem, err)
	}
	return meaning(out.Method, arrived.URL.Scheme+"://"+arrived.Host, arrived.URL.RequestURI(), out.Header, out.Body)
}

// arrival is a transport that keeps the request.
type arrival struct{ *http.Request }

func (a *arrival) RoundTrip(r *http.Request) (*http.Response, error) {
	a.Request = r
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func meaning(method, origin, target string, header http.Header, body []byte) wire {
	path, query, _ := strings.Cut(target, "?")
	w := wire{Method: method, Origin: origin, Query: pairs(query), Headers: map[string]string{}}
	for segment := range strings.SplitSeq(path[1:], "/") {
		w.Path = append(w.Path, unescape(segment))
	}
	for name, values := range header {
		if len(values) > 0 {
			w.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	for _, name := range []string{"accept-encoding", "connection", "content-length", "expect", "transfer-encoding"} {
		delete(w.Headers, name)
	}
	if w.Headers["accept"] == "*/*" {
		delete(w.Headers, "accept")
	}
	switch mediaType, settings, _ := mime.ParseMediaType(header.Get("Content-Type")); {
	case len(body) == 0:
		delete(w.Headers, "content-type")
	case mediaType == "multipart/form-data":
		w.Headers["content-type"], w.Form = mediaType, parts(body, settings["boundary"])
	case json.Valid(body) && !strings.Contains(mediaType, "ndjson"):
		w.Body = compact(gjson.ParseBytes(body))
		if mediaType == "application/x-www-form-urlencoded" { // curl's default, which errand corrects.
			w.Headers["content-type"] = "application/json"
		}
	case mediaType == "application/x-www-form-urlencoded" && !bytes.Contains(body, []byte("[][")):
		w.Form = pairs(string(body))
	default:
		w.Body = string(body)
	}
	if len(w.Headers) == 0 {
		w.Headers = nil
	}
	return w
}

// compact keeps the order of members and the digits of numbers.
func compact(v gjson.Result) string {
	if v.Type == gjson.String {
		return fmt.Sprintf("%q", v.Str)
	}
	if v.Type != gjson.JSON {
		return v.Raw
	}
	var items []string
	for name, child := range v.ForEach {
		if v.IsObject() {
			items = append(items, compact(name)+":"+compact(child))
		} else {
			items = append(items, compact(child))
		}
	}
	return v.Raw[:1] + strings.Join(items, ",") + string(v.Raw[0]+2)
}

var percentEscapes = regexp.MustCompile(`(%[[:xdigit:]]{2})+`)

func unescape(text string) string {
	return percentEscapes.ReplaceAllStringFunc(text, func(escapes string) string {
		decoded, _ := url.PathUnescape(escapes)
		return strings.ToValidUTF8(decoded, escapes)
	})
}

func pairs(text string) (values url.Values) {
	for pair := range strings.SplitSeq(strings.ReplaceAll(text, "+", " "), "&") {
		if pair == "" {
			continue
		}
		if values == nil {
			values = url.Values{}
		}
		name, value, _ := strings.Cut(pair, "=")
		values.Add(unescape(name), unescape(value))
	}
	return values
}

func parts(body []byte, boundary string) url.Values {
	values := url.Values{}
	for reader := multipart.NewReader(bytes.NewReader(body), boundary); ; {
		part, err := reader.NextPart()
		if err != nil {
			return values
		}
		content, _ := io.ReadAll(part)
		values.Add(strings.TrimSpace(part.FormName()+" "+part.Header.Get("Content-Type")+" "+part.FileName()), string(content))
	}
}

type recording struct {
	Name string `json:"name"`
	wire
}

func readRecorded(t *testing.T) map[string]wire {
	t.Helper()
	text, err := os.ReadFile(recordedFile)
	if err != nil {
		t.Fatal(err)
	}
	recorded := map[string]wire{}
	for line := range bytes.Lines(text) {
		var r recording
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		recorded[r.Name] = r.wire
	}
	return recorded
}

// recordAll runs the commands with a .curlrc that sends every request to a loopback server.
func recordAll(t *testing.T, pastes []paste) {
	t.Helper()
	arrived := make(chan wire, 16)
	handler := func(scheme string) http.HandlerFunc {
		return func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			arrived <- meaning(r.Method, scheme+"://"+r.Host, r.RequestURI, r.Header, body)
		}
	}
	secure, plain := httptest.NewTLSServer(handler("https")), httptest.NewServer(handler("http"))
	defer secure.Close()
	defer plain.Close()

	home := t.TempDir()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, p := range pastes {
		if p.sections["refused"] != "" {
			continue
		}
		command, server := cmp.Or(p.sections["means"], p.text), secure
		if strings.Contains(command, "curl http://") {
			server = plain
		}
		config := fmt.Sprintf("insecure\nuser-agent = \"\"\nconnect-to = \"::%s\"\n", server.Listener.Addr())
		if err := os.WriteFile(filepath.Join(home, ".curlrc"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		bash := exec.CommandContext(t.Context(), "bash", "-c", command)
		bash.Dir, bash.Env = home, []string{"HOME=" + home, "LANG=C.UTF-8", "PATH=" + os.Getenv("PATH")}
		for name, value := range p.variables {
			bash.Env = append(bash.Env, name+"="+value)
		}
		if output, _ := bash.CombinedOutput(); len(arrived) != 1 {
			t.Fatalf("%s: curl sent %d requests: %s", p.name, len(arrived), output)
		}
		if err := encoder.Encode(recording{p.name, <-arrived}); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(recordedFile, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}
