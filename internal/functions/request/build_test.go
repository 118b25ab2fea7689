package request_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"testing"

	"errand/internal/functions/request"
)

// parameters declares the arguments that the tests' templates use. None is required.
const parameters = `{"type": "object", "properties": {
	"s": {"type": "string"}, "t": {"type": "string"}, "n": {"type": "integer"}, "x": {"type": "number"}, "b": {"type": "boolean"},
	"list": {"type": "array"}, "object": {"type": "object"}, "any": {}}}`

func parse(tb testing.TB, value string) request.Function {
	tb.Helper()
	f, err := request.Parse(fmt.Appendf(nil, `{"name": "f", "parameters": %s, "value": %s}`, parameters, value), "function")
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func compile(tb testing.TB, value string) *request.Compiled {
	tb.Helper()
	c, err := request.Compile(parse(tb, value))
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

const variables = `{"from_number": "+12025550100", "count": "7", "s": "from the call", "customer": null}`

func get(rest string) string  { return `{"method": "GET", "url": "https://a.test", ` + rest + `}` }
func post(rest string) string { return `{"method": "POST", "url": "https://a.test", ` + rest + `}` }
func at(url string) string    { return `{"method": "GET", "url": "https://a.test` + url + `"}` }

func TestBuild(t *testing.T) {
	const both = `{"list": [1, "a,b"], "object": {"x": 1, "y": {"z": [2]}}}`
	styled := func(style string) string {
		return get(`"param": {"l": "%(list)s", "o": "%(object)s"}, "styles": {"l": "` + style + `", "o": "` + style + `"}`)
	}
	for name, c := range map[string]struct{ value, arguments, target, body string }{
		"a lone placeholder keeps its type": {
			post(`"param": {"z": "%(n)i", "x": "%(x)f", "b": "%(b)s", "l": "%(list)s", "d": "%(n)d", "v": {"$var": "object"}}`),
			`{"n": 9223372036854775807, "x": 2.50, "b": false, "list": ["a"], "object": {"k":null}}`,
			"", `{"z":9223372036854775807,"x":2.50,"b":false,"l":["a"],"d":9223372036854775807,"v":{"k":null}}`,
		},
		"a value is never a template or a field": {
			post(`"param": {"a": "Hi %(t)s!", "big": 12345678901234567890}`), `{"t": "\",\"b\":\"%(n)i <&>\n"}`,
			"", `{"a":"Hi \",\"b\":\"%(n)i <&>\n!","big":12345678901234567890}`,
		},
		"absent and null optional arguments drop their fields": {
			post(`"param": {"a": "%(t)s", "b": "n=%(n)i", "c": ["%(t)s", 1], "d": {"e": {"$var": "x"}}, "f": "%(any)s"}`), `{"t": null, "any": null}`,
			"", `{"c":[1],"d":{},"f":null}`,
		},
		"param as JSON text": {
			post(`"param": "{\"n\": %(n)i, \"l\": %(list)s, \"q\": \"say \\\"%(t)s\\\"\"}"`), `{"n": 2, "list": [1], "t": "\""}`,
			"", `{"n":2,"l":[1],"q":"say \"\"\""}`,
		},
		"a value in the wrong spelling": {
			post(`"param": ["%(n)s", "%(b)s", "%(t)s", "%(list)s"]`), `{"n": "3", "b": "true", "t": 1001, "list": "[1]"}`, "", `[3,true,"1001",[1]]`,
		},
		"percent signs":      {post(`"param": {"50%": "50% a%20b 100%% %%(t)s"}`), ``, "", `{"50%":"50% a%20b 100% %(t)s"}`},
		"formats":            {post(`"param": {"a": "$%(x).2f", "b": "%(n)04d", "c": "%(x).1f", "d": "%(n)i"}`), `{"x": 2.5, "n": 7.0}`, "", `{"a":"$2.50","b":"0007","c":2.5,"d":7}`},
		"call variables":     {post(`"param": {"a": "%(from_number)s", "b": "%(count)i", "c": "%(s)s"}`), ``, "", `{"a":"+12025550100","b":7,"c":"from the call"}`},
		"arguments win":      {post(`"param": {"c": "%(s)s"}`), `{"s": "mine"}`, "", `{"c":"mine"}`},
		"no param":           {post(`"param": null`), ``, "", `{}`},
		"no body":            {post(`"body_type": "none", "param": {"a": 1}`), ``, "?a=1", ``},
		"a whole body":       {post(`"param": "%(list)s"`), `{"list": [1,2]}`, "", `[1,2]`},
		"a list as the body": {post(`"param": [{"id": "%(n)i"}], "query": {"id": "%(t)s"}`), `{"n": 1, "t": "q"}`, "?id=q", `[{"id":1}]`},
		"a marked field":     {post(`"param": {"q": "%(t)s", "n": 1}, "in_query": ["q"]`), `{"t": "7"}`, "?q=7", `{"n":1}`},
		"a body on GET":      {get(`"body_type": "json", "param": {"a": 1}`), ``, "", `{"a":1}`},
		"a form by its header": {
			post(`"headers": "{\"content-type\": \"application/x-www-form-urlencoded; charset=utf-8\"}", "param": {"a[b]": "%(t)s", "l": [1, "%(n)i"], "e": ""}`),
			`{"t": "x&y=é +", "n": 2}`, "", `a%5Bb%5D=x%26y%3D%C3%A9%20%2B&l=1&l=2&e=`,
		},
		"all the fields of a form": {post(`"body_type": "form", "param": "%(object)s"`), `{"object": {"a": 1, "b": null}}`, "", `a=1`},
		"XML": {
			post(`"body_type": "xml", "param": "<a b=\"%(t)s\"><![CDATA[%(t)s]]></a>"`), `{"t": "\"]]><"}`,
			"", `<a b="&#34;]]&gt;&lt;"><![CDATA[]]>&#34;]]&gt;&lt;<![CDATA[]]></a>`,
		},
		"text that is announced as JSON": {
			post(`"body_type": "text", "headers": {"Content-Type": "application/x-ndjson"}, "param": "{\"a\":\"<%(t)s>\"}\n{\"b\":%(t)s}"`), `{"t": "\""}`,
			"", "{\"a\":\"<\\\">\"}\n{\"b\":\"\\\"\"}",
		},
		"the URL is kept byte for byte": {
			`{"method": "get", "url": "https://a.test/v1/a%2Fb/Items(1)?cb=https://b.test/?x=1%26y&flag#top", "param": {"q": "%(t)s"}}`, `{"t": "a*b"}`,
			"/v1/a%2Fb/Items(1)?cb=https://b.test/?x=1%26y&flag&q=a*b", "",
		},
		"what a request line cannot carry": {at(`/städte/a b/100%?q=a b`), ``, "/st%C3%A4dte/a%20b/100%25?q=a%20b", ""},
		"placeholders in the URL": {
			at(`/%(t)s/%(list)s.json?a=%(t)s&gone=%(n)i&b=1`), `{"t": "../?#&", "list": [1, 2]}`, "/..%2F%3F%23%26/1,2.json?a=..%2F%3F%23%26&b=1", "",
		},
		"no style":      {get(`"param": {"l": "%(list)s", "o": "%(object)s"}`), `{"list": [1, 2], "object": {"x": 1}}`, "?l=1&l=2&o=%7B%22x%22%3A1%7D", ""},
		"comma style":   {styled("comma"), `{"list": [1, "a,b"], "object": {"x": 1}}`, "?l=1,a%2Cb&o=x,1", ""},
		"pipe style":    {styled("pipe"), `{"list": [1, 2]}`, "?l=1%7C2", ""},
		"explode style": {styled("explode"), `{"list": [1, 2], "object": {"x": 1, "y": 2}}`, "?l=1&l=2&x=1&y=2", ""},
		"deep style":    {styled("deep"), both, "?l%5B0%5D=1&l%5B1%5D=a%2Cb&o%5Bx%5D=1&o%5By%5D%5Bz%5D%5B0%5D=2", ""},
		"path styles": {
			`{"method": "GET", "url": "https://a.test/%(list)s/%(object)s", "styles": {"list": "matrix", "object": "label"}}`,
			`{"list": [1, 2], "object": {"x": 1, "y": 2}}`, "/;list=1;list=2/.x=1.y=2", "",
		},
		"a secret": {`{"method": "GET", "url": "https://a.test/bot%(count)s", "secrets": {"count": "1:abc"}}`, ``, "/bot1:abc", ""},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := compile(t, c.value).Build(json.RawMessage(c.arguments), json.RawMessage(variables))
			if err != nil {
				t.Fatal(err)
			}
			if out.URL != "https://a.test"+c.target || string(out.Body) != c.body {
				t.Errorf("got  %s %s\nwant https://a.test%s %s", out.URL, out.Body, c.target, c.body)
			}
		})
	}
}

