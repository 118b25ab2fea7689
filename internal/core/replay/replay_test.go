package replay_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"errand/internal/core/egress"
	"errand/internal/core/replay"
)

type answer struct {
	status    int
	body, tag string
}

func ask(t *testing.T, library *replay.Library, method, target, body, tag string) (answer, error) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, target, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("If-None-Match", tag)
	resp, err := library.RoundTrip(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, string(text), resp.Header.Get("Etag")}, err
}

func record(t *testing.T, target string, bodies ...string) (string, *replay.Library) {
	t.Helper()
	var har bytes.Buffer
	u, _ := url.Parse(target)
	writer, err := replay.NewWriter(&har, []replay.Listing{{Title: "mugs", URL: target}})
	for _, body := range bodies {
		header := http.Header{"Set-Cookie": {"id=cookie-secret"}, "Content-Type": {"text/html"}}
		err = errors.Join(err, writer.Write(replay.Exchange{URL: u, Status: http.StatusOK, Header: header, Body: []byte(body)}))
	}
	library := replay.NewLibrary()
	if err := errors.Join(err, writer.Close(), library.Add(har.Bytes())); err != nil {
		t.Fatal(err)
	}
	return har.String(), library
}

func TestRecordingHoldsNoCredentialAndStillReplays(t *testing.T) {
	har, library := record(t, "https://ann:pass-secret@shop.test/mugs?api_key=query-secret&pageToken=p2", `<a href="?api_key=query-secret">next</a>`)
	if strings.Contains(har, "-secret") {
		t.Errorf("a credential was written: %s", har)
	}
	if got, err := ask(t, library, "GET", "https://SHOP.test/mugs?pageToken=p2&api_key=another", "", ""); err != nil || !strings.Contains(got.body, "next") {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := ask(t, library, "GET", "https://shop.test/mugs?pageToken=p3&api_key=another", "", ""); !errors.Is(err, egress.ErrNoRecording) {
		t.Errorf("another page: got %v", err)
	}
	if got, _ := ask(t, library, "GET", "https://shop.test/robots.txt", "", ""); got.status != http.StatusNotFound {
		t.Errorf("robots.txt: got %v", got)
	}
}

func TestConditionalRequestsStepThroughVersions(t *testing.T) {
	const page = "https://shop.test/mugs"
	_, library := record(t, page, "caf\xe9", "second")
	first, _ := ask(t, library, "GET", page, "", "")
	second, _ := ask(t, library, "GET", page, "", first.tag)
	third, _ := ask(t, library, "GET", page, "", second.tag)
	again, _ := ask(t, library, "GET", page, "", "")
	if first.body != "caf\xe9" || second.body != "second" || third.status != http.StatusNotModified || again != first {
		t.Errorf("got %v, %v, %v, %v", first, second, third, again)
	}
}

func TestBodiesMatchAsJSON(t *testing.T) {
	library := replay.NewLibrary()
	err := library.Load(fstest.MapFS{"notes.txt": {}, "api/a.har": {Data: []byte(`{"log": {"entries": [
		{"request": {"method": "POST", "url": "https://api.test/x", "postData": {"text": "{\"a\": 1, \"b\": 2}"}}, "response": {"status": 201, "content": {"text": "exact"}}},
		{"request": {"method": "POST", "url": "https://api.test/x"}, "response": {"status": 400, "content": {"text": "other"}}}]}}`)}})
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]string{`{"b":2,"a":1}`: "exact", `{"a":2}`: "other"} {
		if got, err := ask(t, library, "POST", "https://api.test/x", body, ""); got.body != want {
			t.Errorf("%s: got %v, %v", body, got, err)
		}
	}
}

func TestLoadNamesABadFile(t *testing.T) {
	err := replay.NewLibrary().Load(fstest.MapFS{"bad.har": {Data: []byte(`{"rows": []}`)}})
	if err == nil || !strings.HasPrefix(err.Error(), "bad.har: not a HAR file") {
		t.Errorf("got %v", err)
	}
}

func FuzzAdd(f *testing.F) {
	f.Add([]byte(`{"log": {"entries": [{"request": {"url": "https://a.test/?key=1"}, "response": {"status": 200, "content": {"text": "aGk=", "encoding": "base64"}}}]}}`))
	f.Fuzz(func(t *testing.T, har []byte) {
		library := replay.NewLibrary()
		if library.Add(har) != nil {
			return
		}
		if _, err := ask(t, library, "GET", "https://a.test/?key=2", "", ""); err != nil && !errors.Is(err, egress.ErrNoRecording) {
			t.Error(err)
		}
	})
}

func TestLinksLoseTheirCredentialsBeforeTheyAreFollowed(t *testing.T) {
	har, _ := record(t, "https://shop.test/mugs;jsessionid=a-secret?app_key=b-secret&page_access_token=c-secret",
		`<a href="/2?x=1&amp;access_token=d-secret">next</a> {"next": "/3?$skiptoken=kept\u0026consumer_key=e-secret"} <i data-app="b-secret">`)
	if strings.Contains(har, "-secret") || !strings.Contains(har, "skiptoken=kept") {
		t.Errorf("got %s", har)
	}
}

func TestIdsThatLookLikeCredentialsStayApart(t *testing.T) {
	const first, second = "https://games.test/app?appid=10", "https://games.test/app?appid=20"
	har, library := record(t, second, "second")
	other, _ := record(t, first, "first")
	links, _ := record(t, "https://games.test/", second)
	if err := library.Add([]byte(other)); err != nil {
		t.Fatal(err)
	}
	link := regexp.MustCompile(`https://games.test/app[^"]+`).FindString(links)
	for address, want := range map[string]string{first: "first", second: "second", link: "second"} {
		if got, err := ask(t, library, "GET", address, "", ""); got.body != want {
			t.Errorf("%s: got %v, %v from %s", address, got, err, har)
		}
	}
}

func TestABrowsersFileReplays(t *testing.T) {
	library := replay.NewLibrary()
	err := library.Add([]byte(`{"log": {"creator": {"name": "WebInspector"}, "entries": [
		{"request": {"url": "https://a.test/old"}, "response": {"status": 301, "redirectURL": "/new"}},
		{"request": {"url": "https://a.test/new"}, "response": {"status": 200, "content": {"size": 90}}},
		{"request": {"url": "https://a.test/new"}, "response": {"status": 200, "content": {"mimeType": "text/html; charset=windows-1251", "text": "Чайник"}}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://a.test/old", http.NoBody)
	resp, err := (&http.Client{Transport: library}).Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); string(body) != "Чайник" || resp.Header.Get("Content-Type") != "text/html; charset=utf-8" {
		t.Errorf("got %q, %v", body, resp.Header)
	}
}
