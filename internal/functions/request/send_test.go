package request_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/base/worker"
	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/functions/jq"
	"errand/internal/functions/request"
)

func TestMain(m *testing.M) {
	worker.Main(jq.Worker)
	m.Run()
}

var client = request.Unsigned{RoundTripper: egress.New(egress.Settings{AllowNet: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}).Client(op.NoSpace, egress.Function).Transport}

// exchange calls a function, with further members of its value, against a handler.
func exchange(t *testing.T, members string, handler http.HandlerFunc) request.Reply {
	t.Helper()
	api := httptest.NewServer(handler)
	defer api.Close()
	c := compile(t, `{"method": "POST", "url": "`+api.URL+`", `+members+`}`)
	out, err := c.Build(nil, json.RawMessage(`{"user": "lent-by-the-call"}`))
	if err != nil {
		t.Fatal(err)
	}
	reply, err := c.Send(t.Context(), client, out)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func answer(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		if status/100 == 3 {
			w.Header().Set("Location", "/elsewhere/token-value?sig=1")
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestWhatAModelReads(t *testing.T) {
	const items = `{"items": [{"id": 12345678901234567890, "key": "token-value"}, {"id": 2}]}`
	for name, c := range map[string]struct {
		members string
		handler http.HandlerFunc
		want    string
	}{
		"the reply as it came": {`"param": {}`, answer(200, "application/json", `{ "b": 1.0, "a": "<" }`), `{ "b": 1.0, "a": "<" }`},
		"an empty reply":       {`"param": {}`, answer(204, "", ""), `{"ok":true,"status_code":204}`},
		"an empty reply with a new record's address": {
			`"param": {}`, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Location", "/orders/9") },
			`{"ok":true,"status_code":200,"headers":{"Location":"/orders/9"}}`,
		},
		"another charset":               {`"param": {}`, answer(200, "text/plain; charset=shift_jis", "\x93\x8c\x8b\x9e"), "東京"},
		"a charset that is also ASCII":  {`"param": {}`, answer(200, "text/plain; charset=ISO-2022-JP", "\x1b$BEl5~\x1b(B"), "東京"},
		"a charset in XML's first line": {`"param": {}`, answer(200, "text/xml", "<?xml version='1.0' encoding='koi8-r'?><a>\xc4\xc1</a>"), "<?xml version='1.0' encoding='koi8-r'?><a>да</a>"},
		"a bad byte in UTF-8":           {`"param": {}`, answer(200, "text/plain; charset=utf-8", "é\xff"), "é\ufffd"},
		"UTF-16":                        {`"api_token": "hush"`, answer(200, "text/plain; charset=utf-16le", "h\x00u\x00s\x00h\x00"), request.Mask},
		"a binary reply":                {`"param": {}`, answer(200, "image/png", "\x89PNG\x00"), `[5 bytes of "image/png", which is not text]`},
		"a filter":                      {`"response_filter": ".items[].id"`, answer(200, "", items), `[12345678901234567890,2]`},
		"a filter sees no credential": {
			`"api_token": "token-value", "response_filter": "[.items[0].key[:5], $ENV.PATH]"`, answer(200, "", items), `["*****",null]`,
		},
		"a filter reads every line of JSON": {`"response_filter": ".id"`, answer(200, "", "{\"id\": 1}\n{\"id\": 2}\n"), `[1,2]`},
		"a failed filter": {
			`"response_filter": ".a"`, answer(200, "", "<p>"),
			`{"code":"upstream_error","message":"The request succeeded, but response_filter failed: the reply is not JSON","status_code":200}`,
		},
		"a failure is not filtered": {
			`"response_filter": ".a"`, answer(422, "", `{"why": "no"}`), `{"body":{"why":"no"},"code":"upstream_error","message":"HTTP 422","status_code":422}`,
		},
		"a redirect": {
			`"api_token": "token-value"`, answer(307, "", ""),
			`{"code":"upstream_error","message":"HTTP 307: a redirect to \"/elsewhere/**********\", which a function does not follow","status_code":307}`,
		},
		"a timeout": {
			`"timeout_s": 0.05, "body_type": "none"`, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
			`{"code":"upstream_error","message":"Timed out after 0.05 s; the request may have arrived all the same"}`,
		},
		"a reply past the limit": {
			`"timeout_s": 120`, answer(200, "", strings.Repeat("x", request.MaxReplyBytes+1)),
			`{"code":"upstream_error","message":"The API answered, but the reply is over the limit of 16777216 bytes","status_code":200}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := exchange(t, c.members, c.handler).Text()
			if err != nil {
				text, _ = json.Marshal(err)
			}
			if string(text) != c.want {
				t.Errorf("got  %s\nwant %s", text, c.want)
			}
		})
	}
}

func TestNullTurnsOffADefaultHeader(t *testing.T) {
	exchange(t, `"headers": {"content-type": null, "User-Agent": null}, "param": {"a": 1}`, func(_ http.ResponseWriter, r *http.Request) {
		if r.Header["Content-Type"] != nil || r.Header["User-Agent"] != nil || r.ContentLength == 0 {
			t.Errorf("got %v", r.Header)
		}
	})
}

func TestARefusedCertificateMeansNothingWasSent(t *testing.T) {
	api := httptest.NewUnstartedServer(answer(200, "", ""))
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.StartTLS()
	defer api.Close()
	c := compile(t, `{"method": "POST", "url": "`+api.URL+`"}`)
	out, _ := c.Build(nil, nil)
	reply, err := c.Send(t.Context(), client, out)
	if err != nil || reply.Unknown || !strings.Contains(reply.Problem, "certificate") {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestLargeRepliesStateTheirCut(t *testing.T) {
	large := request.Reply{Status: 200, Body: []byte(`{"total": 9000, "rows": [` + strings.Repeat(`{"name": "a row"},`, 8999) + `{}]}`)}
	text, _ := large.Text()
	if len(text) > fit.Reply || !json.Valid(text) || gjson.GetBytes(text, "total").Int() != 9000 || !gjson.GetBytes(text, fit.CutField).Exists() {
		t.Errorf("got %d bytes: %.200s", len(text), text)
	}
	result := request.Reply{Status: 200, Body: []byte(strings.Repeat("é", 6000))}.Result(request.MaxTextCharacters)
	if gjson.ParseBytes(result.Body).Str != strings.Repeat("é", 5000) || !result.Truncated {
		t.Errorf("got %d bytes, truncated: %v", len(result.Body), result.Truncated)
	}
}
