package bench

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

// BenchmarkScale measures how many calls a second the database allows, with callers spread over the servers.
func BenchmarkScale(b *testing.B) {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = connections
	for _, setup := range []struct {
		name    string
		locate  func(testing.TB) storetest.Location
		servers int
	}{{"sqlite", storetest.SQLite, 1}, {"postgres", storetest.Postgres, 1}, {"postgres-two-servers", storetest.Postgres, 2}} {
		b.Run(setup.name, func(b *testing.B) {
			installation := proctest.Install(b, setup.locate(b))
			key := installation.AdminKey()
			var clients []*apptest.Client
			for range setup.servers {
				clients = append(clients, installation.Serve("--log-level", "warn").Client(key))
			}
			b.ReportMetric(perSecond(clients, func(c *apptest.Client, _ int64) { c.Get("/whoami").OK() }), "reads/s")
			b.ReportMetric(perSecond(clients, func(c *apptest.Client, _ int64) { c.Post("/credits", `{"amount_usd":0.01}`).OK() }), "ledger-writes/s")
			b.ReportMetric(perSecond(clients, func(c *apptest.Client, n int64) {
				c.Post("/companies", fmt.Sprintf(`{"fields":{"name":"Company %d"}}`, n)).OK()
			}), "record-writes/s")
		})
	}
}

func perSecond(clients []*apptest.Client, call func(c *apptest.Client, n int64)) float64 {
	var calls atomic.Int64
	var callers sync.WaitGroup
	started := time.Now()
	for i := range connections {
		callers.Go(func() {
			for time.Since(started) < roundLength {
				call(clients[i%len(clients)], calls.Add(1))
			}
		})
	}
	callers.Wait()
	return float64(calls.Load()) / time.Since(started).Seconds()
}
