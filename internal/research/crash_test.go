package research_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research"
	"errand/internal/research/crawl/sitetest"
)

// serveVariable turns the test binary into a server that a test can kill. It holds a killable in JSON.
const serveVariable = "RESEARCH_TEST_SERVER"

// pagePrice is high, so that a few runs drain the balance.
const pagePrice = 2 * money.Cent

type killable struct {
	At       storetest.Location
	Provider string
}

func (k killable) configure(c *app.Config) {
	c.Search.SearchURL, c.Research.FetchPrice = k.Provider, pagePrice
}

func serveUntilKilled(text string) {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	var k killable
	check(json.Unmarshal([]byte(text), &k))
	config := apptest.Config(k.At)
	k.configure(&config)
	a, err := app.Open(context.Background(), config)
	check(err)
	check(a.Start(context.Background()))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	fmt.Println("http://" + listener.Addr().String())
	go func() { check(http.Serve(listener, a.Handler())) }()
	_, _ = io.Copy(io.Discard, os.Stdin) // ends when the test does
	os.Exit(0)
}

func (k killable) start(t *testing.T) (url string, kill func()) {
	t.Helper()
	config, _ := json.Marshal(k)
	server := exec.CommandContext(t.Context(), os.Args[0])
	server.Env = append(os.Environ(), serveVariable+"="+string(config))
	var logged bytes.Buffer
	server.Stderr = &logged
	if _, err := server.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	kill = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
		if strings.Contains(logged.String(), "DATA RACE") {
			t.Error(logged.String())
		}
	}
	if url, err = bufio.NewReader(out).ReadString('\n'); err != nil {
		kill()
		t.Fatalf("the server did not start: %s", logged.String())
	}
	return strings.TrimSpace(url), kill
}

// A crowd starts, re-aims, refreshes and cancels runs at random, and expects any call to fail.
type crowd struct {
	keys, shops []string

	mu       sync.Mutex
	accepted []string
}

func (c *crowd) act(ctx context.Context, random *rand.Rand, server string) {
	c.mu.Lock()
	earlier := "sess_none"
	if n := len(c.accepted); n > 0 {
		earlier = c.accepted[n-1-random.IntN(min(n, 8))]
	}
	c.mu.Unlock()
	ceiling := money.USD(1+random.IntN(30)) * money.Cent
	if random.IntN(4) == 0 {
		ceiling *= 20
	}
	path, body := "/sessions/"+earlier, object{"max_spend_usd": ceiling}
	switch random.IntN(7) {
	case 0, 1:
		path, body["url"], body["entity"] = "/extractions", c.shops[random.IntN(len(c.shops))], "product"
	case 2:
		path, body["query"] = "/sessions", "kettles under $30"
	case 3:
		path, body = path+"/follow-up", object{"text": "also search for kettles over $60", "confirm": true}
	case 4:
		path, body["max_age_s"] = path+"/refresh", 0
	case 5:
		path, body = path+"/cancel", nil
	case 6:
		path, body = path+"/follow-up", object{"text": "also search for kettles over $50", "max_spend_usd": 5}
	}
	data, _ := json.Marshal(body)
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, server+path, bytes.NewReader(data))
	req.Header.Set("Authorization", "Bearer "+c.keys[random.IntN(len(c.keys))])
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body)
	if id := gjson.GetBytes(reply, "[session_id,id].0").Str; id != "" && id != earlier {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.accepted = append(c.accepted, id)
	}
}

func TestMoneyAddsUpWhateverRacesAndCrashes(t *testing.T) {
	const seed, kills, actors, actsPerLife, perPage = 5, 4, 4, 30, 6
	dayCap := money.Dollar
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		c := &crowd{shops: []string{sitetest.New(t).Shop(kettles[:48], perPage), sitetest.New(t).Shop(kettles[24:], perPage)}}
		k := killable{at, newProvider(t, c.shops...).URL}
		s := apptest.Start(t, at, k.configure)
		c.keys = []string{s.Token, s.Token, s.NewKey(access.NewKey{Role: op.Member, Caps: &op.Caps{Day: &dayCap}}).Token}
		s.Stop()

		for life := range uint64(kills) {
			server, kill := k.start(t)
			ctx, stop := context.WithCancel(t.Context())
			var acts atomic.Int64
			var acting sync.WaitGroup
			for actor := range uint64(actors) {
				acting.Go(func() {
					for random := rand.New(rand.NewPCG(seed, life*actors+actor)); ctx.Err() == nil; acts.Add(1) {
						c.act(ctx, random, server)
						time.Sleep(time.Duration(random.IntN(10)) * time.Millisecond)
					}
				})
			}
			apptest.Eventually(t, "the crowd has acted", func() bool { return acts.Load() >= actsPerLife })
			kill()
			stop()
			acting.Wait()
		}

		s = apptest.Start(t, at, k.configure)
		var spent money.USD
		all := s.Get("/sessions?limit=1000").OK()
		for _, id := range all.Get("sessions.#.session_id").Array() {
			var d research.Digest
			finished(t, s.Client, id.Str).Into(&d)
			spent += d.Spend
			checkRun(t, s.Client, d, perPage)
		}
		for _, id := range c.accepted {
			if !strings.Contains(all.Body, id) {
				t.Errorf("%s was accepted, and is lost", id)
			}
		}
		left, _ := json.Marshal(10*money.Dollar - spent)
		s.Get("/whoami").Has("[balance_usd,open_reserves_usd]", "["+string(left)+",0]")
		if capped := s.As(c.keys[2]).Get("/whoami").Get("spent_today_usd").Float(); capped > dayCap.Dollars() || spent == 0 {
			t.Errorf("the capped key spent $%v, and all keys %s", capped, spent)
		}
		t.Logf("%d runs spent %s", all.Get("sessions.#").Int(), spent)
	})
}

// checkRun requires that each page was paid for once, and that its rows are there once.
func checkRun(t *testing.T, c *apptest.Client, d research.Digest, perPage int) {
	t.Helper()
	var parent apptest.Reply // whose pages a re-aim has for free
	if d.ReaimOf != "" {
		parent = c.Get("/sessions/" + d.ReaimOf).OK()
	}
	listed := 0
	for i, receipt := range d.Sources {
		listed += receipt.Records + receipt.Stale
		bought := int64(receipt.Pages) - parent.Get(fmt.Sprintf("sources.%d.pages", i)).Int()
		if receipt.Spend != pagePrice*money.USD(bought) || receipt.Records != receipt.Pages*perPage {
			t.Errorf("%s has the receipt %+v", d.SessionID, receipt)
		}
	}
	ids := map[string]bool{}
	rows := c.Get("/sessions/" + d.SessionID + "/rows?format=json").OK().Get("rows.#.id").Array()
	for _, id := range rows {
		ids[id.Str] = true
	}
	if d.Status == research.Failed || len(ids) != len(rows) || len(rows) != d.Records || d.Records+d.Duplicates != listed {
		t.Errorf("%s is %s with %d records and %d duplicates; its receipts list %d and it exports %d, %d distinct",
			d.SessionID, d.Status, d.Records, d.Duplicates, listed, len(rows), len(ids))
	}
}
