package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"errand/internal/core/egress"
)

// Test mode opens no session. Each request stands alone, with the id 1, so that one recording always matches it.

func (c *client) listRecorded(ctx context.Context) (*listing, error) {
	recorded, err := c.askRecording(ctx, "tools/list", nil)
	if err != nil {
		return nil, err
	}
	var offered struct{ Tools []json.RawMessage }
	if err := json.Unmarshal(recorded, &offered); err != nil {
		return nil, err
	}
	l := &listing{definitions: map[string]Definition{}}
	for _, tool := range offered.Tools {
		if err := l.add(tool); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (c *client) askRecording(ctx context.Context, method string, params any) (result json.RawMessage, err error) {
	body, err := json.Marshal(struct {
		Version string `json:"jsonrpc"`
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  any    `json:"params,omitempty"`
	}{"2.0", 1, method, params})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, cmp.Or(c.URL, "stdio://"+c.Command+"/"), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(request) //nolint:bodyclose // ReadBody closes it
	if err != nil {
		return nil, err
	}
	if body, err = egress.ReadBody(response, MaxReplyBytes); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, &statusError{response.StatusCode, body}
	}
	var recorded struct {
		Result json.RawMessage
		Error  *jsonrpc.Error
	}
	if json.Unmarshal(body, &recorded) != nil || recorded.Result == nil && recorded.Error == nil {
		return nil, errors.New("its recording is not one JSON-RPC response")
	}
	if recorded.Error != nil {
		return nil, recorded.Error
	}
	return recorded.Result, nil
}
