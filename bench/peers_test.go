package bench

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

const (
	rounds      = 5
	roundLength = 3 * time.Second
)

// BenchmarkPeers takes turns between the servers, and prints each figure's median over the rounds.
func BenchmarkPeers(b *testing.B) {
	api := upstream(b)
	targets := []target{startFloor(b, api), startErrand(b, storetest.SQLite(b), api), startToolbox(b, api)}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\tfloor\terrand\tToolbox\terrand/Toolbox")
	row := func(name string, figure func(i int) float64) {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.1f\t%.2f\n", name, figure(0), figure(1), figure(2), figure(1)/figure(2))
	}

	time.Sleep(5 * time.Second)
	row("idle memory, MB", func(i int) float64 { return targets[i].Megabytes() })
	for _, function := range []string{"small", "large"} {
		var cpu, p99, rate [3][]float64
		for range rounds {
			for i, t := range targets {
				latencies, microseconds := t.measure(b, function, roundLength)
				cpu[i] = append(cpu[i], microseconds)
				p99[i] = append(p99[i], latencies[len(latencies)*99/100].Seconds()*1000)
				rate[i] = append(rate[i], float64(len(latencies))/roundLength.Seconds())
			}
		}
		size := fmt.Sprintf("%d B reply: ", len(reply(function, "0-0")))
		row(size+"CPU a call, µs", func(i int) float64 { return median(cpu[i]) })
		row(size+"p99, ms", func(i int) float64 { return median(p99[i]) })
		row(size+"calls a second", func(i int) float64 { return median(rate[i]) })
	}
	row("memory after load, MB", func(i int) float64 { return targets[i].Megabytes() })
}

// BenchmarkCall gives errand's CPU time for the same call over MCP and over REST.
func BenchmarkCall(b *testing.B) {
	overMCP := startErrand(b, storetest.SQLite(b), upstream(b))
	overREST := overMCP
	overREST.path = strings.TrimSuffix(overMCP.path, "mcp") + "tools/"
	for _, function := range []string{"small", "large"} {
		for i, t := range []target{overMCP, overREST} {
			b.Run(function+[]string{"/MCP", "/REST"}[i], func(b *testing.B) {
				_, microseconds := t.measure(b, function, roundLength)
				b.ReportMetric(microseconds, "cpu-µs/call")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func startFloor(b *testing.B, api string) target {
	program := proctest.Build(b, "errand/bench/floor")
	return target{name: "floor", path: "/mcp", Process: proctest.Run(b, func(addr string) *exec.Cmd { return exec.Command(program, addr, api) })}
}

func startErrand(b *testing.B, at storetest.Location, api string) target {
	installation := proctest.Install(b, at)
	key, server := installation.AdminKey(), installation.Serve()
	return target{Process: server, name: "errand", path: saveAgent(server.Client(key), api, "small", "large") + "/mcp", key: key}
}

func startToolbox(b *testing.B, api string) target {
	program := os.Getenv("TOOLBOX")
	if program == "" {
		b.Skip("bench/run installs Toolbox and runs this")
	}
	config := fmt.Sprintf("kind: source\nname: api\ntype: http\nbaseUrl: %s\nallowPrivateNetworks: true\nheaders: {Authorization: Bearer an-api-token}\n", api)
	for name := range replies {
		config += fmt.Sprintf("---\nkind: tool\nname: %s\ntype: http\nsource: api\nmethod: GET\npath: /%[1]s\ndescription: Looks up orders.\n"+
			"queryParams: [{name: id, type: string, description: The id.}]\n", name)
	}
	file := filepath.Join(b.TempDir(), "tools.yaml")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		b.Fatal(err)
	}
	return target{name: "Toolbox", path: "/mcp", Process: proctest.Run(b, func(addr string) *exec.Cmd {
		_, port, _ := net.SplitHostPort(addr)
		// It logs each request by default, which errand does not; the level evens that out.
		return exec.Command(program, "--config", file, "--port", port, "--disable-version-check", "--log-level", "WARN")
	})}
}
