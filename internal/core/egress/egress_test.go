package egress

import (
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"sync/atomic"
	"testing"

	"errand/internal/core/op"
)

var (
	live     = op.SpaceOf(1, false)
	loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
)

// The ranges are checked as a pure function: nothing is dialled.
func TestGuardRanges(t *testing.T) {
	g := guard{allowed: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for addr, admitted := range map[string]bool{
		"8.8.8.8": true, "2606:4700::1": true, "10.1.2.3": true, "::ffff:10.1.2.3": true,
		"10.2.0.1": false, "127.0.0.1": false, "0.0.0.0": false, "169.254.169.254": false, "100.64.0.1": false,
		"172.16.0.1": false, "192.168.1.1": false, "224.0.0.1": false, "::1": false, "::": false, "fe80::1%eth0": false,
		"fd00::1": false, "::ffff:127.0.0.1": false, "64:ff9b::7f00:1": false, "2002:7f00:1::": false,
	} {
		if err := g.check(netip.AddrPortFrom(netip.MustParseAddr(addr), 8080)); (err == nil) != admitted {
			t.Errorf("%s: %v", addr, err)
		}
	}
}

func get(client *http.Client, url string, limit int64) (int, error) {
	resp, err := client.Get(url)
	if err != nil {
		return 0, err
	}
	_, err = ReadBody(resp, limit)
	return resp.StatusCode, err
}

func TestEachPurposeHasItsOwnRanges(t *testing.T) {
	var hits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	defer site.Close()
	e := New(Settings{AllowNet: loopback})
	defer e.Close()

	if _, err := get(e.Client(live, Crawl), site.URL, 10); Blocked(err) == nil {
		t.Errorf("crawl: %v", err)
	}
	if _, err := get(e.Client(op.SpaceOf(1, true), Trusted), site.URL, 10); !errors.Is(err, ErrNoRecording) {
		t.Errorf("test mode: %v", err)
	}
	if hits.Load() != 0 {
		t.Error("a refused request arrived")
	}
	if status, err := get(e.Client(live, Function), site.URL, 10); status != http.StatusOK {
		t.Errorf("function: %v", err)
	}
}

func TestRedirectsAreGuardedOrNotFollowed(t *testing.T) {
	inner := httptest.NewServer(http.NotFoundHandler())
	defer inner.Close()
	site := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer site.Close()
	e := New(Settings{AllowNet: loopback})
	defer e.Close()

	if status, err := get(e.Client(live, Function), site.URL, 1000); status != http.StatusFound {
		t.Errorf("function: %d, %v", status, err)
	}
	named, _ := url.Parse(site.URL)
	if _, err := get(e.CrawlTrusting(named), site.URL, 1000); Blocked(err) == nil {
		t.Errorf("a trusted site led to another private one: %v", err)
	}
}

func TestBodyLimitCountsDecompressedBytes(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		_, _ = zipped.Write(make([]byte, 1<<20))
		_ = zipped.Close()
	}))
	defer site.Close()
	_, err := get(New(Settings{}).Client(live, Trusted), site.URL, 100_000)
	if _, ok := errors.AsType[*TooLargeError](err); !ok {
		t.Errorf("got %v", err)
	}
}
