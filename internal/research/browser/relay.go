package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"errand/internal/base/memory"
	"errand/internal/research/extract"
	"errand/internal/research/extract/pager"
)

// Limits on what one page may fetch.
const (
	maxRequests    = 1000
	maxTransferred = 128 << 20
	maxInFlight    = 6
	relayGrowth    = 4 // a reply is copied as base64, and again into a message
	requestTimeout = 20 * time.Second
)

var errTooMuch = fmt.Errorf("the page passed the limit of %d requests or %d MB", maxRequests, maxTransferred>>20)

// blankImage stands in for every image. A failed one would make scripts swap its address for a placeholder's.
const blankImage = `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`

// relay answers the browser's requests with an http.Client.
type relay struct {
	client *http.Client
	frame  cdp.FrameID // the page's own
	slots  chan struct{}
	admit  func(context.Context, *url.URL) error
	// admitting holds a *sync.Mutex for each host.
	admitting sync.Map

	mu          sync.Mutex
	requests    int
	transferred int
	pending     int
	awaited     map[network.RequestID]bool
	lastActive  time.Time
	page        *url.URL
	pageErr     error // why the page's own document did not load
	overdrawn   bool  // it passed a limit
	// failures holds, for each endpoint whose last call for data failed, why. Those
	// in broken failed from the start, and so are not where the rows come from.
	failures map[string]error
	broken   map[string]bool
	// refusal is why a call for data was not sent. Unlike one that failed, it might have brought rows.
	refusal error
}

func newRelay(client *http.Client, frame cdp.FrameID, admit func(context.Context, *url.URL) error) *relay {
	return &relay{
		client: client, frame: frame, admit: admit, page: &url.URL{}, slots: make(chan struct{}, maxInFlight),
		awaited: map[network.RequestID]bool{}, failures: map[string]error{}, broken: map[string]bool{},
	}
}

// start intercepts at the browser and not at the tab, which takes in frames and workers.
func (r *relay) start(tab context.Context) error {
	paused := chromedp.BrowserEvents(tab, fetch.RequestPaused)
	go func() {
		for event, err := range paused {
			if err != nil {
				return
			}
			r.answer(tab, &event)
		}
	}()
	if _, err := chromedp.CallBrowser(tab, fetch.Enable, fetch.EnableParams{}); err != nil {
		return err
	}
	return chromedp.Listen(tab, r.watch)
}

// watch follows requests as the page sees them. On a busy machine a request takes
// a while to reach the relay, and its reply to come back; the page is not idle then.
func (r *relay) watch(event any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if isData(e.Type) && e.FrameID == r.frame {
			r.awaited[e.RequestID] = true
		}
	case *network.EventResponseReceived:
		r.arrive(e.RequestID)
	case *network.EventLoadingFailed:
		r.arrive(e.RequestID)
	case *page.EventFrameNavigated:
		if e.Frame.ID == r.frame {
			clear(r.awaited)
		}
	}
}

func (r *relay) arrive(id network.RequestID) {
	if r.awaited[id] {
		delete(r.awaited, id)
		r.lastActive = time.Now()
	}
}

func isData(kind network.ResourceType) bool {
	return kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch
}

func (r *relay) answer(tab context.Context, event *fetch.EventRequestPaused) {
	// A reply fails only once the page has stopped wanting it, so errors are dropped.
	refuse := func() {
		_, _ = chromedp.CallBrowser(tab, fetch.FailRequest, fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonBlockedByClient})
	}
	fulfil := func(reply fetch.FulfillRequestParams) {
		reply.RequestID = event.RequestID
		_, _ = chromedp.CallBrowser(tab, fetch.FulfillRequest, reply)
	}
	switch event.ResourceType {
	case network.ResourceTypeImage:
		fulfil(fetch.FulfillRequestParams{ResponseCode: http.StatusOK, Body: []byte(blankImage),
			ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "image/svg+xml"}}})
	case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet,
		network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight, network.ResourceTypeOther:
		number := r.count()
		if number > maxRequests {
			refuse()
			return
		}
		go func() {
			reply, held, err := r.fetch(tab, event.Request, needsAdmission(event.ResourceType, number))
			defer held.Release()
			r.record(event, reply, err)
			if err != nil {
				refuse()
			} else {
				fulfil(reply)
			}
			r.release()
		}()
	default: // fonts, video, beacons and streams hold no rows
		refuse()
	}
}

// count numbers a request from 1. One within the limit is pending until release.
func (r *relay) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests++
	if r.requests > maxRequests {
		r.overdrawn = true
	} else {
		r.pending++
	}
	return r.requests
}

