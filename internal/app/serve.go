package app

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/tracing"
	"errand/internal/transport/mcpserver"
	"errand/internal/transport/metrics"
	"errand/internal/transport/rest"
)

// drainFor is longer than the longest wait that a call can ask for.
const drainFor = 30 * time.Second

// Start makes this process a server: from now until Close it works jobs.
func (a *App) Start(ctx context.Context) error {
	measured := metrics.New(a.Gate, a.DB)
	a.Gate.Add(measured.Ops()...)
	a.Gate.Recorders = append(a.Gate.Recorders, measured, callLog{})
	stop, err := a.Jobs.Start(ctx)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, stop)
	return remember(ctx, a.DB, publicURLSetting, a.Config.PublicURL)
}

// Serve answers requests until ctx ends, and then lets those in progress finish.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           a.Handler(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    128 << 10,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(rest.CutStalledReaders(listener)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	slog.Info("shutting down")
	drained, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainFor)
	defer cancel()
	if server.Shutdown(drained) != nil {
		return server.Close()
	}
	return nil
}

// Handler serves every HTTP interface.
func (a *App) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { rest.WriteJSON(w, http.StatusOK, healthy) })
	mux.HandleFunc("GET /readyz", a.ready)
	rest.Mount(mux, a.Gate, a.Access.Authenticate)
	mcpserver.Mount(mux, mcpserver.Config{
		Gate: a.Gate, Authenticate: a.Access.Authenticate, AgentTools: a.agentTools, PublicURL: a.publicURL, Version: Version(),
	})
	for _, mount := range a.pages {
		mount(mux)
	}
	return tracing.Handler(rest.CutStalledBodies(mux))
}

var healthy = []byte(`{"status":"ok"}` + "\n")

func (a *App) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if _, err := store.Value[int](ctx, a.DB, `SELECT COUNT(*) FROM migrations`); err != nil {
		rest.WriteError(w, op.Errorf(op.CodeUnavailable, "The database does not answer"))
		return
	}
	rest.WriteJSON(w, http.StatusOK, healthy)
}

// callLog logs changes and failures; successful reads only at the debug level.
type callLog struct{}

func (callLog) Record(ctx context.Context, e op.Event) {
	level := slog.LevelInfo
	if e.Code == "" && (!e.Durable || e.Via == op.ViaCLI) {
		level = slog.LevelDebug
	}
	if slog.Default().Enabled(ctx, level) {
		slog.Log(ctx, level, "call", "operation", e.Name, "outcome", e.Outcome(), "via", e.Via, "actor", e.Actor,
			"duration_ms", float64(e.Took.Microseconds())/1000, "request_id", e.RequestID)
	}
}
