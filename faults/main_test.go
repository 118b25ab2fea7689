// Package faults breaks real server processes in the ways that production will, on both databases.
package faults

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/base/money"
	"errand/internal/core/ledger"
)

func TestMain(m *testing.M) { proctest.Main(m) }

// try is a request that may well fail: the status is 0 unless a whole reply arrived.
func try(c *apptest.Client, method, path, format string, args ...any) (int, gjson.Result) {
	r, err := http.NewRequest(method, c.URL+path, bytes.NewReader(fmt.Appendf(nil, format, args...)))
	if err != nil {
		panic(err)
	}
	r.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, gjson.Result{}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, gjson.Result{}
	}
	return resp.StatusCode, gjson.ParseBytes(body)
}

const extraction = `{"url":%q,"entity":"kettle","max_spend_usd":0.01}`

func startRun(c *apptest.Client, url string) string {
	return c.Post("/extractions", fmt.Sprintf(extraction, url)).OK().Get("extraction_id").Str
}

func finished(t *testing.T, c *apptest.Client, run string) (digest apptest.Reply) {
	t.Helper()
	apptest.Eventually(t, run+" ends", func() bool {
		digest = c.Get("/sessions/" + run + "?wait_s=1").OK()
		return digest.Get("status").Str != "running"
	})
	return digest
}

// checkLedger waits until nothing is reserved, and returns the entries once it has seen that they add up.
func checkLedger(t *testing.T, c *apptest.Client) (entries []ledger.Entry) {
	t.Helper()
	var account ledger.Account
	apptest.Eventually(t, "nothing is reserved", func() bool {
		c.Get("/whoami").OK().Into(&account)
		return account.OpenReserves == 0
	})
	sums := map[ledger.Kind]money.USD{}
	for cursor, more := "", true; more; {
		var page ledger.Entries
		c.Get("/ledger?limit=1000&cursor=" + cursor).OK().Into(&page)
		entries, cursor, more = append(entries, page.Entries...), page.NextCursor, page.Truncated
	}
	for _, e := range entries {
		sums[e.Kind] += e.Amount
	}
	if sums[ledger.Grant]-sums[ledger.Charge] != account.Balance || sums[ledger.Reserve] != sums[ledger.Charge]+sums[ledger.Release] {
		t.Errorf("the ledger sums to %v, and the balance is %s", sums, account.Balance)
	}
	return entries
}
