package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/base/fair"
	"errand/internal/research/extract"
)

const site = "https://shop.test"

// pages is a transport that serves a made-up site with no socket at all.
type pages map[string]string

var errRefused = errors.New("refused by the guard")

func (p pages) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	switch body, ok := p[r.URL.Path]; {
	case r.URL.Host != "shop.test":
		return nil, errRefused
	case r.URL.Path == "/old":
		w.Header().Set("Set-Cookie", "seen=yes")
		http.Redirect(w, r, "/", http.StatusFound)
	case r.URL.Path == "/echo":
		sent, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.UserAgent(), " ", r.Header.Get("Cookie"), " ", string(sent))
	case !ok:
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, body)
	}
	return w.Result(), nil
}

func render(t *testing.T, p pages, path string, timeout time.Duration) (extract.Page, error) {
	t.Helper()
	return newBrowser(t, p, timeout).Render(t.Context(), site+path, admitAll)
}

func newBrowser(t *testing.T, p pages, timeout time.Duration) *Browser {
	t.Helper()
	b, err := New(Settings{BrowserTimeout: timeout}, &http.Client{Transport: p}, "errand-test")
	if err != nil {
		t.Fatal(err)
	}
	if b == nil {
		t.Skip("no Chromium on PATH")
	}
	return b
}

// rowScript gives the pages below a list, and a way to make its rows.
const rowScript = `<!DOCTYPE html><meta charset=utf-8><body><script>
const row = (i) => '<div style="height:100px">Mug ' + i + '.</div>';
const rows = (from, n) => Array.from({length: n}, (_, i) => row(from + i)).join('');
</script>`

func wantMugs(t *testing.T, page extract.Page, want int) {
	t.Helper()
	found := regexp.MustCompile(`Mug (\d+)\.`).FindAllSubmatch(page.Body, -1)
	for i, match := range found {
		if string(match[1]) != strconv.Itoa(i) {
			t.Fatalf("row %d is mug %s", i, match[1])
		}
	}
	if len(found) != want {
		t.Errorf("got %d rows, want %d", len(found), want)
	}
}

func TestEveryRowIsReached(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		body string
		want int
	}{
		"endless scroll, then a button": {`<div id=l></div><p id=end>End</p><button id=b hidden>Load more</button><script>
			let n = 0;
			const more = async () => { await fetch('/data'); l.insertAdjacentHTML('beforeend', rows(n, 30)); n += 30; b.hidden = n != 90 };
			new IntersectionObserver(([e]) => e.isIntersecting && n < 90 && more()).observe(end);
			b.onclick = more;</script>`, 120},
		"virtual list in a box": {`<div id=box style="height:900px;overflow:auto"><div id=l style="height:10000px;box-sizing:border-box"></div></div><script>
			const draw = () => { const at = Math.floor(box.scrollTop / 100); l.style.paddingTop = at * 100 + 'px'; l.innerHTML = rows(at, Math.min(10, 100 - at)) };
			let timer; box.onscroll = () => { clearTimeout(timer); timer = setTimeout(draw, 80) }; draw();</script>`, 100},
		"too short to scroll": {`<div id=l></div><script>
			let n = 0;
			onscroll = () => { if (n < 9) l.insertAdjacentHTML('beforeend', rows(n, 3)); n += 3 }; onscroll();</script>`, 9},
		"pages turned by script": {`<div>` + strings.Repeat("<p>Filter <a href=/f>a</a></p><p>b</p>", 9) + `</div><div id=l></div><button id=b>Next</button><script>
			let n = 0;
			b.onclick = () => { l.innerHTML = rows(n, n < 10 ? 5 : 2); n += 5; b.disabled = n > 10 }; b.onclick();</script>`, 12},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, err := render(t, pages{"/": rowScript + tc.body, "/data": ""}, "/", 2*time.Minute)
			if err != nil || page.Cut != "" {
				t.Fatalf("cut %q, error %v", page.Cut, err)
			}
			wantMugs(t, page, tc.want)
		})
	}
}

