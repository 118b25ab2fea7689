package faults

import (
	"context"
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

var kills = flag.Int("kills", 100, "how often to kill the server on each database")

// A workload repeats one kind of write while the server is killed again and again.
type workload struct {
	name string
	// write gives what identifies the write, and whether the server acknowledged it.
	write func(n int) (id string, acknowledged bool)
	// check runs once the kills are over, with the ids of the acknowledged writes.
	check func(acknowledged []string)

	acknowledged []string
	// progress is signalled, if anyone listens, after each acknowledgement.
	progress chan struct{}
}

// callers are an admin's key, and a signed-in admin.
type callers struct{ agent, person *apptest.Client }

func TestKillsUnderMixedLoad(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation := proctest.Install(t, at)
		server := installation.Serve("--host-rate", "0")
		c := callers{server.Client(installation.AdminKey()), server.Client(installation.SignIn(server, op.Admin))}
		c.agent.Post("/credits", `{"amount_usd":100}`).OK()
		workloads := []*workload{
			c.creatingCompanies(t), c.addingCredit(t), c.approving(t), c.merging(t), c.undoingMerges(t),
			c.extracting(t), c.enriching(t), c.refreshingTokens(t),
		}

		ctx, stop := context.WithCancel(t.Context())
		var working sync.WaitGroup
		defer working.Wait()
		defer stop()
		for _, w := range workloads {
			w.progress = make(chan struct{})
			working.Go(func() { w.run(ctx) })
		}
		random := rand.New(rand.NewPCG(8, 8))
		for n := range *kills {
			w := workloads[n%len(workloads)]
			select { // however slow the machine, each life of the server does some work
			case <-w.progress:
			case <-time.After(2 * time.Minute):
				t.Fatalf("%s are no longer acknowledged", w.name)
			}
			time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
			server.Kill()
			killedAt := time.Now()
			server.Start()
			expireRenewals(t, at, killedAt)
		}
		stop()
		working.Wait()

		for _, w := range workloads {
			t.Logf("%d %s were acknowledged", len(w.acknowledged), w.name)
			w.check(w.acknowledged)
		}
		c.requireNoRunChargedTwice(t)
		c.agent.Get("/sessions?status=running").Has("sessions.#", "0")
	})
}

// expireRenewals spares the test the 35 seconds for which a dead server's token renewal keeps others waiting.
func expireRenewals(t *testing.T, at storetest.Location, begunBefore time.Time) {
	db := at.Open(t)
	defer db.Close()
	_, err := db.Exec(t.Context(), `UPDATE credentials SET lease = 1 WHERE lease <= $1`, begunBefore.Add(35*time.Second).UnixMilli())
	check(t, err)
}

func (w *workload) run(ctx context.Context) {
	for n := 0; ctx.Err() == nil; n++ {
		if id, acknowledged := w.write(n); acknowledged {
			w.acknowledged = append(w.acknowledged, id)
			select {
			case w.progress <- struct{}{}:
			default:
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
}
