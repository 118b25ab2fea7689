package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

func TestMain(m *testing.M) { proctest.Main(m) }

func TestFirstStartPrintsKeysAndLaterOnesDoNot(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		server := proctest.Install(t, at).Serve()
		server.Client("").Get("/healthz").OK()
		line := regexp.MustCompile(`claude mcp add --transport http errand http://` + server.Addr + `/mcp --header "Authorization: Bearer (fn_live_\w+)"`)
		printed := line.FindStringSubmatch(server.Log())
		if printed == nil || !strings.Contains(server.Log(), "fn_test_") {
			t.Fatal("the keys were not printed")
		}
		if err := server.Stop(); err != nil {
			t.Fatal(err)
		}
		server.Start()
		server.Client(printed[1]).Call("whoami", nil).Has("balance_usd", "10")
		if len(line.FindAllString(server.Log(), -1)) != 1 {
			t.Error("the second start printed keys")
		}
	})
}

func TestShutdownLetsACallFinish(t *testing.T) {
	installation := proctest.Install(t, storetest.SQLite(t))
	key, server := installation.AdminKey(), installation.Serve()
	stopped := make(chan error, 1)
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		go func() { stopped <- server.Stop() }()
		apptest.Eventually(t, "the server drains", func() bool { return strings.Contains(server.Log(), "shutting down") })
	}))
	defer api.Close()
	function := `{"function":{"name":"slow","description":"Waits.","value":{"method":"GET","url":"` + api.URL + `"}}}`
	server.Client(key).Post("/tools/test", function).OK().Has("ok", "true")
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func TestMistakesGetOneClearLine(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	installation := proctest.Install(t, storetest.SQLite(t))
	installation.Serve().Client("").Get("/healthz").OK()
	notBackup := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(notBackup, []byte(strings.Repeat("notes ", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		"serve --addr " + taken.Addr().String():                                     "is in use",
		"serve --addr 127.0.0.1:0":                                                  "another errand server",
		"serve --addr 127.0.0.1:0 --database-url postgres://u:hunter2@127.0.0.1:1/": "cannot use the database at 127.0.0.1:1",
		"serve --addr 127.0.0.1:0 --database-url postgres://u:hunter2@:x":           "database URL",
		"serve --addr 127.0.0.1:0 --secret-key another-secret-key":                  "not the one",
		"serve --addr 127.0.0.1:0 --public-url errand.example":                      "--public-url must be like",
		"serve --adr x": "unknown flag --adr",
		"keys create --name k --scopes everything":                                      "is not a scope",
		"keys create --name k --cap-day lots":                                           "number of dollars",
		"keys create --name k --workspace none":                                         "no workspace named",
		"members invite nobody":                                                         "email must be",
		"backup " + notBackup:                                                           "exists already",
		"copy --to postgres://127.0.0.1:1/":                                             "stop the server first",
		"restore " + notBackup + " --secret-key 0123456789abcdef --data " + t.TempDir(): "not a whole errand backup",
	} {
		stdout, err := installation.Try(strings.Fields(command)...)
		if err == nil || stdout != "" || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "\n") != 1 || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("errand %s: got %q, %v; want %s", command, stdout, err, want)
		}
	}
}

func TestKeyOfEitherModeIsListedAndRevokedByItsText(t *testing.T) {
	installation := proctest.Install(t, storetest.SQLite(t))
	key := installation.Run("keys", "create", "--name", "leaked", "--test", "--expires-in", "30d", "--agent", "Hearth support")
	installation.Run("keys", "revoke", key)
	want := `leaked +test +\S+ +revoked +\$20.00 +\d{4}-`
	if list := installation.Run("keys", "list"); !regexp.MustCompile(want).MatchString(list) {
		t.Errorf("no %s in\n%s", want, list)
	}
}

func TestCommandsRaceOnAnEmptyInstallation(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation, failures := proctest.Install(t, at), make(chan error)
		for range 4 {
			go func() {
				_, err := installation.Try("credits", "add", "1")
				failures <- err
			}()
		}
		for range 4 {
			if err := <-failures; err != nil {
				t.Error(err)
			}
		}
		if balance := installation.Run("credits", "add", "0.5"); balance != "$14.50" {
			t.Errorf("the balance is %s", balance)
		}
	})
}