func TestThePageBehavesAsInAnyBrowser(t *testing.T) {
	t.Parallel()
	page, err := render(t, pages{
		"/": `<script>location.replace('/app')</script>`,
		"/app": rowScript + `<p id=p></p><div id=host></div><div>` + strings.Repeat("<p>Café</p>", 3) + `</div><script>
			alert('Welcome');
			host.attachShadow({mode: 'open'}).innerHTML = rows(0, 3);
			fetch('/echo', {method: 'POST', body: 'q=1'}).then(r => r.text()).then(text => p.textContent = text);</script>`,
	}, "/old", 2*time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	wantMugs(t, page, 3)
	if body := string(page.Body); page.URL.String() != site+"/app" || !strings.Contains(body, "errand-test seen=yes q=1") || !strings.Contains(body, "Café") {
		t.Errorf("%s: %s", page.URL, body)
	}
}

func TestACutIsStated(t *testing.T) {
	t.Parallel()
	const list = rowScript + `<div id=l></div><script>let n = 0; const more = () => { l.insertAdjacentHTML('beforeend', rows(n, 30)); n += 30 }; more();`
	page, err := render(t, pages{"/": list + `onscroll = more</script>`}, "/", 2*time.Second)
	if err != nil || !strings.Contains(page.Cut, "time") {
		t.Errorf("an endless list: cut %q, error %v", page.Cut, err)
	}
	page, err = render(t, pages{"/": list + `onscroll = () => fetch('/down').then(() => fetch('/log'))</script>`, "/log": ""}, "/", 2*time.Minute)
	if err != nil || !strings.Contains(page.Cut, "HTTP 503") {
		t.Errorf("a failing list, then another call that works: cut %q, error %v", page.Cut, err)
	}
}

func TestNothingLeavesButThroughTheClient(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	go func() {
		if conn, err := tcp.Accept(); err == nil {
			reached.Add(1)
			conn.Close()
		}
	}()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 2048)); err == nil {
			reached.Add(1)
		}
	}()
	// The page is plain HTTP, so that mixed-content rules do none of the work.
	body := strings.NewReplacer("/TCP", "/"+tcp.Addr().String(), ":TCP", ":"+tcp.Addr().String(), "UDP", udp.LocalAddr().String()).Replace(`
		<link rel=preconnect href="http://TCP"><link rel=prefetch href="http://TCP/a"><iframe src="http://TCP/b"></iframe>
		<script type=speculationrules>{"prefetch":[{"urls":["http://TCP/c"]}],"prerender":[{"urls":["http://TCP/d"]}]}</script>
		<script>
		new WebSocket('ws://TCP'); new EventSource('http://TCP/e'); navigator.sendBeacon('http://TCP/f'); fetch('http://TCP/g'); open('http://TCP/h');
		new Worker(URL.createObjectURL(new Blob(["fetch('http://TCP/i'); new WebSocket('ws://TCP')"])));
		const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:UDP'}, {urls: 'turn:TCP?transport=tcp', username: 'a', credential: 'b'}]});
		peer.createDataChannel('x');
		peer.setLocalDescription().then(() => document.body.append('all' + ' tried'));
		</script>`)
	b, _ := New(Settings{BrowserTimeout: 2 * time.Minute}, &http.Client{Transport: pages{"/": body}}, "")
	if b == nil {
		t.Skip("no Chromium on PATH")
	}
	page, err := b.Render(t.Context(), "http://shop.test/", admitAll)
	if err != nil || !strings.Contains(string(page.Body), "all tried") {
		t.Fatalf("%v: %s", err, page.Body)
	}
	if _, err := b.Render(t.Context(), "http://"+tcp.Addr().String(), admitAll); !errors.Is(err, errRefused) {
		t.Errorf("a refused page: got %v", err)
	}
	if reached.Load() != 0 {
		t.Error("the browser reached a socket by itself")
	}
}

func TestSettings(t *testing.T) {
	if b, err := New(Settings{Browser: Off}, http.DefaultClient, ""); b != nil || err != nil {
		t.Errorf("off: got %v, %v", b, err)
	}
	if _, err := New(Settings{Browser: t.TempDir() + "/chromium"}, http.DefaultClient, ""); err == nil {
		t.Error("a missing browser was accepted")
	}
	full := &Browser{tabs: fair.New[int64](0)}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := full.Render(ctx, site, admitAll); !errors.Is(err, context.Canceled) {
		t.Errorf("waiting for a tab: got %v", err)
	}
}

func admitAll(context.Context, *url.URL) error { return nil }

func TestARefusedRequestForDataIsReportedThoughThePageHasAList(t *testing.T) {
	p := pages{"/": rowScript + `<div id=l></div><script>l.innerHTML = rows(0, 10); fetch('/rest').then(() => l.innerHTML = rows(0, 40))</script>`}
	page, err := newBrowser(t, p, 20*time.Second).Render(t.Context(), site, func(context.Context, *url.URL) error { return errRefused })
	if err != nil || !strings.Contains(page.Cut, errRefused.Error()) {
		t.Errorf("got %q, %v", page.Cut, err)
	}
}

func TestAPageAsksForOneTurnAtAHostAtATime(t *testing.T) {
	p := pages{"/": rowScript + `<div id=l></div><script>l.innerHTML = rows(0, 10); for (let i = 0; i < 20; i++) fetch('/echo?' + i)</script>`}
	var waiting, admitted atomic.Int32
	_, err := newBrowser(t, p, 20*time.Second).Render(t.Context(), site, func(context.Context, *url.URL) error {
		if waiting.Add(1) > 1 {
			t.Error("two requests wait for a turn")
		}
		time.Sleep(20 * time.Millisecond)
		waiting.Add(-1)
		admitted.Add(1)
		return nil
	})
	if err != nil || admitted.Load() < 20 {
		t.Errorf("%d requests were admitted: %v", admitted.Load(), err)
	}
}
