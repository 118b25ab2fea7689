package request_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"errand/internal/functions/request"
)

func TestRepliesAreScrubbed(t *testing.T) {
	const credentials = `"api_token": "Bearer ab/cd+ef=é", "param": {"password": 87654321, "pwd": "demo"},
		"headers": {"Cookie": "sid=cookie-value", "Proxy-Authorization": "Basic YW5uOm9wZW4gc2VzYW1l", "X-Auth-Token": "%(user)s"}`
	for body, want := range map[string]string{
		`bad header Bearer ab/cd+ef=é.`:                           `bad header MASK.`,
		`["ab\/cd\u002Bef\u003d\u00e9", "ab%2Fcd%2bef%3D%C3%A9"]`: `["MASK", "MASK"]`,
		`<p>ab&#x2F;cd+ef&#61;&eacute;</p>`:                       `<p>MASK</p>`,
		`cookie-value, open sesame, lent-by-the-call`:             `MASK, MASK, MASK`,
		`{"password": 87654321, "n": 1, "q": "a \"demo\""}`:       `{"password": "MASK", "n": 1, "q": "a \"MASK\""}`,
		`cookie\u002Dvalue, cookie%2Dvalue`:                       `MASK, MASK`,
		`pwd%3Ddemo, \u0022demo\u0022, a\ndemo`:                   `pwd%3DMASK, \u0022MASK\u0022, a\nMASK`,
		`{"echo": "b3BlbiBzZXNhbWU=", "id": "b3BlbiBkb29ycw=="}`:  `{"echo": "MASK", "id": "b3BlbiBkb29ycw=="}`,
		`\u0041 is %41 is &#65; &#`:                               `\u0041 is %41 is &#65; &#`,
		`demo, not predemo or my_demo`:                            `MASK, not predemo or my_demo`,
		`a demonstration for ann`:                                 `a demonstration for ann`,
	} {
		got := exchange(t, credentials, answer(401, "text/plain", body))
		if want = strings.ReplaceAll(want, "MASK", request.Mask); string(got.Body) != want {
			t.Errorf("got  %s\nwant %s", got.Body, want)
		}
	}
}

func TestWhatIsSecretInACredential(t *testing.T) {
	basic := func(pair string) string { return base64.RawStdEncoding.EncodeToString([]byte(pair)) }
	const account, key = "AC0123456789abcdef0123456789abcdef", "k3y-0123456789abcdef"
	for _, c := range []struct{ members, body, want string }{
		{`"api_token": "Basic ` + basic(account+":"+key) + `"`, account + ":" + key, account + ":MASK"},
		{`"api_token": "Basic ` + basic(key+":") + `"`, key, "MASK"},
		{`"api_token": "basic ` + basic(key+":api_token") + `"`, key, "MASK"},
		{`"headers": {"Authorization": "Basic %(pair)s"}, "secrets": {"pair": "` + basic("ann:"+key) + `"}`, "ann:" + key, "ann:MASK"},
		{`"headers": {"Cookie": "a=1; sid=s%3Aabc.def%2Fghi"}`, "s:abc.def/ghi", "MASK"},
		{`"headers": {"Cookie": "user=annabelle; tz=Europe%2FBerlin; uid=12345678; x=9f86d081884c; sid=plainwords"}`,
			"annabelle Europe/Berlin 12345678 9f86d081884c plainwords", "annabelle Europe/Berlin 12345678 MASK MASK"},
	} {
		got := exchange(t, c.members, answer(200, "", c.body))
		if want := strings.ReplaceAll(c.want, "MASK", request.Mask); string(got.Body) != want {
			t.Errorf("%s: got %s, want %s", c.members, got.Body, want)
		}
	}
}

func TestALongCredentialIsScrubbed(t *testing.T) {
	var long string
	for i := range 1200 {
		long += fmt.Sprintf("%dü/+>", i)
	}
	got := exchange(t, `"secrets": {"long": "`+long+`"}`, answer(200, "", url.QueryEscape(long)+" "+base64.StdEncoding.EncodeToString([]byte(long))))
	if strings.Count(string(got.Body), request.Mask) != 2 {
		t.Errorf("got %.100s", got.Body)
	}
}

// echoes is an API that answers with its own text.
type echoes string

func (text echoes) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(text)))}, nil
}

func TestAnEchoIsScrubbedHoweverItIsEncoded(t *testing.T) {
	quote := func(s string) string {
		quoted, _ := json.Marshal(s)
		return strings.ReplaceAll(string(quoted), "/", `\/`)
	}
	each := func(format string) func(string) string {
		return func(s string) (escaped string) {
			for _, c := range []byte(s) {
				escaped += fmt.Sprintf(format, c)
			}
			return escaped
		}
	}
	in := func(alphabet *base64.Encoding) func(string) string {
		return func(s string) string { return alphabet.EncodeToString([]byte(s)) }
	}
	std := in(base64.StdEncoding)
	inLines := func(s string) string {
		return regexp.MustCompile(`.{60}`).ReplaceAllString(std(strings.Repeat("-", 36)+s), "$0\n")
	}
	encodings := [][]func(string) string{
		{}, {quote}, {url.QueryEscape}, {url.PathEscape}, {html.EscapeString}, {std}, {in(base64.RawURLEncoding)},
		{each(`\u%04x`)}, {each("%%%02X")}, {each("&#%d;")}, {each("&#x%x;")},
		{quote, quote}, {quote, url.QueryEscape}, {url.QueryEscape, url.QueryEscape}, {html.EscapeString, quote}, {std, url.QueryEscape}, {std, quote},
		{inLines}, {inLines, quote}, {each("%02x")}, {each("%02X")},
	}
	rapid.Check(t, func(r *rapid.T) {
		secret := rapid.StringMatching(`[a-zA-Z0-9]{4}[ -~]{3,40}[!-~]`).Draw(r, "secret")
		c := compile(t, post(`"secrets": {"s3": `+quote(secret)+`}`))
		out, _ := c.Build(nil, nil)
		before := rapid.StringMatching(`[a-z]{0,5}: `).Draw(r, "before")
		for i, steps := range encodings {
			text := before + secret + " was refused"
			for _, encode := range steps {
				text = encode(text)
			}
			reply, err := c.Send(t.Context(), request.Unsigned{RoundTripper: echoes(text)}, out)
			if err != nil || strings.Count(string(reply.Body), request.Mask) <= strings.Count(text, request.Mask) {
				r.Fatalf("encoding %d: %s came back as %s, %v", i, text, reply.Body, err)
			}
		}
	})
}

func BenchmarkScrubbedReply(b *testing.B) {
	c := compile(b, get(`"api_token": "Bearer 9f86d081884c7d659a2feaa0c55ad015"`))
	out, _ := c.Build(nil, nil)
	client := request.Unsigned{RoundTripper: echoes(strings.Repeat(`{"id":"3c9d2f8e-1a2b","url":"https:\/\/a.test\/caf%C3%A9?a=1&b=2","name":"Z\u00fcrich"},`, 200))}
	for b.ReportAllocs(); b.Loop(); {
		if _, err := c.Send(b.Context(), client, out); err != nil {
			b.Fatal(err)
		}
	}
}
