package reader_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/research/browser"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/pdf/pdftest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

func start(t *testing.T, adjust ...func(*app.Config)) (*apptest.Server, *sitetest.Site) {
	t.Parallel()
	return apptest.Start(t, storetest.SQLite(t), adjust...), sitetest.New(t)
}

func serve(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write([]byte(body))
	}
}

func checkBalance(t *testing.T, s *apptest.Server, want string) {
	t.Helper()
	s.Get("/whoami").Has("balance_usd", want)
	if open := openReserves(t, s); open > 0 {
		t.Errorf("%d reserves are still open", open)
	}
}

func openReserves(t *testing.T, s *apptest.Server) int {
	t.Helper()
	open, err := store.Value[int](t.Context(), s.DB, `SELECT COUNT(*) FROM reserves`)
	if err != nil {
		t.Fatal(err)
	}
	return open
}

func TestPartsComeFromOneFetchAndOneCharge(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		site, whole := sitetest.New(t), strings.Repeat("\"Thé\" \\ 茶\x01\x00 is brewed.\n", 4000)
		site.Handle("/tea.md", serve("text/markdown; charset=utf-8", whole))
		in := object{"url": site.URL + "/tea.md"}
		part := s.Call("read_page", in).Has("[truncated,spend_usd]", "[true,0.0001]")
		joined := part.Get("markdown").Str
		for part.Get("truncated").Bool() {
			in["cursor"] = part.Get("next_cursor").Str
			part = s.Call("read_page", in).Has("spend_usd", "0")
			joined += part.Get("markdown").Str
		}
		if joined != whole || len(site.Requests("/tea")) != 1 {
			t.Errorf("got %d of %d bytes, from %d requests", len(joined), len(whole), len(site.Requests("/tea")))
		}
		checkBalance(t, s, "9.9999")

		s.TestMode().Post("/pages", in).Refused(404, "cursor")
		s.Post("/pages", object{"url": site.URL, "cursor": "x"}).Refused(400, "next_cursor")
		expireAndPurge(t, s)
		s.Post("/pages", in).Refused(404, "an hour")
	})
}

func expireAndPurge(t *testing.T, s *apptest.Server) {
	t.Helper()
	err := s.DB.Tx(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(t.Context(), `UPDATE page_readings SET expires_at = 1`)
		return err
	})
	if err == nil {
		err = s.Reader.Purge(t.Context())
	}
	left, countErr := store.Value[int](t.Context(), s.DB, `SELECT COUNT(*) FROM page_parts`)
	if err != nil || countErr != nil || left > 0 {
		t.Fatal(left, err, countErr)
	}
}

func TestAReserveThatWasNeverSettledIsFreed(t *testing.T) {
	s, site := start(t)
	asked, answer, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	site.Handle("/slow", func(w http.ResponseWriter, _ *http.Request) {
		close(asked)
		<-answer
		w.WriteHeader(http.StatusNotFound)
	})
	go func() {
		defer close(done)
		s.Post("/pages", object{"url": site.URL + "/slow"})
	}()
	<-asked
	defer func() { close(answer); <-done }()
	if openReserves(t, s) != 1 {
		t.Error("nothing was reserved")
	}
	expireAndPurge(t, s)
	checkBalance(t, s, "10")
}

func TestKindsOfPage(t *testing.T) {
	s, site := start(t)
	site.Page("/mug", `<title>Blue Mug</title><nav><a href="/cart">Basket</a></nav><main><h1>Blue Mug</h1><dl><dt>Colour<dd>Navy</dl><iframe src="/map"></iframe></main>`)
	site.Page("/old", `<meta http-equiv="refresh" content="0; url=/mug">`)
	site.Handle("/latin", serve("text/plain; charset=windows-1252", "<b>caf\xe9</b>"))
	site.Handle("/guide", serve("application/octet-stream", string(pdftest.File("", pdftest.Text(50, 700, "Boil"), "", pdftest.Text(50, 700, "# Pour")))))
	read := func(path string) apptest.Reply { return s.Post("/pages", object{"url": site.URL + path}).OK() }

	read("/old").Has("[url,title,markdown,facts.colour,frames,truncated,spend_usd]",
		fmt.Sprintf(`["%s/mug","Blue Mug","# Blue Mug\n\nColour\n\nNavy","Navy",["%[1]s/map"],false,0.0001]`, site.URL))
	read("/latin").Has("markdown", `"<b>café</b>"`)
	read("/guide").Has("[markdown,facts.pages,note]",
		`["[Page 1]\n\nBoil\n\n[Page 2]\n\n\n\n[Page 3]\n\n\\# Pour",3,"No text was found on 1 page, which may be blank, scanned or damaged."]`)
}

