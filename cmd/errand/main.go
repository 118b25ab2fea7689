// Command errand gives AI agents three kinds of tools over MCP and REST: functions, records and research.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"errand/internal/app"
	"errand/internal/base/worker"
)

type command interface{ Run(context.Context) error }

type commands struct {
	Serve serveCmd `cmd:"" help:"Run the server."`
	functionCommands
	recordCommands
	extractCommands
	searchCommands
	Keys       keysCmd       `cmd:"" help:"Make, list and revoke API keys."`
	Members    membersCmd    `cmd:"" help:"Invite people, and change their roles."`
	Credits    creditsCmd    `cmd:"" help:"Raise a workspace's balance."`
	Workspaces workspacesCmd `cmd:"" help:"Make and list workspaces."`
	MCP        mcpCmd        `cmd:"" name:"mcp" help:"Bridge an MCP client on stdio to a running server."`
	Backup     backupCmd     `cmd:"" help:"Write all the data to one file, even while a server runs."`
	Restore    restoreCmd    `cmd:"" help:"Fill an empty installation from a backup."`
	Copy       copyCmd       `cmd:"" help:"Copy a SQLite installation to an empty PostgreSQL database."`
	RotateKey  rotateKeyCmd  `cmd:"" help:"Change the secret key that stored credentials are encrypted with."`
	ResetKey   resetKeyCmd   `cmd:"" help:"Carry on after the secret key is lost, by dropping the stored credentials."`
	Version    versionCmd    `cmd:"" help:"Print the version."`
}

func main() {
	worker.Main(app.Workers...)
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version":
		args[0] = "version"
	}
	parsed, err := newParser().Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "errand: %v (see --help)\n", err)
		return 2
	}
	// Running it through the parser would keep the parser's tree alive: a quarter of an idle server's heap.
	if err := parsed.Selected().Target.Addr().Interface().(command).Run(ctx); err != nil {
		fmt.Fprintf(os.Stderr, "errand: %v\n", err)
		return 1
	}
	return 0
}

func newParser() *kong.Kong {
	return kong.Must(new(commands),
		kong.Name("errand"),
		kong.Description("Functions, records and research for AI agents, over MCP and REST."),
		kong.DefaultEnvars("ERRAND"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"addr": app.DefaultAddr},
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration)),
	)
}

// decodeDuration also reads whole days, as 30d.
func decodeDuration(c *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := c.Scan.PopValueInto("duration", &text); err != nil {
		return err
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		text = fmt.Sprint(24*days, "h")
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("%q is not a duration such as 30d, 12h or 90s", text)
	}
	target.SetInt(int64(duration))
	return nil
}

type versionCmd struct{}

func (versionCmd) Run(context.Context) error {
	_, err := fmt.Println("errand", app.Version())
	return err
}
