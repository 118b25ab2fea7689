//go:build unix

package upstream_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

// installed gives the path of one of the reference servers from npm.
func installed(t *testing.T, name string) string {
	path, _ := filepath.Abs("testdata/node_modules/.bin/mcp-server-" + name)
	if _, err := os.Stat(path); err != nil && os.Getenv("CI") == "" {
		t.Skip("run npm install in testdata first")
	}
	return path
}

func withCommand(t *testing.T, command string) *apptest.Server {
	return apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Upstream.Commands = map[string]string{"local": command} })
}

func tryEverything(t *testing.T, tools *apptest.Client) {
	says(t, result(tools, "echo", `{"message": "hello"}`), "Echo: hello")
	result(tools, "get-tiny-image", `{}`).Has("result.content.#.type", `["text","image","text"]`)
	result(tools, "get-resource-links", `{"count": 1}`).Has("result.content.#.type", `["text","resource_link"]`)
	result(tools, "get-resource-reference", `{}`).Has("result.content.1.type", `"resource"`)
	if weather := result(tools, "get-structured-content", `{"location": "Chicago"}`); !weather.Get("result.structuredContent.temperature").Exists() {
		t.Errorf("got %s", weather.Body)
	}
	says(t, result(tools, "get-sum", `{"a": "x"}`).Has("result.isError", "true"), "get-sum")
}

func TestServerEverythingAsAChild(t *testing.T) {
	t.Setenv("ERRAND_SEARCH_KEY", "errands-own-secret")
	pidFile := filepath.Join(t.TempDir(), "pid")
	s := withCommand(t, fmt.Sprintf("echo $$ > %s; API_TOKEN=the-childs-secret exec %s", pidFile, installed(t, "everything")))
	_, tools := connect(s.Client, `"command": "local", "needs_approval": false`)
	tryEverything(t, tools)
	environment := result(tools, "get-env", `{}`)
	says(t, environment, `"API_TOKEN": "**********"`)
	if strings.Contains(environment.Body, "ERRAND_") {
		t.Errorf("the child has %s", environment.Body)
	}

	child := func() int {
		text, _ := os.ReadFile(pidFile)
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			t.Fatal(err)
		}
		return pid
	}
	first := child()
	if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	apptest.Eventually(t, "the child is gone", func() bool { return syscall.Kill(first, 0) != nil })
	says(t, result(tools, "echo", `{"message": "again"}`), "Echo: again")
	s.Stop()
	if child() == first || syscall.Kill(child(), 0) == nil {
		t.Error("no second child was started, or it outlived errand")
	}
}

func TestServerEverythingOverHTTP(t *testing.T) {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().(*net.TCPAddr)
	_ = free.Close()
	start := func() (stop func()) {
		server := exec.CommandContext(t.Context(), installed(t, "everything"), "streamableHttp")
		server.Env = append(os.Environ(), fmt.Sprint("PORT=", address.Port))
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		apptest.Eventually(t, "the server listens", func() bool {
			connection, err := net.Dial("tcp", address.String())
			return err == nil && connection.Close() == nil
		})
		return func() { _, _ = server.Process.Kill(), server.Wait() }
	}
	stop := start()
	_, tools := connect(apptest.Start(t, storetest.SQLite(t)).Client, fmt.Sprintf(`"url": "http://%s/mcp", "needs_approval": false`, address))
	tryEverything(t, tools)
	stop()
	defer start()()
	says(t, result(tools, "echo", `{"message": "again"}`), "Echo: again")
}

func TestServerFilesystemWritesOnlyWithApproval(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := withCommand(t, installed(t, "filesystem")+" "+dir)
	_, tools := connect(s.Client, `"command": "local", "tools": ["read_text_file", "write_file"]`)
	note := fmt.Sprintf(`"path": %q`, filepath.Join(dir, "note.txt"))
	card := tools.Call("write_file", `{`+note+`, "content": "approved"}`).Get("approval_id").Raw
	says(t, result(tools, "read_text_file", `{`+note+`}`).Has("result.isError", "true"), "ENOENT")
	s.SignIn(op.Admin).Post("/approvals/"+card+"/approve", nil).OK().Has("status", `"approved"`)
	says(t, result(tools, "read_text_file", `{`+note+`}`), "approved")
}

func TestAChildThatDiesDuringACallIsNotCalledAgain(t *testing.T) {
	t.Parallel()
	calls := filepath.Join(t.TempDir(), "calls")
	s := withCommand(t, `echo "Listening."; while read -r line; do
		id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
		case $line in
		*'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}';;
		*tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"tools":[{"name":"pay","inputSchema":{"type":"object"}}]}}';;
		*tools/call*) echo paid >> `+calls+`; exit 1;;
		esac
	done`)
	_, tools := connect(s.Client, `"command": "local", "needs_approval": false`)
	says(t, result(tools, "pay", `{}`), "may have arrived")
	says(t, result(tools, "pay", `{}`), "may have arrived")
	if paid, _ := os.ReadFile(calls); string(paid) != "paid\npaid\n" {
		t.Errorf("two calls left %q", paid)
	}
	withCommand(t, "sh -c 'exit 3'").Post("/agents", `{"name": "a", "servers": [{"name": "s", "command": "local"}]}`).Refused(502, "exit status 3")
}
