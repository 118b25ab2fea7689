package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"errand/internal/research/extract"
)

//go:embed reader.js
var readerScript string

// How long a page must be still before it counts as finished.
const (
	stillAfterData = 100 * time.Millisecond
	stillAtEnd     = 700 * time.Millisecond // scripts often wait before they ask for more
	stillWhenBare  = 3 * time.Second        // and longer before they show anything
	// restless is how long to wait for a page that never stops changing or polling.
	restless = 2 * time.Second
)

// A visit is one page being read.
type visit struct {
	tab      context.Context
	relay    *relay
	world    runtime.ExecutionContextID
	deadline time.Time
}

// progress is what reader.js reports after each command.
type progress struct {
	Acted   bool `json:"acted"`   // it scrolled or clicked
	Still   int  `json:"still"`   // milliseconds since the page last changed
	Items   int  `json:"items"`   // in all its lists, those that scrolled away included
	Loading bool `json:"loading"` // the document is still being parsed
}

func (b *Browser) visit(tab context.Context, address string, admit func(context.Context, *url.URL) error) (extract.Page, error) {
	frame := cdp.FrameID(chromedp.FromContext(tab).Target.TargetID)
	v := &visit{tab: tab, deadline: time.Now().Add(b.timeout), relay: newRelay(b.client, frame, admit)}
	if err := v.open(address); err != nil {
		return extract.Page{}, cmp.Or(v.relay.state().pageErr, err)
	}
	cut, err := v.exhaust()
	if err := cmp.Or(v.relay.state().pageErr, err); err != nil {
		return extract.Page{}, err
	}
	result, err := command[struct{ URL, HTML string }](v, fmt.Sprintf("finish(%d)", extract.MaxBytes))
	if err != nil {
		return extract.Page{}, err
	}
	final, err := url.Parse(result.URL)
	if err != nil || final.Scheme != "http" && final.Scheme != "https" {
		return extract.Page{}, errors.New("the page led away from the web")
	}
	if result.HTML == "" || len(result.HTML) > extract.MaxBytes {
		return extract.Page{}, fmt.Errorf("%w: the limit is %d MB", extract.ErrTooLarge, extract.MaxBytes>>20)
	}
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return extract.Page{URL: final, Header: header, Body: []byte(result.HTML), Cut: cut}, nil
}

func (v *visit) open(address string) error {
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the browser opens only http and https addresses")
	}
	if err := v.relay.start(v.tab); err != nil {
		return err
	}
	if _, err := chromedp.CallBrowser(v.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "deny"}); err != nil {
		return err
	}
	dialogs := chromedp.Events(v.tab, page.JavascriptDialogOpening)
	go func() {
		for _, err := range dialogs {
			if err != nil {
				return
			}
			_, _ = chromedp.Call(v.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		}
	}()
	result, err := chromedp.Call(v.tab, page.Navigate, page.NavigateParams{URL: address})
	if err == nil && result.ErrorText != "" {
		return errors.New(result.ErrorText)
	}
	return err
}

// exhaust scrolls, and presses "load more" or "next", until neither brings
// anything. It returns why it stopped short, if it did.
func (v *visit) exhaust() (cut string, err error) {
	now, err := v.settle(stillAtEnd)
	if err == nil && now.Items == 0 {
		now, err = v.settle(stillWhenBare)
	}
	if now.Items > 0 {
		v.relay.forgetFailures()
	}
	// Scrolling to the end, then pressing a button, each get one try at growing the list.
	for tries, items := 0, now.Items; err == nil && tries < 2 && time.Now().Before(v.deadline); {
		move := "scroll()"
		if tries == 1 {
			move = "press()"
		}
		if now, err = command[progress](v, move); err != nil {
			break
		}
		switch {
		case now.Acted && tries == 0 && v.relay.state().idle > stillAfterData:
			continue
		case now.Acted && tries == 0:
			_, err = v.settle(stillAfterData)
			continue
		case now.Acted || tries == 0:
			now, err = v.awaitGrowth(items)
		}
		tries++
		if now.Items > items {
			tries, items = 0, now.Items
		}
	}
	// The deadline also ends a wait early, so the last try proves nothing once it has passed.
	if !time.Now().Before(v.deadline) {
		cut = "the time for one page in the browser ran out before its list ended"
	} else if failure := v.relay.state().dataErr; failure != nil {
		cut = "the page's own request for more failed: " + failure.Error()
	}
	return cut, err
}

// awaitGrowth gives the list time to pass a size, and returns early if it does.
func (v *visit) awaitGrowth(items int) (now progress, err error) {
	for start := time.Now(); err == nil && now.Items <= items; {
		waited := time.Since(start) > stillAtEnd
		if now, err = v.settle(stillAfterData); waited {
			break
		}
	}
	return now, err
}

// settle waits until the page and its requests have been still for a time.
func (v *visit) settle(still time.Duration) (progress, error) {
	start, lastBusy := time.Now(), time.Now()
	for {
		now, err := command[progress](v, "look()")
		if err != nil {
			return now, err
		}
		idle := v.relay.state().idle
		if now.Loading || idle == 0 && time.Since(start) < requestTimeout {
			lastBusy = time.Now()
		}
		quiet := min(idle, time.Duration(now.Still)*time.Millisecond) >= still || now.Items > 0 && still == stillWhenBare
		if quiet && !now.Loading || time.Since(lastBusy) > still+restless || time.Now().After(v.deadline) {
			return now, nil
		}
	}
}

// command calls reader.js, which runs in a world of its own where the page's scripts cannot
// reach it. A navigation ends that world, so a failed call is tried again in a new one.
func command[T any](v *visit, call string) (result T, err error) {
	for range 10 {
		script := call
		if v.world == 0 {
			var world page.CreateIsolatedWorldResult
			if world, err = chromedp.Call(v.tab, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: v.relay.frame}); err != nil {
				continue
			}
			v.world, script = world.ExecutionContextID, readerScript+";"+call
		}
		inWorld := func(p *runtime.EvaluateParams) { p.ContextID = v.world }
		if result, err = chromedp.Run(v.tab, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise, inWorld)); err == nil {
			break
		}
		v.world = 0
	}
	return result, err
}
