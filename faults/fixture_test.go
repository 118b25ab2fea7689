package faults

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

var release = flag.String("release", "", "a released errand, with which to write testdata/format1.zip again")

const (
	fixtureFile = "testdata/format1.zip"
	fixtureKey  = "a secret key for tests"
	// The stored data names its site, so that has a fixed port.
	fixtureSite = "127.0.0.1:9471"
	storedToken = "Bearer stored-token-1"
	storedQuery = "api_key=stored-url-secret"
)

// fixture describes an installation that a release wrote. The archive also has its data in three forms.
type fixture struct {
	WrittenAt            time.Time
	Key, Person          string
	Agent, Unfinished    string
	Cards, Runs, Watched []string
	// Replies are what the release answered to a GET of each path.
	Replies map[string]json.RawMessage
}

// site is the shop, the job board, the API and the webhook receiver of the fixture.
type site struct {
	// stall makes the last page of the slow shop wait for ever, and says when it was asked for.
	stall  chan struct{}
	orders atomic.Int64
}

func (s *site) start(t *testing.T) {
	t.Helper()
	listener, err := net.Listen("tcp", fixtureSite)
	check(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: s}}
	server.Start()
	t.Cleanup(server.Close)
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var page int
	_, _ = fmt.Sscan(r.FormValue("page"), &page)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch path := r.URL.Path; {
	case path == "/orders" && r.Header.Get("Authorization") == storedToken:
		s.orders.Add(1)
	case path == "/jobs" && strings.Contains(r.URL.RawQuery, storedQuery):
		fmt.Fprint(w, "<h1>Jobs</h1><ul>")
		for n := range 6 {
			fmt.Fprintf(w, `<li class="job"><h2><a href="/job/%d">Engineer %[1]d</a></h2><p class="salary">$60,000 – $8%[1]d,000</p></li>`, n)
		}
	case path == "/slow" && page == 2 && s.stall != nil:
		close(s.stall)
		<-r.Context().Done()
	case path == "/shop" || path == "/slow":
		fmt.Fprint(w, "<h1>Kettles</h1><ul>")
		for n := page * 10; n < page*10+10; n++ {
			fmt.Fprintf(w, `<li class="product"><h2><a href="/p/%d">Kettle K%[1]d</a></h2><span class="price">$%d.00</span></li>`, n, 10+n)
		}
		if page < 2 {
			fmt.Fprintf(w, `</ul><a rel="next" href="%s?page=%d">Next</a>`, path, page+1)
		}
	case path != "/hook":
		http.NotFound(w, r)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteFixture(t *testing.T) {
	if *release == "" {
		t.Skip("give -release to write the fixture again")
	}
	web := &site{stall: make(chan struct{})}
	web.start(t)
	installation := proctest.Install(t, storetest.SQLite(t))
	installation.Program, installation.Env = *release, append(installation.Env, "ERRAND_SECRET_KEY="+fixtureKey)
	server := installation.Serve("--host-rate", "0")
	f := &fixture{WrittenAt: time.Now(), Key: installation.AdminKey(), Person: installation.SignIn(server, op.Owner), Replies: map[string]json.RawMessage{}}
	admin := server.Client(f.Key)
	paths := append(f.storeRecords(admin), f.storeFunctions(admin)...)
	paths = append(paths, f.storeResearch(t, admin)...)
	server.Client(installation.Run("keys", "create", "--name", "desk", "--test")).Post("/threads", `{"question": "Which companies do we have?"}`).OK()
	server.Client("").Post("/oauth/register", `{"client_name": "A client", "redirect_uris": ["http://127.0.0.1:1/back"]}`).OK()
	for _, path := range append(paths, "/keys", "/members", "/webhooks") {
		f.Replies[path] = json.RawMessage(server.Client(f.Person).Get(path).OK().Body)
	}
	f.Unfinished = startRun(admin, "http://"+fixtureSite+"/slow")
	<-web.stall
	time.Sleep(2 * time.Second) // for the pages before it to be committed
	server.Kill()
	f.write(t, installation)
}

func (f *fixture) storeRecords(c *apptest.Client) (paths []string) {
	c.Post("/webhooks", `{"url": "http://`+fixtureSite+`/hook"}`).OK()
	c.Post("/imports/companies", "Name,Website,Seats,Renewal\nMüller & Söhne,mueller.test,15,2027-03-01\nBloom,bloom.test,120,\n").OK()
	c.Post("/imports/contacts", "Name,Email,Phone,Company\nAda Byron,ada@bloom.test,+1 (415) 555-0111,Bloom\n").OK()
	c.Post("/imports/opportunities", "Name,Company,Amount,Stage\nRenewal,Bloom,1200.50,Negotiation\n").OK()
	company := c.Get("/companies?query=bloom").OK().Get("companies.0.id").Raw
	c.Do(http.MethodPatch, "/companies/"+company, `{"fields": {"industry": "Flowers"}}`).OK()
	segment := c.Post("/segments", `{"name": "Large", "object": "company", "filter": [{"field": "seats", "op": "gt", "value": 99}]}`).OK().Get("id").Raw
	card := c.Post("/approvals", `{"object": "company", "action": "update", "id": `+company+`, "fields": {"city": "Oslo"}, "reason": "Their site says so."}`).OK()
	f.Cards = append(f.Cards, card.Get("approval_id").Raw)
	return []string{
		"/companies/" + company + "?full=true", "/companies/" + company + "/history", "/companies?query=MULLER", "/contacts?query=ada",
		"/opportunities", "/segments/" + segment, "/approvals/" + f.Cards[0],
	}
}

func (f *fixture) storeFunctions(c *apptest.Client) (paths []string) {
	const parameters = `"description": "Do it.", "parameters": {"type": "object", "properties": {"id": {"type": "string"}}}`
	request := fmt.Sprintf(`"method": "POST", "url": "http://%s/orders", "api_token": %q, "param": {"id": "%%(id)s"}`, fixtureSite, storedToken)
	f.Agent = c.Post("/agents", fmt.Sprintf(`{"name": "Orders", "tools_config": {"builtin_tools": ["search_companies"], "api_tools": {
		"tools": [{"name": "order", %s}, {"name": "refund", %[1]s}], "tools_params": {"order": {%s}, "refund": {%[2]s, "needs_approval": true}}}}}`,
		parameters, request)).OK().Get("id").Str
	f.Cards = append(f.Cards, c.Post("/agents/"+f.Agent+"/tools/refund", `{"arguments": {"id": "7"}}`).OK().Get("body.approval_id").Raw)
	c.Post("/agents/"+f.Agent+"/webhooks/vapi", vapiOrder).OK()
	c.Do(http.MethodPatch, "/telephony", `{"account_sid": "AC00000000000000000000000000000001", "auth_token": "stored-token-2", "base_url": "http://`+fixtureSite+`"}`).OK()
	c.Post("/telephony/opt-outs", `{"number": "+12025550100"}`).OK()
	return []string{"/agents/" + f.Agent, "/telephony", "/telephony/opt-outs"}
}

const vapiOrder = `{"message": {"call": {"id": "call-1"}, "toolCallList": [{"id": "t1", "name": "order", "arguments": {"id": "1"}}]}}`

func (f *fixture) storeResearch(t *testing.T, c *apptest.Client) (paths []string) {
	f.Runs = []string{
		c.Post("/sessions", `{"query": "kettles under $30", "urls": ["http://`+fixtureSite+`/shop"], "max_spend_usd": 0.1}`).OK().Get("session_id").Str,
		c.Post("/extractions", `{"url": "http://`+fixtureSite+`/jobs?`+storedQuery+`", "entity": "job", "max_spend_usd": 0.1}`).OK().Get("extraction_id").Str,
	}
	for _, run := range f.Runs {
		finished(t, c, run)
		monitor := c.Post("/monitors", `{"session_id": "`+run+`", "schedule": "0 0 29 2 *", "max_spend_usd": 0.1, "max_month_usd": 1}`).OK().Get("id").Str
		finished(t, c, c.Post("/monitors/"+monitor+"/check", nil).OK().Get("session_id").Str)
		f.Watched, paths = append(f.Watched, monitor), append(paths, "/sessions/"+run+"/rows?limit=100")
	}
	c.Post("/sessions/"+f.Runs[0]+"/follow-up", `{"text": "only those under $20"}`).OK()
	c.Post("/sessions/"+f.Runs[0]+"/follow-up", `{"text": "also search for toasters"}`).OK()
	return paths
}

// write archives the description, the data directory's database, a backup, and a dump of the release's own copy to PostgreSQL.
func (f *fixture) write(t *testing.T, installation *proctest.Installation) {
	dir, postgres := t.TempDir(), storetest.Postgres(t)
	installation.Run("backup", filepath.Join(dir, "backup.db"))
	installation.Run("copy", "--to", postgres.URL)
	check(t, exec.Command("pg_dump", "--inserts", "--no-owner", "--no-comments", "-f", filepath.Join(dir, "postgres.sql"), postgres.URL).Run())
	check(t, os.Rename(filepath.Join(installation.Dir, store.SQLiteFile), filepath.Join(dir, store.SQLiteFile)))
	description, err := json.Marshal(f)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "fixture.json"), description, 0o600))
	file, err := os.Create(fixtureFile)
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, archive.AddFS(os.DirFS(dir)))
	check(t, archive.Close())
	check(t, file.Close())
}
