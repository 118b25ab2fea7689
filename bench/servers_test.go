package bench

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

// BenchmarkServers compares the CPU time of a call through to an MCP server with a function's, and with two proxies'.
// All reach the same server and get the same reply. The child's own time is not counted.
func BenchmarkServers(b *testing.B) {
	const rounds, roundLength = 3, 700 * time.Millisecond
	if _, err := os.Stat("node_modules/supergateway"); err != nil {
		b.Skip("bench/run installs the proxies and runs this")
	}
	installation, server := proctest.Install(b, storetest.SQLite(b)), mcpServer(b)
	child := []string{installation.Program, "mcp", "--url", server, "--key", "none"}
	key, errand := installation.AdminKey(), installation.Serve("--mcp-command", "orders="+strings.Join(child, " "))
	admin := errand.Client(key)
	through := func(name, source string) target {
		id := admin.Post("/agents", `{"name": "`+name+`", "servers": [{"name": "orders", `+source+`}]}`).OK().Get("id").Str
		return target{Process: errand, name: name, path: "/agents/" + id + "/mcp", key: key}
	}
	targets := []target{
		{Process: errand, name: "function", path: saveAgent(admin, upstream(b), "small", "large") + "/mcp", key: key},
		through("HTTP server", `"url": "`+server+`/mcp"`),
		through("stdio server", `"command": "orders"`),
		startProxy(b, "mcp-proxy", append([]string{"--host", "127.0.0.1", "--server", "stream", "--no-eventStore", "--"}, child...)...),
		startProxy(b, "supergateway", "--stdio", strings.Join(child, " "), "--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none"),
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "CPU a call, µs\tsmall\tlarge")
	cpu := map[string][]float64{}
	for round := range rounds + 1 {
		for _, t := range targets {
			for _, function := range []string{"small", "large"} {
				if _, microseconds := t.measure(b, function, roundLength); round > 0 { // the first warms up Node's compiler
					cpu[t.name+function] = append(cpu[t.name+function], microseconds)
				}
			}
		}
	}
	for _, t := range targets {
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\n", t.name, median(cpu[t.name+"small"]), median(cpu[t.name+"large"]))
	}
}

// mcpServer answers as the API behind the functions does, with one text block.
func mcpServer(b *testing.B) string {
	const tool = `{"name":%q,"inputSchema":{"type":"object","properties":{"id":{"type":"string"}}},"annotations":{"readOnlyHint":true}}`
	quoted := map[string]string{}
	for name, text := range replies {
		quoted[name] = strconv.Quote(text)[1:]
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		message := gjson.ParseBytes(body)
		answer := `"error":{"code":-32601,"message":"Method not found"}`
		switch message.Get("method").Str {
		case "initialize":
			answer = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"orders","version":"1"}}`
		case "tools/list":
			answer = fmt.Sprintf(`"result":{"tools":[`+tool+`,`+tool+`]}`, "small", "large")
		case "tools/call":
			answer = `"result":{"content":[{"type":"text","text":"{\"id\":\"` + message.Get("params.arguments.id").Str + `\",` + quoted[message.Get("params.name").Str] + `}]}`
		}
		if !message.Get("id").Exists() {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		answer = `{"jsonrpc":"2.0","id":` + message.Get("id").Raw + `,` + answer + `}`
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", fmt.Sprint(len(answer)))
		_, _ = io.WriteString(w, answer)
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// startProxy opens one session, which is each proxy's fastest way to a child.
func startProxy(b *testing.B, name string, flags ...string) target {
	process := proctest.Run(b, func(addr string) *exec.Cmd {
		_, port, _ := net.SplitHostPort(addr)
		return exec.Command(filepath.Join("node_modules", ".bin", name), append([]string{"--port", port}, flags...)...)
	})
	client := process.Client("").With("Accept", "application/json, text/event-stream")
	session := client.Post("/mcp", `{"jsonrpc":"2.0","id":0,"method":"initialize",
		"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`).OK().Header.Get("Mcp-Session-Id")
	client.With("Mcp-Session-Id", session).Post("/mcp", `{"jsonrpc":"2.0","method":"notifications/initialized"}`).OK()
	return target{Process: process, name: name, path: "/mcp", session: session}
}
