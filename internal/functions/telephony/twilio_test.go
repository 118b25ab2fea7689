package telephony_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/functions/request"
)

func TestMain(m *testing.M) { apptest.Main(m) }

const (
	accountSID = "AC00000000000000000000000000000001"
	authToken  = "hush-auth-token"

	inboundCall  = "CA00000000000000000000000000000001"
	outboundCall = "CA00000000000000000000000000000002"
	endedCall    = "CA00000000000000000000000000000003"

	caller    = "+12025550100" // in New York's zone
	ourNumber = "+14155550100"
	// Twilio knows that stopped has opted out, and cannot text the landline.
	stopped  = "+12025550101"
	landline = "+12025550102"
)

// twilio is the Calls and Messages resources, as Twilio's OpenAPI document and error codes describe them.
type twilio struct {
	*httptest.Server
	mu      sync.Mutex
	changes []string
	// statusCallback is where the last text asked to be reported on.
	statusCallback string
	// overloaded refuses the next request with 429, and drop takes it without answering.
	overloaded, drop bool
}

func newTwilio(tb testing.TB) *twilio {
	t := new(twilio)
	t.Server = httptest.NewServer(t)
	tb.Cleanup(t.Close)
	return t
}

func (t *twilio) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	fail := func(status, code int, message string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"code": %d, "message": %q, "more_info": "https://www.twilio.com/docs/errors/%[1]d", "status": %[3]d}`, code, message, status)
	}
	resource, _ := strings.CutPrefix(r.URL.Path, "/2010-04-01/Accounts/"+accountSID+"/")
	call, known := map[string]string{
		"Calls/" + inboundCall + ".json":  `{"from": "` + caller + `", "to": "` + ourNumber + `", "direction": "inbound", "status": "in-progress"}`,
		"Calls/" + outboundCall + ".json": `{"from": "` + ourNumber + `", "to": "` + caller + `", "direction": "outbound-api", "status": "in-progress"}`,
		"Calls/" + endedCall + ".json":    `{"from": "` + caller + `", "to": "` + ourNumber + `", "direction": "inbound", "status": "completed"}`,
	}[resource]
	user, password, _ := r.BasicAuth()
	switch to := r.PostFormValue("To"); {
	case user != accountSID || password != authToken:
		fail(401, 20003, "Authenticate")
	case t.overloaded:
		t.overloaded = false
		fail(429, 20429, "Too Many Requests")
	case !known && resource != "Messages.json":
		fail(404, 20404, "The requested resource was not found")
	case r.Method == http.MethodGet:
		fmt.Fprint(w, call)
	case strings.Contains(resource, endedCall):
		fail(400, 21220, "Call is not in-progress. Cannot redirect.")
	case to == stopped:
		fail(400, 21610, "Attempt to send to unsubscribed recipient")
	case to == landline:
		fail(400, 21211, "Invalid 'To' Phone Number")
	default:
		t.statusCallback = r.PostForm.Get("StatusCallback")
		r.PostForm.Del("StatusCallback")
		t.changes = append(t.changes, resource+" "+fmt.Sprint(r.PostForm))
		if t.drop {
			t.drop = false
			panic(http.ErrAbortHandler)
		}
		if !known {
			w.WriteHeader(http.StatusCreated)
			call = `{"sid": "SM00000000000000000000000000000001", "status": "queued", "num_segments": "1"}`
		}
		fmt.Fprint(w, call)
	}
}

func (t *twilio) next(flag *bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*flag = true
}

// did requires exactly these changes since it was last asked.
func (t *twilio) did(tb testing.TB, want ...string) {
	tb.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Equal(t.changes, want) {
		tb.Fatalf("Twilio did %q, want %q", t.changes, want)
	}
	t.changes = nil
}

func (t *twilio) connect(c *apptest.Client) apptest.Reply {
	return c.Do(http.MethodPatch, "/telephony", map[string]string{"account_sid": accountSID, "auth_token": authToken, "base_url": t.URL}).OK()
}

// voiceAgent saves the catalog's three call tools, each with url if that is set, and returns a client of their endpoint.
func voiceAgent(c *apptest.Client, url string) *apptest.Client {
	var functions request.Set
	for _, key := range []request.Key{request.TransferCall, request.EndCall, request.SendSMS} {
		f := request.TemplateFor(key)
		f.Value.URL, f.Value.Param = url, []byte(strings.Replace(string(f.Value.Param), `""`, `"+1 (202) 555-0199"`, 1))
		functions = append(functions, f)
	}
	saved := c.Post("/agents", map[string]any{"name": op.NewID("agent"), "tools_config": map[string]any{"api_tools": functions}}).OK()
	return c.At("/agents/" + saved.Get("id").Str + "/mcp")
}

// during gives calls their call variables.
func during(c *apptest.Client, variables string) *apptest.Client {
	return c.With("Errand-Context", "{"+variables+"}")
}

// noon is midday in New York, and night in India.
var noon = time.Date(2027, time.March, 4, 17, 0, 0, 0, time.UTC)

// setClock returns the way to move a server's clock on from noon.
func setClock(s *apptest.Server) (advance func(time.Duration)) {
	var passed atomic.Int64
	s.Telephony.Now = func() time.Time { return noon.Add(time.Duration(passed.Load())) }
	return func(d time.Duration) { passed.Add(int64(d)) }
}
