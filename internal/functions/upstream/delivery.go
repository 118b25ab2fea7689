package upstream

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/base/memory"
)

// delivery follows a call through the SDK to the transport, in its context.
//
// The transport also decodes the call's result, and hands the SDK an empty one. The SDK would scan a result six times,
// which for 17 kB costs more than all the rest of a call.
type delivery struct {
	// written is set once the server may have the call.
	written atomic.Bool
	answer  atomic.Pointer[answer]
	// held is the memory of a large reply, and ended is set once the call needs it no more.
	held  atomic.Pointer[memory.Reservation]
	ended atomic.Bool
}

type deliveryKey struct{}

func deliveryIn(ctx context.Context) *delivery {
	d, _ := ctx.Value(deliveryKey{}).(*delivery)
	return d
}

// hold keeps a reply's memory until the call ends, which it may have done already.
func (d *delivery) hold(reply *memory.Reservation) {
	d.held.Swap(reply).Release()
	if d.ended.Load() {
		d.release()
	}
}

func (d *delivery) release() {
	d.ended.Store(true)
	d.held.Swap(nil).Release()
}

// answer is the result of tools/call.
type answer struct {
	Content    []block        `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	IsError    bool           `json:"isError"`
	Type       string         `json:"resultType"`
}

// block is a content block of any type, or the resource inside one. What only annotates it is dropped.
type block struct {
	Type        string  `json:"type,omitzero"`
	Text        *string `json:"text,omitzero"`
	Data        []byte  `json:"data,omitzero"`
	Blob        []byte  `json:"blob,omitzero"`
	MIMEType    string  `json:"mimeType,omitzero"`
	URI         string  `json:"uri,omitzero"`
	Name        string  `json:"name,omitzero"`
	Title       string  `json:"title,omitzero"`
	Description string  `json:"description,omitzero"`
	Resource    *block  `json:"resource,omitzero"`
}

// lenient accepts what JavaScript writes of a string that was cut inside a character.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// response is a JSON-RPC message, read as the response to a call.
type response struct {
	ID     jsontext.Value `json:"id"`
	Result *answer        `json:"result"`
}

func readResponse(message []byte) (r response, ok bool) {
	err := json.Unmarshal(message, &r, lenient)
	return r, err == nil && r.Result != nil && r.ID != nil
}

// keep takes a response's result, and returns the message for the SDK.
func (d *delivery) keep(r response) []byte {
	d.answer.Store(r.Result)
	return slices.Concat([]byte(`{"jsonrpc":"2.0","result":{"content":[]},"id":`), r.ID, []byte("}"))
}

// result gives the call's answer. The SDK has decoded only one that the transport could not, such as one spread over lines.
func (d *delivery) result(decoded *mcp.CallToolResult) (*answer, error) {
	if kept := d.answer.Load(); kept != nil {
		return kept, nil
	}
	encoded, err := decoded.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return decodeAnswer(encoded)
}

func decodeAnswer(result []byte) (*answer, error) {
	a := new(answer)
	return a, json.Unmarshal(result, a, lenient)
}

// readLine reads a line of at most MaxReplyBytes. It is valid until the next read.
func readLine(r *bufio.Reader) ([]byte, error) {
	var long []byte
	for {
		part, err := r.ReadSlice('\n')
		isWhole := !errors.Is(err, bufio.ErrBufferFull)
		switch {
		case len(long)+len(part) > MaxReplyBytes:
			return nil, memory.ErrTooLarge
		case isWhole && long == nil:
			return part, err
		case isWhole:
			return append(long, part...), err
		}
		long = append(long, part...)
	}
}
