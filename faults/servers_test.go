package faults

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/transport/oauth"
)

const hostRate = 20

// cluster is two servers on one PostgreSQL, behind a round-robin.
type cluster struct {
	*proctest.Installation
	servers [2]*proctest.Process
	admin   *apptest.Client
}

func startCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{Installation: proctest.Install(t, storetest.Postgres(t))}
	var turn atomic.Int64
	balancer := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", c.servers[turn.Add(1)%2].Addr
	}})
	t.Cleanup(balancer.Close)
	for i := range c.servers {
		c.servers[i] = c.Serve("--public-url", balancer.URL, "--host-rate", fmt.Sprint(hostRate))
	}
	c.admin = apptest.NewClient(t, balancer.URL, c.AdminKey())
	return c
}

func TestServersShareCapsAndRevocation(t *testing.T) {
	c := startCluster(t)
	created := c.admin.Post("/keys", `{"name":"capped","caps":{"day_usd":0.055}}`).OK()
	capped := c.admin.As(created.Get("key").Str)
	shop, _, release := heldShop(t)
	var accepted atomic.Int64
	var racing sync.WaitGroup
	for range 20 {
		racing.Go(func() {
			if status, _ := try(capped, http.MethodPost, "/extractions", extraction, shop); status == http.StatusAccepted {
				accepted.Add(1)
			}
		})
	}
	racing.Wait()
	if accepted.Load() != 5 {
		t.Errorf("%d runs of $0.01 were accepted under a cap of $0.055", accepted.Load())
	}
	release()
	checkLedger(t, c.admin)

	c.admin.Do(http.MethodDelete, "/keys/"+created.Get("id").Raw, nil).OK()
	time.Sleep(time.Second) // the promise itself
	for range c.servers {
		capped.Get("/whoami").Refused(401, "revoked")
	}
}

func TestServersShareAHostsRate(t *testing.T) {
	c := startCluster(t)
	shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 50), 10)
	started := time.Now()
	var runs []string
	for range 8 {
		runs = append(runs, startRun(c.admin, shop))
	}
	for _, run := range runs {
		finished(t, c.admin, run).Has("records", "50")
	}
	if took, least := time.Since(started), (8*5-1)*time.Second/hostRate; took < least { // a slow machine only takes longer
		t.Errorf("40 pages took %s, under the %s that the rate allows", took, least)
	}
}

func TestEachMonitorTickRunsOnce(t *testing.T) {
	c := startCluster(t)
	run := startRun(c.admin, sitetest.New(t).Shop(sitetest.Products("Kettle", 10), 10))
	finished(t, c.admin, run)
	var monitors []string
	for range 6 {
		monitors = append(monitors, c.admin.Post("/monitors", fmt.Sprintf(`{"session_id":%q,"schedule":"@every 24h","max_spend_usd":0.01,"max_month_usd":1}`, run)).OK().Get("id").Str)
	}
	if _, err := c.Open(t).Exec(t.Context(), `UPDATE monitors SET next_at = $1`, store.Now()); err != nil {
		t.Fatal(err)
	}
	for _, id := range monitors {
		apptest.Eventually(t, "the monitor has checked", func() bool { return c.admin.Get("/monitors/" + id).Get("checks.0").Exists() })
	}
	checkLedger(t, c.admin)
	c.admin.Get("/sessions").Has("sessions.#", fmt.Sprint(1+len(monitors)))
}

func TestOAuthNeedsNoStickyRouting(t *testing.T) {
	c := startCluster(t)
	const verifier = "a-verifier-that-is-long-enough-for-the-rfc-7636"
	challenge := sha256.Sum256([]byte(verifier))
	visitor, person := c.admin.As(""), c.admin.As(c.SignIn(c.servers[0], op.Member))
	client := visitor.Post("/oauth/register", `{"redirect_uris":["http://localhost/back"]}`).OK().Get("client_id").Str
	query := "response_type=code&code_challenge_method=S256&client_id=" + client + "&code_challenge=" + base64.RawURLEncoding.EncodeToString(challenge[:])
	back, _ := url.Parse(person.Post("/oauth/consent", oauth.Decision{Authorization: oauth.Authorization{Query: query}, Allow: true}).OK().Get("redirect_url").Str)
	token := func(form string) apptest.Reply {
		return visitor.With("Content-Type", "application/x-www-form-urlencoded").Post("/oauth/token", "client_id="+client+form).OK()
	}
	first := token("&grant_type=authorization_code&code_verifier=" + verifier + "&code=" + back.Query().Get("code"))
	second := token("&grant_type=refresh_token&refresh_token=" + first.Get("refresh_token").Str)
	for range c.servers {
		visitor.As(second.Get("access_token").Str).Call("whoami", nil).Has("role", `"member"`)
	}
}

func TestAnotherServerTakesOverARun(t *testing.T) {
	c := startCluster(t)
	c.servers[1].Kill()
	shop, waitUntilAsked, release := heldShop(t)
	run := startRun(c.servers[0].Client(c.admin.Token), shop)
	waitUntilAsked()
	c.servers[1].Start()
	survivor := c.servers[1].Client(c.admin.Token)
	survivor.Get("/readyz").OK()
	c.servers[0].Kill()
	release()
	requireWholeRun(t, survivor, run)
}
