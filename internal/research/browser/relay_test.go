package browser

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

func TestDataCallsArePacedByHost(t *testing.T) {
	r, now := newRelay(nil, ""), time.Now()
	delay := func(address string, kind network.ResourceType) time.Duration {
		return r.delay(&fetch.EventRequestPaused{Request: &network.Request{URL: address}, ResourceType: kind}, now)
	}
	for i := range hostBurst + hostRate {
		want := time.Duration(max(0, i+1-hostBurst)) * time.Second / hostRate
		if got := delay(site+"/rows", network.ResourceTypeFetch); got.Round(time.Millisecond) != want {
			t.Fatalf("call %d waits %v, want %v", i+1, got, want)
		}
	}
	if other, script := delay("https://other.test/rows", network.ResourceTypeXHR), delay(site+"/app.js", network.ResourceTypeScript); other != 0 || script != 0 {
		t.Errorf("another host waits %v and a script %v, want neither to", other, script)
	}
}
