package request_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/base/memory"
	"errand/internal/functions/request"
)

func TestHeadersThatMatterReachTheModel(t *testing.T) {
	const listed, more = "The reply's headers:\n", "This is one page of a longer list. "
	for header, want := range map[string]string{
		"Location: /orders/991":                    listed + "Location: /orders/991",
		`Link: </o?p=2&k=token-value>; rel="next"`: more + listed + `Link: </o?p=2&k=**********>; rel="next"`,
		`Link: </o?p=1>; rel="prev"`:               listed + `Link: </o?p=1>; rel="prev"`,
		`Link: </next.js>; rel=preload`:            "",
		"X-Next-Page: 2":                           more + listed + "X-Next-Page: 2",
		"X-Next-Page: ":                            "",
		"X-WP-TotalPages: 9":                       listed + "X-Wp-Totalpages: 9",
		"Content-Range: 0-24/319":                  listed + "Content-Range: 0-24/319",
		"x-ms-continuation: abc":                   listed + "X-Ms-Continuation: abc",
		"ETag: v7":                                 listed + "Etag: v7",
		"Set-Cookie: session=1":                    "",
	} {
		reply := exchange(t, `"api_token": "token-value", "response_headers": ["etag"]`, func(w http.ResponseWriter, _ *http.Request) {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
			fmt.Fprint(w, "[]")
		})
		if got := reply.Note(); got != want || string(reply.Body) != "[]" || (reply.Result(10).Headers == nil) != (want == "") {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func picture() []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 1, 1)))
	return b.Bytes()
}

func TestAPictureIsKeptWhateverItIsCalled(t *testing.T) {
	for _, contentType := range []string{"image/png", "application/octet-stream", "image/jpeg; charset=utf-8"} {
		reply := exchange(t, `"api_token": "token-value"`, answer(200, contentType, string(picture())))
		if reply.Media == nil || reply.Media.Type != "image/png" || !bytes.Equal(reply.Media.Data, picture()) {
			t.Errorf("%s: got %s", contentType, reply.Body)
		}
	}
	huge := exchange(t, `"param": {}`, answer(200, "image/png", string(picture())+strings.Repeat("x", request.MaxPictureBytes)))
	if huge.Media != nil || !strings.Contains(string(huge.Body), "over the limit") {
		t.Errorf("got %s", huge.Body)
	}
}

func TestALargeReplyWaitsForMemoryAndGivesItBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := memory.New(8<<20).For(t.Context(), 1)
		c := compile(t, get(`"param": {}`))
		send := func(ctx context.Context, body string) request.Reply {
			out, _ := c.Build(nil, nil)
			reply, err := c.Send(ctx, request.Unsigned{RoundTripper: echoes(body)}, out)
			if err != nil {
				t.Fatal(err)
			}
			return reply
		}
		large := "[" + strings.Repeat(`"a row",`, 50_000) + "0]"
		for range 2 {
			result := send(ctx, large).Result(10)
			if !result.Truncated || len(result.Body) > fit.Reply || !gjson.GetBytes(result.Body, fit.CutField).Exists() {
				t.Fatalf("got %.200s", result.Body)
			}
		}
		all, _ := memory.Reserve(ctx, 8<<20)
		defer all.Release()
		if small, waited := send(ctx, "{}"), send(ctx, large); len(small.Body) == 0 || !strings.Contains(waited.Problem, "busy with other large inputs") {
			t.Errorf("got %+v and %q", small, waited.Problem)
		}
	})
}