func (r *relay) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pending--
	r.lastActive = time.Now()
}

func (r *relay) record(event *fetch.EventRequestPaused, reply fetch.FulfillRequestParams, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.transferred += len(reply.Body)
	status := int(reply.ResponseCode)
	if status >= http.StatusBadRequest {
		err = fmt.Errorf("HTTP %d", status)
	}
	address, unreadable := url.Parse(event.Request.URL)
	if unreadable != nil || event.FrameID != r.frame {
		return
	}
	switch endpoint := address.Host + strings.TrimRight(address.Path, "/0123456789"); {
	case event.ResourceType == network.ResourceTypeDocument:
		r.pageErr, r.page = err, address
	case errors.Is(err, errTooMuch):
		r.overdrawn = true
	case !isData(event.ResourceType) || r.broken[endpoint] || !pager.SameSite(address, r.page):
	case errors.As(err, new(notAdmittedError)):
		r.refusal = cmp.Or(r.refusal, err)
	case err == nil || status == http.StatusNotFound: // a 404 is how some lists end
		delete(r.failures, endpoint)
	default:
		r.failures[endpoint] = err
	}
}

// needsAdmission is false for the page itself, which was admitted before the browser started,
// and for scripts and styles, which a page needs once and which hold no rows.
func needsAdmission(kind network.ResourceType, number int) bool {
	return number > 1 && kind != network.ResourceTypeScript && kind != network.ResourceTypeStylesheet
}

type notAdmittedError struct{ error }

func (e notAdmittedError) Unwrap() error { return e.error }

// awaitAdmission asks for one request to a host at a time, so that a page cannot book all of the host's coming turns.
func (r *relay) awaitAdmission(ctx context.Context, address *url.URL) error {
	entry, _ := r.admitting.LoadOrStore(address.Host, new(sync.Mutex))
	host := entry.(*sync.Mutex)
	host.Lock()
	defer host.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.admit(ctx, address)
}

// fetch sends one of the page's requests. Release the reservation once the browser has the reply.
func (r *relay) fetch(ctx context.Context, asked *network.Request, needsAdmission bool) (reply fetch.FulfillRequestParams, held *memory.Reservation, err error) {
	if address, err := url.Parse(asked.URL); err == nil && needsAdmission {
		if err := r.awaitAdmission(ctx, address); err != nil {
			return reply, nil, notAdmittedError{err}
		}
	}
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return reply, nil, ctx.Err()
	}
	if r.state().transferred > maxTransferred {
		return reply, nil, errTooMuch
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := outgoing(ctx, asked)
	if err != nil {
		return reply, nil, err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return reply, nil, err
	}
	defer response.Body.Close()
	for name, values := range response.Header {
		for _, text := range values {
			reply.ResponseHeaders = append(reply.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: text})
		}
	}
	reply.ResponseCode, reply.ResponsePhrase = int64(response.StatusCode), "Relayed"
	reply.Body, held, err = memory.ReadAll(ctx, response.Body, memory.Input{Size: response.ContentLength, Limit: extract.MaxBytes, Growth: relayGrowth})
	return reply, held, err
}

func outgoing(ctx context.Context, asked *network.Request) (*http.Request, error) {
	var body []byte
	for _, part := range asked.PostDataEntries {
		body = append(body, part.Bytes...)
	}
	request, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, text := range asked.Headers {
		if !strings.EqualFold(name, "Accept-Encoding") { // the client unpacks only what it asked for itself
			request.Header.Set(name, fmt.Sprint(text))
		}
	}
	return request, nil
}

// traffic is a relay's state at one moment.
type traffic struct {
	transferred      int
	idle             time.Duration // 0 while a request is open
	pageErr, dataErr error
}

func (r *relay) state() traffic {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := traffic{transferred: r.transferred, pageErr: r.pageErr, dataErr: r.refusal}
	if r.overdrawn {
		t.dataErr = errTooMuch
	} else if len(r.failures) > 0 {
		t.dataErr = r.failures[slices.Min(slices.Collect(maps.Keys(r.failures)))]
	}
	if r.pending == 0 && len(r.awaited) == 0 {
		t.idle = time.Since(r.lastActive)
	}
	return t
}

// forgetFailures drops what failed while the page loaded, such as a call for a
// visitor's basket: only what fails after scrolling cuts the list short.
func (r *relay) forgetFailures() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for endpoint := range r.failures {
		r.broken[endpoint] = true
	}
	clear(r.failures)
}
