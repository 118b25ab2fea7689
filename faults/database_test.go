package faults

import (
	"net/http"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// heldShop is a catalog of two pages. The second does not answer until release is called.
func heldShop(t *testing.T) (url string, waitUntilAsked, release func()) {
	site, products, released := sitetest.New(t), sitetest.Products("Kettle", 20), make(chan struct{})
	url = site.Shop(products, 10)
	site.Handle("/shop?page=2", func(w http.ResponseWriter, r *http.Request) {
		<-released
		sitetest.Serve(sitetest.List(products[10:], ""))(w, r)
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return url, func() {
		apptest.Eventually(t, "the second page is asked for", func() bool { return len(site.Requests("/shop?page=2")) > 0 })
	}, release
}

func requireWholeRun(t *testing.T, c *apptest.Client, run string) {
	t.Helper()
	finished(t, c, run).Has("status", `"answered"`).Has("records", "20").Has("spend_usd", "0.0002")
	checkLedger(t, c)
}

func TestDatabaseRestart(t *testing.T) {
	t.Parallel()
	database := storetest.OwnServer(t)
	installation := proctest.Install(t, database.Database(t))
	admin := installation.Serve().Client(installation.AdminKey())
	shop, waitUntilAsked, release := heldShop(t)
	run := startRun(admin, shop)
	waitUntilAsked()

	if err := database.Stop(); err != nil {
		t.Fatal(err)
	}
	release()
	for range 3 {
		admin.Get("/whoami").Refused(503, "database is unreachable")
	}
	admin.Get("/readyz").Refused(503, "does not answer")
	admin.Get("/healthz").OK()

	if err := database.Start(); err != nil {
		t.Fatal(err)
	}
	apptest.Eventually(t, "the server is ready", func() bool { return admin.Get("/readyz").Status == http.StatusOK })
	requireWholeRun(t, admin, run)
}
