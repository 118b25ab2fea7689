package upstream

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// lineBuffer holds most replies whole.
	lineBuffer = 64 << 10
	// stuckAfter is how long a child may leave its input unread, once the pipe is full.
	stuckAfter = time.Minute
)

// pipes carry a session's messages to and from a child, one a line.
type pipes struct {
	child  *child
	output *budgetedReader
	// stopWaiting ends the output's wait for memory.
	stopWaiting context.CancelFunc
	lines       *bufio.Reader
	writing     sync.Mutex
	// calls holds the deliveries that wait for a response, by their request's id.
	calls sync.Map
}

// Connect makes the child an mcp.Transport. Of ctx it keeps only the memory budget, which is that of the child's space.
func (c *child) Connect(ctx context.Context) (mcp.Connection, error) {
	ctx, stopWaiting := context.WithCancel(context.WithoutCancel(ctx))
	output := &budgetedReader{ReadCloser: c.stdout, ctx: ctx}
	return &pipes{child: c, output: output, stopWaiting: stopWaiting, lines: bufio.NewReaderSize(output, lineBuffer)}, nil
}

// Read skips the lines that are no messages: many servers log to their standard output by mistake.
func (p *pipes) Read(context.Context) (jsonrpc.Message, error) {
	for {
		if message, err := p.readMessage(); message != nil || err != nil {
			return message, err
		}
	}
}

// readMessage gives nil for a line that is none.
func (p *pipes) readMessage() (jsonrpc.Message, error) {
	line, err := readLine(p.lines)
	held := p.output.take()
	defer func() { held.Release() }()
	if err != nil {
		return nil, err
	}
	if r, ok := readResponse(line); ok {
		if waiting, found := p.calls.LoadAndDelete(string(r.ID)); found {
			call := waiting.(*delivery)
			held.Shrink(replyGrowth * int64(len(line)))
			call.hold(held)
			line, held = call.keep(r), nil
		}
	}
	if message, err := jsonrpc.DecodeMessage(bytes.Clone(line)); err == nil {
		return message, nil
	}
	return nil, nil
}

func (p *pipes) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	call := deliveryIn(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && call != nil {
		id := fmt.Sprint(request.ID.Raw())
		p.calls.Store(id, call)
		context.AfterFunc(ctx, func() { p.calls.Delete(id) })
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	// A child that has stopped reading would block the write for ever. Windows has no deadlines on pipes.
	_ = p.child.stdin.SetWriteDeadline(time.Now().Add(stuckAfter))
	if _, err := p.child.stdin.Write(append(line, '\n')); err != nil {
		p.child.closePipes() // a message that is cut short ends the session
		return err
	}
	if call != nil {
		call.written.Store(true)
	}
	return nil
}

func (p *pipes) Close() error {
	p.stopWaiting()
	p.child.closePipes()
	return nil
}

func (*pipes) SessionID() string { return "" }
