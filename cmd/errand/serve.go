package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	"errand/internal/app"
	"errand/internal/core/tracing"
)

type serveCmd struct {
	Addr      string     `default:"${addr}" help:"The address to listen on."`
	LogLevel  slog.Level `default:"info" help:"debug (every call), info (changes and failures), warn or error."`
	LogFormat string     `default:"text" enum:"text,json" help:"text or json."`
	app.Config
}

// heapHeadroom is allocated and never touched. It counts towards the collector's goal, which a heap as small as an idle
// server's would reach every few hundred calls: a busy server holds about this much more garbage, and spends less
// CPU. GOGC would also swell a large heap.
const heapHeadroom = 16 << 20

func (c *serveCmd) Run(ctx context.Context) error {
	defer runtime.KeepAlive(make([]byte, heapHeadroom))
	c.startLog()
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit(c.MemoryBudget))
	}
	listener, err := net.Listen("tcp", c.Addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%s is in use; stop what listens there, or choose another --addr", c.Addr)
	}
	if err != nil {
		return fmt.Errorf("--addr: %w", err)
	}
	defer listener.Close()
	if c.PublicURL == "" {
		c.PublicURL = urlOf(listener.Addr().(*net.TCPAddr))
	}
	flushTraces, err := tracing.Setup(ctx, app.Version())
	if err != nil {
		return err
	}
	defer flushTraces()
	a, err := app.Open(ctx, c.Config)
	if err != nil {
		return err
	}
	defer a.Close()
	if err := a.Start(ctx); err != nil {
		return err
	}
	welcome, err := a.Welcome(ctx)
	if err != nil {
		return err
	}
	printWelcome(a.Config.PublicURL, welcome)
	debug.FreeOSMemory() // what starting up needed
	return a.Serve(ctx, listener)
}

// softMemoryLimit has the collector work harder near the budget. Left alone, it lets garbage double the heap.
func softMemoryLimit(budgetMB int64) int64 {
	const everythingElseMB = 384
	return (budgetMB + everythingElseMB) << 20
}

func (c *serveCmd) startLog() {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(os.Stderr, options)
	if c.LogFormat == "json" {
		handler = slog.NewJSONHandler(os.Stderr, options)
	}
	slog.SetDefault(slog.New(handler))
}

func urlOf(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", addr.Port)
	}
	return "http://" + addr.String()
}

func printWelcome(url string, w app.Welcome) {
	fmt.Printf("errand %s is serving %s\n", app.Version(), url)
	if w.LiveKey != "" {
		fmt.Printf(`
Your first keys. They are not shown again:
  live  %s
  test  %s  (sample data, play money, no network)

Connect Claude Code:
  claude mcp add --transport http errand %s/mcp --header "Authorization: Bearer %[1]s"
`, w.LiveKey, w.TestKey, url)
	}
	if w.SetupLink != "" {
		fmt.Printf("\nSet up the dashboard's owner with this one-time link:\n  %s\n\n", w.SetupLink)
	}
}
