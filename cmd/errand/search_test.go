package main

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

func TestSearchWorksWithAndWithoutAServer(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation, shop := proctest.Install(t, at), sitetest.New(t).Shop(sitetest.Products("Kettle", 30), 20)
		search := func() {
			t.Helper()
			rows := installation.Run("search", "kettles over $36", "--source", shop, "--max-spend", "0.50", "--format", "jsonl")
			if strings.Count(rows, `"verdict":"qualified"`) != 3 || strings.Count(rows, `"verdict"`) != 3 {
				t.Errorf("got %s", rows)
			}
		}
		search()
		server := installation.Serve()
		search()
		server.Client(installation.AdminKey()).Get("/whoami").Has("[balance_usd,open_reserves_usd]", "[9.9996,0]")
		if _, err := installation.Try("search", "write me a poem", "--max-spend", "0.50"); err == nil || !strings.Contains(err.Error(), "abstained") {
			t.Errorf("got %v", err)
		}
	})
}

func TestSearchCarriesOnWhenTheServerDies(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation, site, kettles := proctest.Install(t, at), sitetest.New(t), sitetest.Products("Kettle", 30)
		server := installation.Serve()
		server.Client("").Get("/readyz").OK()
		shop, kill := site.Shop(kettles, 20), sync.OnceFunc(server.Kill)
		site.Handle("/shop?page=2", func(w http.ResponseWriter, r *http.Request) {
			kill()
			sitetest.Serve(sitetest.List(kettles[20:], ""))(w, r)
		})
		if rows := installation.Run("search", "kettles", "--source", shop, "--max-spend", "0.50", "--format", "jsonl"); strings.Count(rows, `"verdict"`) != 30 {
			t.Errorf("got %s", rows)
		}
	})
}

func TestSearchTakesBackARunFromAServerThatCameAndDied(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation, site, kettles := proctest.Install(t, at), sitetest.New(t), sitetest.Products("Kettle", 30)
		shop, serverGone := site.Shop(kettles, 20), make(chan struct{})
		site.Handle("/shop?page=2", func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-serverGone:
				sitetest.Serve(sitetest.List(kettles[20:], ""))(w, r)
			case <-r.Context().Done():
			}
		})
		asked := func(times int) func() bool { return func() bool { return len(site.Requests("/shop?page=2")) >= times } }

		var rows strings.Builder
		search, ended := installation.Command("search", "kettles", "--source", shop, "--max-spend", "0.50", "--format", "jsonl"), make(chan error, 1)
		search.Stdout = &rows
		if err := search.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = search.Process.Kill() })
		go func() { ended <- search.Wait() }()
		apptest.Eventually(t, "the command asks for the last page", asked(1))
		server := installation.Serve()
		apptest.Eventually(t, "the server asks for it", asked(2))
		server.Kill()
		close(serverGone)

		apptest.Eventually(t, "the command ends", func() bool { return len(ended) > 0 })
		if err := <-ended; err != nil || strings.Count(rows.String(), `"verdict"`) != 30 {
			t.Errorf("got %s, %v", &rows, err)
		}
	})
}
