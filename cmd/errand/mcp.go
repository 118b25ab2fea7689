package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/transport/mcpserver"
)

type mcpCmd struct {
	URL string `default:"http://${addr}" help:"The server, or one agent's MCP endpoint on it."`
	Key string `required:"" help:"An API key."`
}

func (c *mcpCmd) Run(ctx context.Context) error {
	if !strings.HasPrefix(c.URL, "http://") && !strings.HasPrefix(c.URL, "https://") {
		return errors.New("--url must start with http:// or https://")
	}
	bridge := &mcpserver.Bridge{
		Client: egress.New(egress.Settings{}).Client(op.NoSpace, egress.Trusted),
		URL:    strings.TrimSuffix(strings.TrimRight(c.URL, "/"), "/mcp") + "/mcp",
		Key:    c.Key,
	}
	ended := make(chan error, 1)
	go func() { ended <- bridge.Run(ctx, os.Stdin, os.Stdout) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done(): // a read of stdin cannot be interrupted
		return nil
	}
}
