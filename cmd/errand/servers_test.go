package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

func TestAServerGoesFromTheCommandLineToAFileToAnotherInstallation(t *testing.T) {
	shop := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	offer := func(name, description string) {
		tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "find"}}
		mcp.AddTool(shop, tool, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{IsError: name == "refund", Content: []mcp.Content{&mcp.TextContent{Text: "from " + name}}}, nil, nil
		})
	}
	offer("find", "Finds.")
	offer("refund", "Refunds.")
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return shop }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	defer server.Close()
	first, second := proctest.Install(t, storetest.SQLite(t)), proctest.Install(t, storetest.SQLite(t))
	prints := func(errand *proctest.Installation, want string, args ...string) {
		t.Helper()
		if got := strings.Join(strings.Fields(errand.Run(args...)), " "); !strings.Contains(got, want) {
			t.Fatalf("%v: got %s, want %s", args, got, want)
		}
	}

	// The child is errand's own bridge to the server.
	command := "--mcp-command=bridge=" + first.Program + " mcp --key none --url " + server.URL
	prints(first, "shop s_find run at once shop s_refund need approval", "servers", "add", "helper", "shop", "bridge", "--prefix", "s_", command)
	prints(first, "from find", "functions", "test", "helper", "s_find", command)
	prints(first, "s_refund need approval", "servers", "add", "helper", "shop", server.URL, "--prefix", "s_", "--replace")
	prints(first, "on_demand: (none) -> true", "agents", "set", "helper", "--on-demand")

	file := filepath.Join(t.TempDir(), "helper.json")
	exported := first.Run("agents", "export", "helper")
	if err := os.WriteFile(file, []byte(exported), 0o600); err != nil {
		t.Fatal(err)
	}
	offer("find", "Finds, and more.")
	second.Run("agents", "apply", file)
	if again := second.Run("agents", "export", "helper"); again != exported {
		t.Fatalf("applied, it became %s", again)
	}
	prints(second, "no change", "agents", "apply", file, "--dry-run")
	if out, err := second.Try("servers", "check", "helper", "shop"); err == nil || !strings.Contains(out, `description: "Finds." -> "Finds, and more."`) {
		t.Fatalf("got %s, %v", out, err)
	}
	prints(second, "s_find are held back", "servers", "list", "helper")
	prints(second, "change server shop pinned.find.description", "servers", "accept", "helper", "shop")
	prints(second, "remove server shop", "servers", "remove", "helper", "shop")
	prints(second, "version 3", "agents", "versions", "helper")
	prints(second, "add server shop", "agents", "restore", "helper", "2")

	id := second.Run("agents", "apply", file)
	served, path := second.Serve().Client(second.AdminKey()), "/agents/"+id+"/tools"
	served.Post(path+"/s_find", `{}`).Refused(409, "held back")

	// A running server follows what a command finds and accepts, although its own list of the tools is still fresh.
	offer("find", "Finds.")
	second.Run("servers", "check", "helper", "shop")
	apptest.Eventually(t, "the tool is offered again", func() bool {
		return strings.Contains(served.Post(path+"/find_tools", `{"arguments": {"query": "finds"}}`).Body, "s_find")
	})
	served.Post(path+"/s_find", `{}`).OK()
	offer("find", "Finds, at last.")
	second.Run("servers", "accept", "helper", "shop")
	apptest.Eventually(t, "the new pin is served", func() bool {
		return strings.Contains(served.Post(path+"/find_tools", `{"arguments": {"query": "finds"}}`).Body, "at last")
	})
	served.Post(path+"/s_find", `{}`).OK()
}

func TestWhatAChildStartedEndsWithAKilledErrand(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "server")
	// The server never answers, and what it starts ignores its input.
	if err := os.WriteFile(script, []byte("sleep 600 & echo $! > "+dir+"/pid; wait"), 0o600); err != nil {
		t.Fatal(err)
	}
	installation := proctest.Install(t, storetest.SQLite(t))
	key, server := installation.AdminKey(), installation.Serve("--mcp-command", "stubborn=sh "+script)
	go func() {
		add, _ := http.NewRequest(http.MethodPost, "http://"+server.Addr+"/agents", strings.NewReader(`{"name": "a", "servers": [{"name": "s", "command": "stubborn"}]}`))
		add.Header.Set("Authorization", "Bearer "+key)
		if response, err := http.DefaultClient.Do(add); err == nil {
			_ = response.Body.Close()
		}
	}()
	var pid []byte
	apptest.Eventually(t, "the child has started another", func() bool {
		pid, _ = os.ReadFile(filepath.Join(dir, "pid"))
		return len(pid) > 0
	})
	server.Kill()
	apptest.Eventually(t, "that one has ended", func() bool {
		command, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline") // empty for a zombie
		return len(command) == 0
	})
}
