package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"errand/internal/core/egress"
	"errand/internal/core/op"
)

// Bridge carries the messages of a stdio client to a running server. It keeps
// them as they are, so it serves whichever revision the two ends agree on.
type Bridge struct {
	Client   *http.Client
	URL, Key string

	mu       sync.Mutex
	revision string
	cancels  map[string]context.CancelFunc
}

const maxBridgedMessage = 64 << 20

// Run relays until in ends and every call has been answered.
func (b *Bridge) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	b.cancels = map[string]context.CancelFunc{}
	var calls sync.WaitGroup
	defer calls.Wait()
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxBridgedMessage)
	for lines.Scan() {
		message := gjson.Parse(lines.Text())
		if message.Get("method").Str == "notifications/cancelled" {
			b.cancel(message.Get("params.requestId").Raw)
		} else if message.Exists() {
			ctx := b.track(ctx, message.Get("id").Raw)
			calls.Go(func() { b.relay(ctx, message, out) })
		}
	}
	return lines.Err()
}

func (b *Bridge) track(ctx context.Context, id string) context.Context {
	b.mu.Lock()
	defer b.mu.Unlock()
	if id != "" {
		ctx, b.cancels[id] = context.WithCancel(ctx)
	}
	return ctx
}

func (b *Bridge) cancel(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel := b.cancels[id]; cancel != nil {
		cancel()
		delete(b.cancels, id)
	}
}

func (b *Bridge) relay(ctx context.Context, message gjson.Result, out io.Writer) {
	id := message.Get("id").Raw
	defer b.cancel(id)
	reply, err := b.post(ctx, message)
	if err != nil && id != "" {
		problem, _ := op.Marshal(jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}) // a number and a string
		reply = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, id, problem)
	}
	if len(reply) == 0 || ctx.Err() != nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.revision = cmp.Or(gjson.GetBytes(reply, "result.protocolVersion").Str, b.revision)
	_, _ = out.Write(append(pretty.Ugly(reply), '\n')) // a client that has gone ends the input too
}

// post returns the server's JSON-RPC reply, which is empty for a notification.
func (b *Bridge) post(ctx context.Context, message gjson.Result) ([]byte, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, b.URL, bytes.NewReader([]byte(message.Raw)))
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	revision := cmp.Or(message.Get("params._meta."+gjson.Escape(mcp.MetaKeyProtocolVersion)).Str, b.revision)
	b.mu.Unlock()
	for name, value := range map[string]string{
		"Authorization": "Bearer " + b.Key, "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
		"Mcp-Protocol-Version": revision, "Mcp-Method": message.Get("method").Str, "Mcp-Name": message.Get("params.name").Str,
	} {
		if value != "" {
			r.Header.Set(name, value)
		}
	}
	resp, err := b.Client.Do(r) //nolint:bodyclose // ReadBody closes it
	if err != nil {
		return nil, fmt.Errorf("errand does not answer at %s; is `errand serve` running? (%w)", b.URL, err)
	}
	body, err := egress.ReadBody(resp, maxBridgedMessage)
	if err != nil || resp.StatusCode == http.StatusAccepted || gjson.GetBytes(body, "jsonrpc").Exists() || gjson.ParseBytes(body).IsArray() {
		return body, err
	}
	return nil, fmt.Errorf("errand answered %s: %s", resp.Status, cmp.Or(gjson.GetBytes(body, "error.message").Str, string(bytes.TrimSpace(body))))
}
