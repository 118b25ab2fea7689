package faults

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/ledger"
	"errand/internal/research/crawl/sitetest"
)

// insist posts again whenever it has not heard back, as a person would.
func insist(c *apptest.Client, path, format string, args ...any) (status int, reply gjson.Result) {
	for range 5000 {
		if status, reply = try(c, http.MethodPost, path, format, args...); status != 0 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return status, reply
}

// decide approves or undoes a card. A conflict means that an earlier try did it.
func (c callers) decide(card gjson.Result, action string) bool {
	status, _ := insist(c.person, "/approvals/"+card.Get("approval_id").String()+"/"+action, "{}")
	return status == http.StatusOK || status == http.StatusConflict
}

func requireEachOnce(t *testing.T, acknowledged []string, stored map[string]int) {
	t.Helper()
	for _, id := range acknowledged {
		if stored[id] != 1 {
			t.Errorf("%q was acknowledged, and is stored %d times", id, stored[id])
		}
	}
}

// export gives every record of an object.
func (c callers) export(object string) (records []gjson.Result) {
	for line := range strings.Lines(c.agent.Get("/exports/" + object + "?format=jsonl").OK().Body) {
		records = append(records, gjson.Parse(line))
	}
	return records
}

func (c callers) companyNames() map[string]int {
	names := map[string]int{}
	for _, company := range c.export("companies") {
		names[company.Get("name").Str]++
	}
	return names
}

func (c callers) creatingCompanies(t *testing.T) *workload {
	return &workload{
		name: "new companies",
		write: func(n int) (string, bool) {
			name := fmt.Sprint("Written ", n)
			status, _ := try(c.agent, http.MethodPost, "/companies", `{"fields":{"name":%q}}`, name)
			return name, status == http.StatusCreated
		},
		check: func(names []string) { requireEachOnce(t, names, c.companyNames()) },
	}
}

func (c callers) addingCredit(t *testing.T) *workload {
	return &workload{
		name: "credits",
		write: func(n int) (string, bool) {
			status, _ := try(c.agent, http.MethodPost, "/credits", `{"amount_usd":0.01,"note":"%d"}`, n)
			return strconv.Itoa(n), status == http.StatusOK
		},
		check: func(notes []string) {
			granted := map[string]int{}
			for _, e := range checkLedger(t, c.agent) {
				if e.Kind == ledger.Grant {
					granted[e.Note]++
				}
			}
			requireEachOnce(t, notes, granted)
		},
	}
}

func (c callers) approving(t *testing.T) *workload {
	return &workload{
		name: "approvals",
		write: func(n int) (string, bool) {
			name := fmt.Sprint("Approved ", n)
			status, card := try(c.agent, http.MethodPost, "/approvals", `{"object":"company","action":"create","fields":{"name":%q},"reason":"New."}`, name)
			return name, status/100 == 2 && c.decide(card, "approve")
		},
		check: func(names []string) { requireEachOnce(t, names, c.companyNames()) },
	}
}

// merge makes two companies, and merges the one that has a city and a contact into the other.
func (c callers) merge(name string) (card gjson.Result, merged bool) {
	_, kept := try(c.agent, http.MethodPost, "/companies", `{"fields":{"name":"%s kept"}}`, name)
	_, gone := try(c.agent, http.MethodPost, "/companies", `{"fields":{"name":"%s gone","city":"Oslo"}}`, name)
	if !kept.Get("id").Exists() || !gone.Get("id").Exists() {
		return card, false
	}
	if status, _ := try(c.agent, http.MethodPost, "/contacts", `{"fields":{"last_name":%q,"company_id":%s}}`, name, gone.Get("id")); status != http.StatusCreated {
		return card, false
	}
	status, card := insist(c.agent, "/approvals", `{"object":"company","action":"merge","id":%s,"into":%s,"reason":"The same."}`, gone.Get("id"), kept.Get("id"))
	return card, status/100 == 2 && c.decide(card, "approve")
}

// requireMerges wants each merge to be wholly done, or wholly undone.
func (c callers) requireMerges(t *testing.T, names []string, done bool) {
	companies, employers := map[string]gjson.Result{}, map[string]int64{}
	for _, company := range c.export("companies") {
		companies[company.Get("name").Str] = company
	}
	for _, contact := range c.export("contacts") {
		employers[contact.Get("last_name").Str] = contact.Get("company_id").Int()
	}
	for _, name := range names {
		kept, gone := companies[name+" kept"], companies[name+" gone"]
		holder := gone
		if done {
			holder = kept
		}
		movedCity, linked := kept.Get("city").Str == "Oslo", employers[name] == holder.Get("id").Int()
		if !kept.Exists() || gone.Exists() == done || movedCity != done || holder.Get("city").Str != "Oslo" || !linked {
			t.Errorf("%s left %s and %s, and its contact at company %d", name, kept, gone, employers[name])
		}
	}
}

func (c callers) merging(t *testing.T) *workload {
	return &workload{
		name: "merges",
		write: func(n int) (string, bool) {
			name := fmt.Sprint("Merge ", n)
			_, merged := c.merge(name)
			return name, merged
		},
		check: func(names []string) { c.requireMerges(t, names, true) },
	}
}

func (c callers) undoingMerges(t *testing.T) *workload {
	return &workload{
		name: "undone merges",
		write: func(n int) (string, bool) {
			name := fmt.Sprint("Undo ", n)
			card, merged := c.merge(name)
			return name, merged && c.decide(card, "undo")
		},
		check: func(names []string) { c.requireMerges(t, names, false) },
	}
}

// start begins a run and waits a moment for it, so that runs do not pile up faster than they end.
func (c callers) start(path, idField, format string, args ...any) (id string, started bool) {
	status, run := try(c.agent, http.MethodPost, path, format, args...)
	id, started = run.Get(idField).Str, status == http.StatusAccepted
	if started {
		try(c.agent, http.MethodGet, "/sessions/"+id+"?wait_s=1", "")
	}
	return id, started
}

func (c callers) extracting(t *testing.T) *workload {
	shop := sitetest.New(t).Shop(sitetest.Products("Kettle", 50), 10)
	return &workload{
		name:  "extractions",
		write: func(int) (string, bool) { return c.start("/extractions", "extraction_id", extraction, shop) },
		check: func(runs []string) {
			for _, run := range runs {
				finished(t, c.agent, run).Has("status", `"answered"`).Has("records", "50").Has("spend_usd", "0.0005")
			}
		},
	}
}

func (c callers) enriching(t *testing.T) *workload {
	site, products := sitetest.New(t), sitetest.Products("Kettle", 5)
	for i, p := range products {
		site.Page(p.Path(), fmt.Sprintf(`<title>%s</title><main><h1>%[1]s</h1><dl><dt>Colour</dt><dd>Steel</dd><dt>Power</dt><dd>%d</dd></dl></main>`, p.Name, 2000+i))
	}
	list := startRun(c.agent, site.Shop(products, len(products)))
	finished(t, c.agent, list).Has("records", "5")
	return &workload{
		name: "enrichments",
		write: func(int) (string, bool) {
			return c.start("/enrichments", "session_id", `{"session_id":%q,"columns":["power"],"max_spend_usd":0.01}`, list)
		},
		check: func(runs []string) {
			for _, run := range runs {
				finished(t, c.agent, run).Has("status", `"answered"`).Has("spend_usd", "0.0005")
				c.agent.Get("/sessions/"+run+"/rows").OK().Has("rows.#.fields.power", "[2000,2001,2002,2003,2004]")
			}
		},
	}
}

// requireNoRunChargedTwice also covers the runs whose start was never acknowledged. No run reads more than five pages.
func (c callers) requireNoRunChargedTwice(t *testing.T) {
	const fivePages = money.Cent / 20
	charged := map[string]money.USD{}
	for _, e := range checkLedger(t, c.agent) {
		if e.Kind == ledger.Charge {
			charged[e.Ref] += e.Amount
		}
	}
	for run, amount := range charged {
		if amount > fivePages {
			t.Errorf("%s was charged %s", run, amount)
		}
	}
}

// A rotatingProvider is an OAuth API that replaces the refresh token at each renewal, and takes each access token once.
// An old refresh token is void as soon as a newer access token has been used.
type rotatingProvider struct {
	mu           sync.Mutex
	issued, used int
}

func (p *rotatingProvider) renew(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if number, err := strconv.Atoi(strings.TrimPrefix(r.FormValue("refresh_token"), "refresh-")); err != nil || number < p.used {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":"invalid_grant"}`)
		return
	}
	p.issued++
	fmt.Fprintf(w, `{"access_token":"access-%d","refresh_token":"refresh-%[1]d","token_type":"Bearer","expires_in":3600}`, p.issued)
}

func (p *rotatingProvider) answer(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	number, _ := strconv.Atoi(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer access-"))
	if number <= p.used {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	p.used = number
}

func (c callers) refreshingTokens(t *testing.T) *workload {
	site, provider := sitetest.New(t), new(rotatingProvider)
	site.Handle("/token", provider.renew)
	site.Handle("/me", provider.answer)
	c.agent.Post("/credentials", fmt.Sprintf(`{"name":"rotating","type":"oauth2_user","origins":[%q],"authorization_url":"%[1]s/authorize",
		"token_url":"%[1]s/token","client_id":"errand","client_secret":"a client secret","refresh_token":"refresh-0"}`, site.URL)).OK()
	agent := "/agents/" + c.agent.Post("/agents", `{"name":"signed"}`).OK().Get("id").Str
	c.agent.Post(agent+"/functions", fmt.Sprintf(`{"functions":[{"name":"me","description":"Who I am.",
		"value":{"method":"GET","url":"%s/me","credential":"rotating"}}]}`, site.URL)).OK()
	return &workload{
		name: "calls with a new token",
		write: func(n int) (string, bool) {
			_, result := try(c.agent, http.MethodPost, agent+"/tools/me", "{}")
			return strconv.Itoa(n), result.Get("ok").Bool()
		},
		check: func([]string) {
			c.agent.Post(agent+"/tools/me", "{}").OK().Has("ok", "true")
			c.agent.Get("/credentials/rotating").OK().Has("status", `"ready"`)
		},
	}
}
