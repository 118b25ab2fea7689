package research_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/browser"
	"errand/internal/research/crawl/sitetest"
)

func TestTheSampleSetShowsEverythingWithNoNetwork(t *testing.T) {
	engine := newProvider(t)
	s := onSQLite(t, engine.configure)
	test := s.TestMode()

	id, digest := searched(t, test, "kettles under $30", 0.5)
	digest.Has("[records,qualified,duplicates,sources.#.status]", `[11,5,1,["ok","ok","robots_denied"]]`)
	wantText(t, test.Call("follow_up", object{"session_id": id, "text": "which is the cheapest?"}), "answer", "Larch Basic Kettle")
	finished(t, test, test.Call("follow_up", object{"session_id": id, "text": "also search for teapots", "max_spend_usd": 1}).Get("session_id").Str).Has("records", "15")
	id, digest = refreshed(t, test, id)
	wantDiff(digest, 1, 1, 1)
	_, digest = refreshed(t, test, id)
	wantDiff(digest, 0, 0, 0)
	_, digest = searched(t, test, "kettles with temperature control", 0.5)
	digest.Has("qualified", "4")
	_, digest = searched(t, test, "bicycles under $300", 0.5)
	digest.Has("[status,reason]", `["failed","no_recording"]`)

	site := sitetest.New(t)
	_, digest = extracted(t, test, site.Shop(kettles, 20), 0.5)
	digest.Has("sources.0.[status,reason]", `["failed","no_recording"]`)
	if len(site.Requests("/"))+len(engine.Requests("/")) > 0 {
		t.Error("test mode reached the network")
	}
	s.Call("whoami", object{}).Has("balance_usd", "10")
}

func TestRowsBecomeCompaniesOnlyByApproval(t *testing.T) {
	s := onSQLite(t)
	test := s.TestMode()
	id, digest := searched(t, test, "companies in Germany", 0.5)
	digest.Has("rows.#.title", `["Eisental Küchen","Isarwerk Elektro"]`)
	test.CallFails("propose_companies", object{"session_id": id, "reason": "Leads.", "row_ids": []string{"row_none"}})
	card := test.Call("propose_companies", object{"session_id": id, "reason": "Leads.", "row_ids": []string{digest.Get("rows.1.id").Str}}).Get("approval_id").Int()
	test.Call("search_companies", object{"query": "eisental"}).Has("total", "1")
	test.Call("search_companies", object{"query": "isarwerk"}).Has("total", "0")

	person := *s.Operator("default").InMode(true)
	person.Kind, person.Scopes = op.Person, op.AllScopes
	if _, err := op.Do[any](t.Context(), s.Gate, &person, op.ViaDashboard, "approve", object{"approval_id": card}); err != nil {
		t.Fatal(err)
	}
	test.Call("search_companies", object{"query": "isarwerk"}).Has("companies.0.[domain,industry]", `["isarwerk.example","Appliances"]`)
}

// replaying is a test key of a new server that has the recording.
func replaying(t *testing.T, har string) *apptest.Client {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "run.har"), []byte(har), 0o600); err != nil {
		t.Fatal(err)
	}
	return apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Recordings = dir }).TestMode()
}

func TestARenderedPageCostsMoreAndReplaysWithoutABrowser(t *testing.T) {
	if chromium, _ := browser.New(browser.Settings{}, http.DefaultClient, ""); chromium == nil && os.Getenv("CI") == "" {
		t.Skip("Chromium is not on PATH")
	}
	s, site := onSQLite(t), sitetest.New(t)
	site.Page("/cards", sitetest.List(kettles[:12], ""))
	site.Page("/app", `<!doctype html><title>Shop</title><div id="root"></div><noscript>Please enable JavaScript.</noscript>
		<script>fetch("/cards").then(r => r.text()).then(cards => { root.innerHTML = cards })</script>`)
	_, digest := extracted(t, s.Client, site.URL+"/app", 0.001)
	digest.Has("[spend_usd,sources.0.status]", `[0.0001,"skipped_budget"]`)
	id, digest := extracted(t, s.Client, site.URL+"/app", 0.5)
	digest.Has("[records,spend_usd]", `[12,0.0011]`)
	_, digest = extracted(t, replaying(t, s.Get("/sessions/"+id+"/recording").OK().Body), site.URL+"/app", 0.5)
	digest.Has("records", "12")
}

func TestALiveRunReplaysFromItsRecording(t *testing.T) {
	site, closed := sitetest.New(t), sitetest.New(t)
	site.Shop(kettles, 20)
	site.Handle("/old", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "visitor", Value: "cookie-secret"})
		http.Redirect(w, r, "/shop", http.StatusMovedPermanently)
	})
	closed.Page("/robots.txt", "User-agent: *\nDisallow: /")
	live := onSQLite(t, newProvider(t, site.URL+"/old?access_token=query-secret", closed.URL+"/shop").configure)
	id, want := searched(t, live.Client, "kettles under $30", 0.5)
	har := live.Get("/sessions/" + id + "/recording").OK().Body
	if strings.Contains(har, "-secret") || strings.Contains(har, "own words") {
		t.Errorf("the recording holds a credential or the provider's text: %.2000s", har)
	}

	asked := len(site.Requests("/"))
	_, got := searched(t, replaying(t, har), "kettles under $30", 0.5)
	const answer = "[records,qualified,spend_usd,rows.#.id,sources.#.status]"
	got.Has(answer, want.Get(answer).Raw)
	if len(site.Requests("/")) != asked {
		t.Error("the replay reached the site")
	}
}
