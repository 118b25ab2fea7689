// Package browser renders pages that scripts build, in Chromium.
//
// Chromium itself has no network: it resolves no name and dials no address.
// Its requests are relayed through an http.Client, so whatever guards or
// records that client holds for the browser too. Each page gets a new process
// and profile, so nothing passes from one caller's page to another's, and no
// memory is held between pages.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"time"

	"github.com/chromedp/chromedp"

	"errand/internal/base/fair"
	"errand/internal/base/memory"
	"errand/internal/research/extract"
)

// Off is the value of Settings.Browser that turns rendering off.
const Off = "off"

// Settings choose the browser and bound its work.
type Settings struct {
	Browser        string        `placeholder:"PATH" help:"Chromium or Chrome, for pages that scripts build (default: the first on PATH), or off."`
	BrowserTabs    int           `default:"3" help:"Most pages rendered at once. One workspace gets at most three quarters of them."`
	BrowserTimeout time.Duration `default:"45s" help:"Longest time spent loading and scrolling one page."`
}

// Validate refuses flags that leave no room for a page.
func (s Settings) Validate() error {
	if s.BrowserTabs < 1 || s.BrowserTimeout <= 0 {
		return errors.New("--browser-tabs and --browser-timeout must be above 0; --browser off turns rendering off")
	}
	return nil
}

// Browser renders pages. It is safe for concurrent use.
type Browser struct {
	path      string
	timeout   time.Duration
	tabs      *fair.Pool[int64]
	client    *http.Client
	userAgent string
}

var programs = []string{"chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome", "chrome-headless-shell",
	"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}

// New returns a Browser whose requests go through client, or nil when there is
// none to be found. It starts nothing. A limit that s leaves unset has its default.
func New(s Settings, client *http.Client, userAgent string) (*Browser, error) {
	path, err := Find(s.Browser)
	if path == "" {
		return nil, err
	}
	// The browser follows redirects itself, to know each page's real address.
	relayed := *client
	relayed.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Browser{
		path: path, client: &relayed, userAgent: userAgent,
		timeout: cmp.Or(s.BrowserTimeout, 45*time.Second), tabs: fair.New[int64](int64(cmp.Or(s.BrowserTabs, 3))),
	}, nil
}

// Find gives the path of the named browser or, with no name, of the first that is installed. It is empty for none.
func Find(named string) (string, error) {
	switch named {
	case Off:
		return "", nil
	case "":
		for _, program := range programs {
			if path, err := exec.LookPath(program); err == nil {
				return path, nil
			}
		}
		return "", nil
	}
	path, err := exec.LookPath(named)
	if err != nil {
		return "", fmt.Errorf("--browser: %w", err)
	}
	return path, nil
}

// grace is the time allowed beyond the timeout, to start Chromium and to read the page out of it.
const grace = 30 * time.Second

// Render loads a page, scrolls until its list stops growing, and returns it as
// HTML. If a limit ends the scrolling first, the page's Cut says so.
// Each request that the page makes for data or for another page waits for admit, which may refuse it.
func (b *Browser) Render(ctx context.Context, address string, admit func(context.Context, *url.URL) error) (extract.Page, error) {
	tenant := memory.Tenant(ctx)
	if err := b.tabs.Acquire(ctx, tenant, 1); err != nil {
		return extract.Page{}, err
	}
	defer b.tabs.Release(tenant, 1)
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeout+grace, errors.New("the page stopped responding"))
	defer cancel()
	process, stop := chromedp.NewExecAllocator(ctx, b.options()...)
	defer stop()
	tab, closeTab := chromedp.NewContext(process, chromedp.WithErrorf(func(string, ...any) {}))
	defer closeTab()
	if err := chromedp.Do(tab); err != nil {
		return extract.Page{}, fmt.Errorf("starting %s: %w", b.path, cmp.Or(context.Cause(ctx), err))
	}
	page, err := b.visit(tab, address, admit)
	if err != nil {
		return extract.Page{}, cmp.Or(context.Cause(ctx), err)
	}
	return page, nil
}

func (b *Browser) options() []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(b.path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.WindowSize(1280, 2000), chromedp.StartTimeout(grace),

		// What the relay never sees (sockets, prefetch, DNS) goes to a proxy whose name does not resolve.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.ProxyServer("http://nowhere.invalid:1"),
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		// WebRTC would otherwise send UDP past the proxy. Chromium's two shells spell the switch differently.
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,MediaRouter,Translate,HttpsUpgrades,OptimizationHints,LocalNetworkAccessChecks"),
		chromedp.Flag("js-flags", "--max-old-space-size=512"),
		chromedp.Flag("password-store", "basic"),

		// The server's environment holds its secrets.
		chromedp.NoInheritEnv,
	}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "TEMP", "LOCALAPPDATA", "USERPROFILE"} {
		if text, ok := os.LookupEnv(name); ok {
			options = append(options, chromedp.Env(name+"="+text))
		}
	}
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync",
		"disable-extensions", "disable-breakpad", "disable-dev-shm-usage", "disable-background-timer-throttling",
		"disable-renderer-backgrounding", "block-new-web-contents", "use-mock-keychain"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if b.userAgent != "" {
		options = append(options, chromedp.UserAgent(b.userAgent))
	}
	return options
}
