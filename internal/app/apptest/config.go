package apptest

import (
	"net/netip"

	"errand/internal/app"
	"errand/internal/core/store/storetest"
)

// Config is a test server's settings: the defaults, made to reach loopback and nothing else.
func Config(at storetest.Location) app.Config {
	c := app.Defaults()
	c.Storage = app.Storage{Data: at.Dir, DatabaseURL: at.URL, SecretKey: "a secret key for tests"}
	loopback := []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	c.Egress.AllowNet, c.Egress.AllowCrawlNet = loopback, loopback
	// Nothing listens on port 1, so a test that sets no provider of its own sends no query anywhere.
	c.Search.SearchProvider, c.Search.SearchURL = "searxng", "http://127.0.0.1:1"
	c.Research.HostRate = 0
	return c
}
