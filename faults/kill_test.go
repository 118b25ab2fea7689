package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

const kills = 100

// A worker repeats one kind of write, and keeps what identifies each one that was acknowledged.
type worker struct {
	write func(n int) (id string, acknowledged bool)
	acks  []string
	// acked is signalled, if anyone listens, after each acknowledgement.
	acked chan struct{}
}

func TestKillsUnderMixedLoad(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation := proctest.Install(t, at)
		server := installation.Serve("--host-rate", "0")
		admin, person := server.Client(installation.AdminKey()), server.Client(installation.SignIn(server, op.Admin))
		shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 50), 10)

		companies := &worker{write: func(n int) (string, bool) {
			status, _ := try(admin, http.MethodPost, "/companies", `{"fields":{"name":"Written %d"}}`, n)
			return fmt.Sprint("Written ", n), status == http.StatusCreated
		}}
		credits := &worker{write: func(n int) (string, bool) {
			status, _ := try(admin, http.MethodPost, "/credits", `{"amount_usd":0.01,"note":"%d"}`, n)
			return fmt.Sprint(n), status == http.StatusOK
		}}
		runs := &worker{write: func(int) (string, bool) {
			status, run := try(admin, http.MethodPost, "/extractions", extraction, shop)
			if status == http.StatusAccepted { // so that runs do not pile up faster than they end
				try(admin, http.MethodGet, "/sessions/"+run.Get("extraction_id").Str+"?wait_s=1", "")
			}
			return run.Get("extraction_id").Str, status == http.StatusAccepted
		}}
		approvals := &worker{write: func(n int) (string, bool) { return fmt.Sprint("Approved ", n), proposeAndApprove(admin, person, n) }}

		ctx, stop := context.WithCancel(t.Context())
		var working sync.WaitGroup
		defer working.Wait()
		defer stop()
		workers := []*worker{companies, credits, runs, approvals}
		for _, w := range workers {
			w.acked = make(chan struct{})
			working.Go(func() { w.run(ctx) })
		}
		random := rand.New(rand.NewPCG(8, 8))
		for n := range kills {
			select { // however slow the machine, each life of the server does some work
			case <-workers[n%len(workers)].acked:
			case <-time.After(2 * time.Minute):
				t.Fatal("writes are no longer acknowledged")
			}
			time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
			server.Kill()
			server.Start()
		}
		stop()
		working.Wait()
		t.Logf("acknowledged: %d companies, %d credits, %d runs, %d approvals", len(companies.acks), len(credits.acks), len(runs.acks), len(approvals.acks))

		for _, run := range runs.acks {
			finished(t, admin, run).Has("status", `"answered"`).Has("records", "50").Has("spend_usd", "0.0005")
		}
		var notes []string
		for _, e := range checkLedger(t, admin) {
			if e.Kind == ledger.Grant {
				notes = append(notes, e.Note)
			}
		}
		credits.requireEachOnce(t, notes)
		var names []string
		for line := range strings.Lines(admin.Get("/exports/companies?format=jsonl").OK().Body) {
			names = append(names, gjson.Get(line, "name").Str)
		}
		companies.requireEachOnce(t, names)
		approvals.requireEachOnce(t, names)
		admin.Get("/sessions?status=running").Has("sessions.#", "0")
	})
}

// proposeAndApprove approves again whenever it has not heard back, as a person would.
func proposeAndApprove(agent, person *apptest.Client, n int) bool {
	status, card := try(agent, http.MethodPost, "/approvals", `{"object":"company","action":"create","fields":{"name":"Approved %d"},"reason":"New."}`, n)
	if status/100 != 2 {
		return false
	}
	for range 5000 {
		if status, _ = try(person, http.MethodPost, "/approvals/"+card.Get("approval_id").String()+"/approve", "{}"); status != 0 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return status == http.StatusOK || status == http.StatusConflict
}

func (w *worker) run(ctx context.Context) {
	for n := 0; ctx.Err() == nil; n++ {
		if id, acknowledged := w.write(n); acknowledged {
			w.acks = append(w.acks, id)
			select {
			case w.acked <- struct{}{}:
			default:
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (w *worker) requireEachOnce(t *testing.T, stored []string) {
	t.Helper()
	for _, id := range w.acks {
		if i := slices.Index(stored, id); i < 0 || slices.Contains(stored[i+1:], id) {
			t.Errorf("%q was acknowledged, and is not stored exactly once", id)
		}
	}
}
