package faults

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

var misbehaviours = map[string]http.HandlerFunc{
	"/hang": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	"/trickle": func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write([]byte("<"))
			w.(http.Flusher).Flush()
			time.Sleep(20 * time.Millisecond)
		}
	},
	"/endless": func(w http.ResponseWriter, r *http.Request) {
		for chunk := bytes.Repeat([]byte("<p>more"), 8000); r.Context().Err() == nil; {
			_, _ = w.Write(chunk)
		}
	},
	"/garbage": func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		_, _ = conn.Write([]byte("\x00\xff not HTTP\r\n\r\n"))
		_ = conn.Close()
	},
}

func functionTest(url string, seconds int) string {
	return fmt.Sprintf(`{"function":{"name":"f","description":"Calls it.","value":{"method":"GET","url":%q,"timeout_s":%d}}}`, url, seconds)
}

func gauge(c *apptest.Client, name string) float64 {
	value, _ := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(c.Get("/metrics").OK().Body)[1], 64)
	return value
}

func TestBadUpstreamsLeaveNothingBehind(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		site, installation := sitetest.New(t), proctest.Install(t, at)
		server := installation.Serve("--host-rate", "0")
		admin := server.Client(installation.AdminKey())
		goroutines := gauge(admin, "go_goroutines")

		var calls sync.WaitGroup
		var runs []string
		for path, misbehave := range misbehaviours {
			site.Handle(path, misbehave)
			runs = append(runs, startRun(admin, site.URL+path))
			for range 16 {
				calls.Go(func() {
					if status, reply := try(admin, http.MethodPost, "/tools/test", "%s", functionTest(site.URL+path, 1)); status != http.StatusOK || reply.Get("error").Str == "" {
						t.Errorf("%s: %d %.200s", path, status, reply.Raw)
					}
				})
			}
		}
		finished(t, admin, startRun(admin, site.Shop(sitetest.Products("Kettle", 10), 10))).Has("records", "10")
		calls.Wait()
		if megabytes := server.Megabytes(); megabytes > 1000 {
			t.Errorf("the server holds %.0f MB", megabytes)
		}
		for _, run := range runs {
			admin.Post("/sessions/"+run+"/cancel", nil)
			finished(t, admin, run).Has("records", "0")
		}
		checkLedger(t, admin)
		apptest.Eventually(t, "the goroutines are gone", func() bool {
			http.DefaultClient.CloseIdleConnections()
			return gauge(admin, "go_goroutines") < goroutines+30
		})
	})
}

func TestOverloadIsRefusedAndOthersAreServed(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site, release := sitetest.New(t), make(chan struct{})
		site.Handle("/held", func(http.ResponseWriter, *http.Request) { <-release })
		agent := s.Post("/agents", fmt.Sprintf(`{"name":"a","tools_config":{"api_tools":{"tools":[{"name":"f","description":"Waits."}],
			"tools_params":{"f":{"method":"GET","url":%q,"timeout_s":60}}}}}`, site.URL+"/held")).OK().Get("id").Str
		greedy := s.NewKey(access.NewKey{})
		var calls sync.WaitGroup
		defer calls.Wait()
		defer close(release)
		for range op.MaxCallsPerCaller {
			calls.Go(func() {
				try(greedy, http.MethodPost, "/agents/"+agent+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"f"}}`)
			})
		}
		apptest.Eventually(t, "every call is held", func() bool { return len(site.Requests("/held")) == op.MaxCallsPerCaller })
		if reply := greedy.Get("/whoami").Refused(429, "calls in progress"); reply.Header.Get("Retry-After") != "1" {
			t.Errorf("Retry-After: %q", reply.Header.Get("Retry-After"))
		}
		greedy.CallFails("whoami", nil).Has("code", `"rate_limited"`)
		s.Get("/whoami").OK()
	})
}
