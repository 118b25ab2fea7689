package crawl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/publicsuffix"

	"errand/internal/base/memory"
	"errand/internal/base/retry"
	"errand/internal/core/egress"
	"errand/internal/research/extract"
)

const (
	maxRedirects   = 10
	maxAttempts    = 3
	maxRetryAfter  = time.Hour
	requestTimeout = 30 * time.Second
)

var errNoBrowser = errors.New("the page is built by script and needs a browser: install Chromium")

// A Document is a site's reply.
type Document struct {
	extract.Page        // its URL is the one after redirects
	Requested    string // the URL that was asked for
	Status       int
	Rendered     bool
	// Stored, in a copy from the database, gives the body in place of Body. See Load.
	Stored func() io.Reader

	release func()
}

type request struct {
	url    string
	prior  *Document // makes the request conditional
	robots bool      // the request is for robots.txt itself
	// Some sites set a cookie and redirect until it comes back. None outlasts the redirects.
	cookies http.CookieJar
}

// ParseURL accepts an absolute http or https URL without credentials, and drops its fragment.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("not an http or https URL")
	case u.User != nil:
		return nil, errors.New("a URL with a user name or password is not crawled")
	}
	u.Host, u.Fragment, u.RawFragment = strings.ToLower(u.Host), "", ""
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

// Fetch gets one page. Given a prior copy, it asks for the page only if that has changed, and
// otherwise returns the copy with a new time. Any error is a *Failure. Release the document after use.
func (c *Crawler) Fetch(ctx context.Context, url string, prior *Document) (*Document, error) {
	credentials := credentialsOf(ctx)
	target := credentials.reveal(url)
	if Masked(target) {
		return nil, &Failure{Status: Failed, Reason: "the address needs a credential that is not stored; start a new run with it"}
	}
	doc, err := c.follow(ctx, request{url: target, prior: prior})
	if err != nil {
		return nil, credentials.failure(err)
	}
	credentials.hideIn(doc)
	switch doc.Status {
	case http.StatusOK, http.StatusNonAuthoritativeInfo, http.StatusAccepted, http.StatusNoContent:
		return doc, nil
	}
	defer doc.Release() // the caller of a failed fetch does not
	switch doc.Status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons:
		return nil, &Failure{Blocked, "the site refused the request with " + statusOf(doc), doc}
	}
	if doc.Status == http.StatusServiceUnavailable { // as some bot walls answer
		if found, _ := extract.Read(ctx, doc.Page, extract.Options{}); found.Blocked {
			return nil, &Failure{Blocked, found.Reason, doc}
		}
	}
	return nil, &Failure{Failed, statusOf(doc), doc}
}

func statusOf(doc *Document) string {
	if pause := retryAfter(doc); pause > 0 {
		return fmt.Sprintf("HTTP %d, asking for a pause of %s", doc.Status, pause.Round(time.Second))
	}
	return fmt.Sprint("HTTP ", doc.Status)
}

// render loads one page in the browser, under the same rules as Fetch.
func (c *Crawler) render(ctx context.Context, target string) (*Document, error) {
	credentials := credentialsOf(ctx)
	doc, err := c.browse(ctx, credentials.reveal(target))
	if err == nil {
		doc, err = doc.Load(ctx)
	}
	if err != nil {
		return nil, credentials.failure(err)
	}
	credentials.hideIn(doc)
	doc.Cut = credentials.Hide(doc.Cut)
	return doc, nil
}

func (c *Crawler) browse(ctx context.Context, target string) (*Document, error) {
	if c.Renderer == nil {
		return nil, errNoBrowser
	}
	u, err := ParseURL(target)
	if err != nil {
		return nil, err
	}
	if err := c.Admit(ctx, u); err != nil {
		return nil, err
	}
	page, err := c.Renderer.Render(ctx, target, c.Admit)
	if err != nil {
		return nil, fmt.Errorf("the browser could not load the page: %w", err)
	}
	// A script may have led the browser somewhere else.
	if _, err := c.permit(ctx, page.URL); err != nil {
		return nil, err
	}
	page.FetchedAt = now()
	return &Document{Page: page, Requested: target, Status: http.StatusOK, Rendered: true}, nil
}

// Admit waits for a turn at u's host, unless its robots.txt forbids u.
func (c *Crawler) Admit(ctx context.Context, u *url.URL) error {
	delay, err := c.permit(ctx, u)
	if err != nil {
		return err
	}
	return c.awaitTurn(ctx, u.Host, delay)
}

func asFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if errors.Is(err, egress.ErrNoRecording) {
		return &Failure{Status: Failed, Reason: "no_recording"}
	}
	if errors.Is(err, memory.ErrBusy) {
		return &Failure{Status: Failed, Reason: memory.ErrBusy.Error()}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &Failure{Status: Failed, Reason: "the site did not answer in time"}
	}
	if blocked := egress.Blocked(err); blocked != nil {
		err = blocked
	}
	return &Failure{Status: Failed, Reason: egress.Cause(err).Error()}
}

// follow sends r and follows its redirects. A robots.txt behind too many counts as missing.
func (c *Crawler) follow(ctx context.Context, r request) (*Document, error) {
	r.cookies, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it has no way to fail
	for hops, target := 0, r.url; ; hops++ {
		u, err := ParseURL(target)
		if err != nil {
			return nil, err
		}
		doc, err := c.insist(ctx, u, r)
		if err != nil {
			return nil, err
		}
		location, err := u.Parse(doc.Header.Get("Location"))
		redirects := doc.Status/100 == 3 && err == nil && doc.Header.Get("Location") != ""
		if !redirects || r.robots && hops == maxRedirects {
			return doc, nil
		}
		if hops == maxRedirects {
			return nil, fmt.Errorf("more than %d redirects", maxRedirects)
		}
		target = location.String()
	}
}

// insist asks for u until the reply is worth keeping. Its pauses hold for everyone who crawls the host.
func (c *Crawler) insist(ctx context.Context, u *url.URL, r request) (doc *Document, err error) {
	var delay time.Duration
	if !r.robots {
		if delay, err = c.permit(ctx, u); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		if err := c.awaitTurn(ctx, u.Host, delay); err != nil {
			return nil, err
		}
		doc, err = c.send(ctx, u, r)
		if ctx.Err() != nil || !transient(doc, err) {
			return doc, err
		}
		pause := max(c.Backoff<<(attempt-1), retryAfter(doc))
		if err := c.pause(ctx, u.Host, time.Now().Add(pause)); err != nil {
			return nil, err
		}
		if attempt == maxAttempts || pause > maxWait {
			return doc, err
		}
	}
}

func transient(doc *Document, err error) bool {
	if err != nil {
		netErr, ok := errors.AsType[net.Error](err)
		return ok && netErr.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	return doc.Status >= 500 || doc.Status == http.StatusRequestTimeout || doc.Status == http.StatusTooManyRequests
}

func retryAfter(doc *Document) time.Duration {
	if doc == nil {
		return 0
	}
	asked, _ := retry.After(doc.Header, time.Now())
	return min(asked, maxRetryAfter)
}

func (c *Crawler) send(ctx context.Context, u *url.URL, r request) (*Document, error) {
	timed, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(timed, http.MethodGet, u.String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", c.UserAgent)
	req.Header.Set("Accept", "text/html, application/xhtml+xml, application/json;q=0.9, */*;q=0.8")
	conditional := r.prior != nil && r.prior.URL.String() == credentialsOf(ctx).Hide(u.String())
	if conditional {
		if tag := r.prior.Header.Get("Etag"); tag != "" {
			req.Header.Set("If-None-Match", tag)
		} else if date := r.prior.Header.Get("Last-Modified"); date != "" {
			req.Header.Set("If-Modified-Since", date)
		}
	}
	client := *c.Client
	client.Jar = r.cookies
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()

	doc := &Document{Page: extract.Page{URL: u, Header: resp.Header, FetchedAt: now()}, Requested: r.url, Status: resp.StatusCode}
	var source io.Reader
	switch {
	case conditional && resp.StatusCode == http.StatusNotModified:
		doc.Header, doc.Status, source = r.prior.Header, r.prior.Status, r.prior.body()
	case r.robots || resp.StatusCode >= http.StatusMultipleChoices:
		doc.Body, err = io.ReadAll(io.LimitReader(resp.Body, maxRobotsBytes))
		return doc, err
	case resp.ContentLength > extract.MaxBytes:
		return nil, errTooLarge
	default:
		if source, err = extract.Unpack(resp.Body, doc.Header); err != nil {
			return nil, err
		}
	}
	body, err := receive(source)
	defer body.close()
	if err != nil {
		return nil, err
	}
	return doc, body.into(ctx, doc)
}

// now is the time as rows cite it.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