func TestACallVariableTakesItsParametersType(t *testing.T) {
	out, err := compile(t, post(`"param": ["%(n)s", "%(b)s", "%(s)s"]`)).Build(nil, []byte(`{"n": "3", "b": "true", "s": "4"}`))
	if err != nil || string(out.Body) != `[3,true,"4"]` {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestBuildHeaders(t *testing.T) {
	c := compile(t, `{"method": "GET", "url": "https://ann:p%40ss@a.test", "headers": {
		"X-Empty": "", "X-N": 2, "X-Caller": "tel:%(from_number)s", "X-Gone": "%(n)i", "X-List": "%(list)s",
		"Cookie": "a=1; b=%(t)s; gone=%(n)i", "Accept-Encoding": "br", "Content-Length": "99"}}`)
	for range 2 { // a call must leave nothing behind for the next
		out, err := c.Build(json.RawMessage(`{"t": "x; admin=1", "list": [1, 2]}`), json.RawMessage(variables))
		if err != nil {
			t.Fatal(err)
		}
		const want = `map[Authorization:[Basic YW5uOnBAc3M=] Content-Type:[application/json] Cookie:[a=1; b=x%3B%20admin=1] ` +
			`X-Caller:[tel:+12025550100] X-Empty:[] X-List:[1,2] X-N:[2]]`
		if got := fmt.Sprint(out.Header); got != want || out.URL != "https://a.test" {
			t.Errorf("got %s %s", out.URL, got)
		}
	}
}

func TestBuildMultipart(t *testing.T) {
	c := compile(t, post(`"body_type": "multipart", "param": {"a\"": "%(t)s", "l": [1, 2], "meta": "%(object)s"},
		"parts": {"meta": {"content_type": "application/json", "filename": "m.json"}}`))
	out, err := c.Build(json.RawMessage(`{"t": "\r\n--x\r\n", "object": {"k": 1}}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, media, _ := mime.ParseMediaType(out.Header.Get("Content-Type"))
	reader := multipart.NewReader(bytes.NewReader(out.Body), media["boundary"])
	var parts []string
	for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
		content, _ := io.ReadAll(part)
		parts = append(parts, part.FormName()+"|"+part.FileName()+"|"+part.Header.Get("Content-Type")+"|"+string(content))
	}
	if got := strings.Join(parts, " "); got != "a%22|||\r\n--x\r\n l|||1 l|||2 meta|m.json|application/json|{\"k\":1}" {
		t.Errorf("got %q", got)
	}
}

func TestBuildRefuses(t *testing.T) {
	for _, c := range []struct{ value, arguments, want string }{
		{at(``), `[]`, "arguments and context must be objects"},
		{at(``), `{"s": `, "arguments and context must be objects"},
		{at(``), `{"url": "https://b.test"}`, "arguments.url is not a parameter of this function, which takes s, t, n"},
		{at(`?a=%(from_number)s`), `{"from_number": "+1"}`, "arguments.from_number is not a parameter"},
		{at(``), `{"n": "two"}`, "arguments.n must be an integer, not a string"},
		{at(``), `{"n": 2.9}`, "arguments.n must be an integer, not a number"},
		{at(`?a=%(x)i`), `{"x": 2.9}`, "arguments.x must be an integer"},
		{at(`?a=%(from_number)f`), ``, "context.from_number must be a number"},
		{post(`"param": ["%(count)s"], "secrets": {"count": ""}`), ``, "secrets.count of this function is empty"},
		{at(`?a=%(customer)s`), ``, "context.customer is required by this function"},
		{at(`?a=%(nowhere)s`), ``, "context.nowhere is required by this function"},
		{post(`"param": {"a": {"$var": "nowhere"}}`), ``, "context.nowhere is required by this function"},
		{at(`/a/%(t)s`), ``, "arguments.t is required by this function: it is part of the URL's path"},
		{at(`/a/%(t)s`), `{"t": ""}`, `arguments.t cannot be ""`},
		{at(`/a/%(t)s/b`), `{"t": ".."}`, `arguments.t cannot be ".."`},
		{at(`/a/%(t)s%(s)s`), `{"t": ".", "s": "."}`, `arguments.t cannot be ".."`},
		{get(`"headers": {"X-A": "%(t)s"}`), `{"t": "a\r\nX-B: c"}`, "arguments.t cannot hold a line break"},
		{get(`"param": "%(any)s"`), `{"any": 3}`, "arguments.any must be an object"},
	} {
		if _, err := compile(t, c.value).Build(json.RawMessage(c.arguments), json.RawMessage(variables)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s with %s: got %v, want %s", c.value, c.arguments, err, c.want)
		}
	}
}

func TestAnUndeclaredArgumentCannotPoseAsTheCall(t *testing.T) {
	f := parse(t, at(`?caller=%(from_number)s&extra=%(extra)s`))
	f.Parameters = json.RawMessage(`{"type": "object", "additionalProperties": true}`)
	c, err := request.Compile(f)
	if err != nil {
		t.Fatal(err)
	}
	out, err := c.Build(json.RawMessage(`{"from_number": "1", "extra": "2"}`), json.RawMessage(variables))
	if err != nil || out.URL != "https://a.test?caller=%2B12025550100&extra=2" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func BenchmarkBuild(b *testing.B) {
	c := compile(b, get(`"api_token": "Bearer a-long-token", "param": {"id": "%(s)s", "limit": "%(n)i"}`))
	for b.ReportAllocs(); b.Loop(); {
		if _, err := c.Build(json.RawMessage(`{"s":"ORD-1","n":20}`), nil); err != nil {
			b.Fatal(err)
		}
	}
}

func TestARequestCannotOutgrowItsLimits(t *testing.T) {
	for _, value := range []string{
		get(`"param": {"o": "%(object)s"}, "styles": {"o": "deep"}`),
		post(`"param": "%(object)s", "body_type": "form"`),
		post(`"param": {"o": "%(object)s"}, "styles": {"o": "explode"}, "body_type": "multipart"`),
	} {
		// Each item of the list repeats its name.
		for nameLength, items := range map[int]int{2000: 1, 900: 20_000} {
			arguments := fmt.Appendf(nil, `{"object": {%q: [%s1]}}`, strings.Repeat("n", nameLength), strings.Repeat("1,", items))
			if _, err := compile(t, value).Build(arguments, nil); err == nil || !strings.Contains(err.Error(), "the limit is") {
				t.Errorf("%s with %d items: got %v", value, items, err)
			}
		}
	}
}

func TestAnIntegerKeepsEveryDigitOrIsRefused(t *testing.T) {
	c := compile(t, post(`"param": ["%(any)i"]`))
	for number, want := range map[string]string{
		"1.234567890123456789e18": "[1234567890123456789]", "20.0": "[20]", "12345678901234567890.5": "", "1e-400": "",
	} {
		var got string
		if out, err := c.Build([]byte(`{"any": `+number+`}`), nil); err == nil {
			got = string(out.Body)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", number, got, want)
		}
	}
}
