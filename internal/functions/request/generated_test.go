package request_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"errand/internal/functions/request"
)

// wire is all that a call would send, as text.
func wire(t *testing.T, c *request.Compiled, arguments string) string {
	t.Helper()
	out, err := c.Build(json.RawMessage(arguments), nil)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(out.URL, " ", out.Header, " ", string(out.Body))
}

var anyUUID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func TestAnIdempotencyKeyIsNewForEachCall(t *testing.T) {
	for _, value := range []string{
		post(`"headers": {"Idempotency-Key": "pasted"}`),
		post(`"headers": {"x-idempotency-key": "pasted"}`),
		post(`"headers": {"PayPal-Request-Id": "pasted"}`),
		post(`"headers": {"Idempotency-Key": "%(k)s"}, "secrets": {"k": "pasted"}`),
		post(`"headers": {"Idempotency-Key": "%(s)s"}`),
		post(`"param": {"order": {"idempotencyKey": "pasted"}}`),
		`{"method": "POST", "url": "https://a.test/?idempotency_key=pasted"}`,
	} {
		c := compile(t, value)
		first, second := wire(t, c, `{}`), wire(t, c, `{}`)
		if !anyUUID.MatchString(first) || first == second || strings.Contains(first, "pasted") {
			t.Errorf("%s sent %s, then %s", value, first, second)
		}
	}
	for value, want := range map[string]string{
		post(`"headers": {"Idempotency-Key": "%(s)s"}`):        "[7]",
		post(`"headers": {"Idempotency-Key": "refund-%(s)s"}`): "[refund-7]",
		get(`"param": {"idempotency_key": "looked-up"}`):       "=looked-up",
	} {
		if got := wire(t, compile(t, value), `{"s": "7"}`); !strings.Contains(got, want) {
			t.Errorf("%s sent %s", value, got)
		}
	}
}

func TestGeneratedValues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := compile(t, post(`"headers": {"Date": "%($http_date)s", "X-Id": "%($uuid)s"},
			"param": ["%($timestamp)i", "at %($timestamp_ms)s", "%($datetime)s", "%($date)s", "%($uuid)s"]`))
		out, _ := c.Build(nil, json.RawMessage(`{"$uuid": "posing"}`))
		id := out.Header.Get("X-Id")
		want := `[946684800,"at 946684800000","2000-01-01T00:00:00Z","2000-01-01","` + id + `"]`
		if string(out.Body) != want || !anyUUID.MatchString(id) || out.Header.Get("Date") != "Sat, 01 Jan 2000 00:00:00 GMT" {
			t.Errorf("got %s %v", out.Body, out.Header)
		}
		sent, _ := c.ShowBuilt(out)
		planned, _ := c.Show(nil, nil)
		if string(sent.Body) != want || planned.Headers["X-Id"] != "$uuid" {
			t.Errorf("shown as %s, and beforehand as %v", sent.Body, planned.Headers)
		}
	})
}

func TestNoTimestampOrSignatureIsFrozenInSilence(t *testing.T) {
	for members, want := range map[string]string{
		`"headers": {"X-Timestamp": "1700000000"}`:                         "X-Timestamp is sent with the same value",
		`"headers": {"X-Amz-Date": "20240101T000000Z"}`:                    "X-Amz-Date is sent with the same value",
		`"param": {"nonce": 17}`:                                           "nonce is sent with the same value",
		`"headers": {"X-Hub-Signature-256": "sha256=ab12"}`:                "holds a signature",
		`"headers": {"OK-ACCESS-SIGN": "ab12"}`:                            "holds a signature",
		`"query": {"signature": "ab12"}`:                                   "holds a signature",
		`"api_token": "AWS4-HMAC-SHA256 Credential=a, Signature=ab12"`:     "Authorization holds a signature",
		`"param": {"date": "2024-01-01", "design": "x"}, "api_token": "t"`: "",
		`"headers": {"X-Timestamp": "%($timestamp)s"}`:                     "",
	} {
		got := compile(t, post(members)).FrozenValues()
		if want == "" && got != nil || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
			t.Errorf("%s: got %q", members, got)
		}
	}
}

func TestAFileArrivesAsBytes(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString(picture())
	whole := compile(t, post(`"body_type": "binary", "param": "%(s)s"`))
	part := compile(t, post(`"body_type": "multipart", "param": {"photo": "%(s)s"}, "parts": {"photo": {"binary": true}}`))
	for written, want := range map[string][]string{
		encoded: {string(picture()), "image/png", "photo.png"},
		base64.RawURLEncoding.EncodeToString(picture()): {string(picture()), "image/png", "photo.png"},
		"data:image/x-own;name=a.own;base64," + encoded: {string(picture()), "image/x-own", "a.own"},
		"data:text/csv,a%2Cb":                           {"a,b", "text/csv", "photo.csv"},
		"data:,5% off":                                  {"5% off", "text/plain", "photo.txt"},
	} {
		arguments := `{"s": ` + string(request.String(written)) + `}`
		lacks := func(sent string) func(string) bool {
			return func(piece string) bool { return !strings.Contains(sent, piece) }
		}
		if slices.ContainsFunc(want[:2], lacks(wire(t, whole, arguments))) || slices.ContainsFunc(want, lacks(wire(t, part, arguments))) {
			t.Errorf("%.30s was sent as %q", written, wire(t, part, arguments))
		}
	}
	if got := wire(t, whole, `{"s": "/home/ann/photo.png"}`); !strings.HasPrefix(got, "arguments.s must be a file's content in Base64") {
		t.Errorf("a path gave %s", got)
	}
	if shown, _ := whole.Show(json.RawMessage(`{"s": "`+encoded+`"}`), nil); !strings.Contains(string(shown.Body), "a file of") {
		t.Errorf("shown as %s", shown.Body)
	}
}

func TestNeitherAMaskNorAPlaceholderIsSavedAsASecret(t *testing.T) {
	stored := request.Set{parse(t, get(`"api_token": "old"`))}
	for _, token := range []string{request.Mask + "new", "Bearer " + request.Mask, "*********new", "${ERRAND_CREDENTIAL_A}new"} {
		if _, _, err := (request.Set{parse(t, get(`"api_token": "`+token+`"`))}).Restore(stored); err == nil || !strings.Contains(err.Error(), "mixes a mask") {
			t.Errorf("%s: %v", token, err)
		}
	}
	for token, refused := range map[string]bool{"Bearer YOUR_TOKEN": true, "<api key>": true, "{{token}}": true, request.Mask: false, "Bearer abc": false} {
		if err := (request.Set{parse(t, get(`"api_token": "`+token+`"`))}).RefusePlaceholders(); (err != nil) != refused {
			t.Errorf("%s: %v", token, err)
		}
	}
}

func TestAToolMayCarryItsOwnRequest(t *testing.T) {
	const value = `{"method": "GET", "url": "https://a.test", "api_token": "hush"}`
	for _, written := range []string{
		`{"tools": [{"name": "f", "value": ` + value + `}]}`,
		`{"tools": [{"name": "f"}], "tools_params": {"f": {"value": ` + value + `}}}`,
	} {
		set, err := request.ParseSet(json.RawMessage(written), "api_tools")
		if err != nil {
			t.Fatal(err)
		}
		if masked, _ := json.Marshal(set[0].Masked()); set[0].Value.APIToken != "hush" || strings.Contains(string(masked), "hush") {
			t.Errorf("got %s", masked)
		}
	}
}