func TestRefusals(t *testing.T) {
	s, site := start(t)
	site.Page("/robots.txt", "User-agent: *\nDisallow: /private")
	site.Page("/wall", `<title>Just a moment...</title><p>Checking your browser`)
	site.Handle("/logo", serve("image/png", "\x89PNG\r\n\x1a\n"))
	site.Handle("/broken", serve("application/pdf", "%PDF-1.4 and no more"))
	for path, want := range map[string]string{"/private": "robots.txt disallows", "/gone": "HTTP 404", "/wall": "bot check", "/logo": "image/png", "/broken": "damaged"} {
		s.Post("/pages", object{"url": site.URL + path}).Refused(502, want)
	}
	checkBalance(t, s, "9.9997") // only what the site gave is paid for

	in := object{"url": site.URL + "/other"}
	s.TestMode().Post("/pages", in).Refused(502, "no_recording")
	s.NewKey(access.NewKey{Name: "viewer", Role: op.Viewer}).Post("/pages", in).Refused(403, "research.run")
	in["max_spend_usd"] = 11
	s.Post("/pages", in).Refused(402, "")
	in["max_spend_usd"] = money.USD(0)
	s.Post("/pages", in).Refused(400, "at least")
	s.Post("/pages", object{"url": "file:///tea.html"}).Refused(400, "not an http")
	if len(site.Requests("/other"))+len(site.Requests("/private")) > 0 {
		t.Error("a refused page was asked for")
	}
}

func TestTheGuardApplies(t *testing.T) {
	s, site := start(t, func(c *app.Config) { c.Egress.AllowCrawlNet = nil })
	s.Post("/pages", object{"url": site.URL}).Refused(502, "--allow-crawl-net")
	if len(site.Requests("/")) > 0 {
		t.Error("a loopback site was reached")
	}
}

func TestACredentialInTheAddressGoesOnlyToItsSite(t *testing.T) {
	s, site := start(t)
	const query = "?api_key=open-sesame-1"
	site.Page("/robots.txt", "User-agent: *\nDisallow: /private")
	site.Page("/echo", `<title>open-sesame-1</title><p>Your key is open&#45;sesame-1. <a href="/next`+query+`">Next</a>`)
	shown := s.Post("/pages", object{"url": site.URL + "/echo" + query}).OK().Body +
		s.Post("/pages", object{"url": site.URL + "/private" + query}).Refused(502, "robots").Body + s.Get("/ledger").OK().Body
	if strings.Contains(shown, "sesame") || site.Requests("/echo")[0].URL.RawQuery != query[1:] {
		t.Errorf("sent %q, and showed %s", site.Requests("/echo")[0].URL, shown)
	}
}

func TestScriptsAreRunWithinTheCeiling(t *testing.T) {
	if chromium, _ := browser.New(browser.Settings{}, http.DefaultClient, ""); chromium == nil && os.Getenv("CI") == "" {
		t.Skip("Chromium is not on PATH")
	}
	s, site := start(t)
	site.Page("/app", `<!doctype html><title>Tea</title><div id="root"></div><script>root.innerHTML = "<h1>Tea</h1><p>Is " + "brewed."</script>`)
	s.Post("/pages", object{"url": site.URL + "/app", "max_spend_usd": 0.0001}).Refused(502, "the price of a rendered page")
	s.Call("read_page", object{"url": site.URL + "/app"}).Has("[markdown,spend_usd]", `["# Tea\n\nIs brewed.",0.001]`)
	checkBalance(t, s, "9.9989")
}

func TestFind(t *testing.T) {
	s, site := start(t)
	site.Handle("/guide.md", serve("text/markdown", "# Tea\n\nTea is a drink.\n\n## Storing\n\nUse a tin.\n\nKeep the tea dry.\n\n## Prices\n\n| Kind | Price |\n|---|---|\n"+
		strings.Repeat("| Assam | 9 |\n", 200)+"| Matcha | 30 |\n| Assam | 9 |\n\n```\nboil()\n\n# pour\n```\n\nA café serves 绿茶饮料.\n"))
	for words, want := range map[string]string{
		"tins":          "# Tea\n\n[…]\n\n## Storing\n\nUse a tin.",
		"storing":       "# Tea\n\n[…]\n\n## Storing\n\nUse a tin.\n\nKeep the tea dry.",
		"matcha prices": "# Tea\n\n[…]\n\n## Prices\n\n| Kind | Price |\n|---|---|\n| Matcha | 30 |",
		"pour":          "# Tea\n\n[…]\n\n## Prices\n\n[…]\n\n```\nboil()\n\n# pour\n```",
		"CAFE 绿茶":       "# Tea\n\n[…]\n\n## Prices\n\n[…]\n\nA café serves 绿茶饮料.",
		"coffee":        "",
	} {
		found := s.Call("read_page", object{"url": site.URL + "/guide.md", "find": words})
		if got := found.Get("markdown").Str; got != want || found.Get("note").Str == "" {
			t.Errorf("%s: got %.300q, want %q and a note", words, got, want)
		}
	}
}
