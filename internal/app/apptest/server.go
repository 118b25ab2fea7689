// Package apptest runs a whole errand in a test, on a real database and a loopback port.
package apptest

import (
	"cmp"
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"errand/internal/app"
	"errand/internal/base/worker"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

// Main is the TestMain of every package that uses this one.
func Main(m *testing.M) {
	worker.Main(app.Workers...)
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	storetest.Main(m)
}

// Server is a running errand. Its own Client has a live key with every scope that a key can have, and no caps.
type Server struct {
	*app.App
	*Client
	// Stop shuts it down as a signal would. The end of the test does so too.
	Stop func()
}

// Each runs a test once on each database.
func Each(t *testing.T, test func(*testing.T, *Server), adjust ...func(*app.Config)) {
	t.Helper()
	storetest.Locations(t, func(t *testing.T, at storetest.Location) { test(t, Start(t, at, adjust...)) })
}

// Start serves the data at a location, which may be that of a stopped Server.
func Start(tb testing.TB, at storetest.Location, adjust ...func(*app.Config)) *Server {
	tb.Helper()
	web := httptest.NewUnstartedServer(nil)
	config := Config(at)
	config.PublicURL = "http://" + web.Listener.Addr().String()
	for _, change := range adjust {
		change(&config)
	}
	at.SkipMigrations(tb)
	a, err := app.Open(tb.Context(), config)
	if err != nil {
		tb.Fatal(err)
	}
	s := &Server{App: a, Stop: sync.OnceFunc(func() {
		web.CloseClientConnections()
		web.Close()
		a.Close()
	})}
	tb.Cleanup(s.Stop)
	if err := a.Start(tb.Context()); err != nil {
		tb.Fatal(err)
	}
	web.Config.Handler = a.Handler()
	web.Start()
	s.Client = &Client{tb: tb, URL: web.URL, MCPPath: "/mcp"}
	s.Client = s.Admin(access.DefaultWorkspace, "live")
	return s
}

// Operator is the caller that commands use, in live mode.
func (s *Server) Operator(workspace string) *op.Caller {
	s.tb.Helper()
	c, err := s.Access.Operator(s.tb.Context(), workspace)
	s.check(err)
	return c
}

// NewKey makes a key in the default workspace. Its name may be left out.
func (s *Server) NewKey(key access.NewKey) *Client {
	s.tb.Helper()
	return s.keyIn(access.DefaultWorkspace, key)
}

// Admin makes a key like the Server's own, in any workspace and mode.
func (s *Server) Admin(workspace, mode string) *Client {
	s.tb.Helper()
	return s.keyIn(workspace, access.NewKey{Mode: mode, Role: op.Admin, Scopes: new(op.AllScopes &^ op.PersonOnly), Caps: new(op.Caps)})
}

// TestMode is Admin in the default workspace's test mode.
func (s *Server) TestMode() *Client {
	s.tb.Helper()
	return s.Admin(access.DefaultWorkspace, "test")
}

// Stranger is Admin in a new workspace.
func (s *Server) Stranger() *Client {
	s.tb.Helper()
	name := op.NewID("workspace")
	s.check(s.CreateWorkspace(s.tb.Context(), name))
	return s.Admin(name, "live")
}

func (s *Server) keyIn(workspace string, key access.NewKey) *Client {
	s.tb.Helper()
	key.Name = cmp.Or(key.Name, "test key")
	created, err := op.Do(s.tb.Context(), s.Gate, s.Operator(workspace), op.ViaCLI, access.CreateKeyOp, key)
	s.check(err)
	return s.As(created.Secret)
}

// Password is that of every member whom SignIn makes.
const Password = "correct horse battery"

// SignIn makes a member of the default workspace, and signs them in.
func (s *Server) SignIn(role op.Role) *Client {
	s.tb.Helper()
	email := strings.ReplaceAll(op.NewID(string(role)), "_", ".") + "@example.com"
	invited, err := op.Do(s.tb.Context(), s.Gate, s.Operator(access.DefaultWorkspace), op.ViaCLI, access.InviteMemberOp, access.Invite{Email: email, Role: role})
	s.check(err)
	return s.Accept(invited.URL)
}

// Accept sets Password with an invitation's link, and calls as that person.
func (c *Client) Accept(invitation string) *Client {
	c.tb.Helper()
	link, err := url.Parse(invitation)
	c.check(err)
	return c.As(c.As("").Post("/auth/accept", access.Acceptance{Token: link.Query().Get("token"), Password: Password}).OK().Get("token").Str)
}
