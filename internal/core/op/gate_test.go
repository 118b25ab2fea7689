package op_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/op"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

type line struct {
	Unit string `json:"unit" enum:"kg,lb"`
}

type order struct {
	ID     int64           `json:"order_id"`
	Note   string          `json:"note,omitempty" max:"5" jsonschema:"A note."`
	Budget money.USD       `json:"budget,omitempty"`
	Lines  []line          `json:"lines,omitempty" max:"2"`
	Tags   []string        `json:"tags,omitempty"`
	Extra  json.RawMessage `json:"extra,omitempty"`
	Full   bool            `json:"full,omitempty" rest:"only"`
	op.Paging
}

var (
	echo   = op.Declare("echo", op.Spec{Tool: true}, func(_ context.Context, _ *op.Caller, in order) (order, error) { return in, nil })
	member = &op.Caller{Kind: op.ByKey, Scopes: op.Member.Scopes()}
)

func TestBadInputNamesItsField(t *testing.T) {
	for input, want := range map[string]string{
		`{"order_id":`:                           "not valid JSON",
		`[]`:                                     "must be a JSON object",
		`{}`:                                     "order_id is required",
		`{"order_id":null}`:                      "order_id is required",
		`{"order_id":"07"}`:                      "order_id must be an integer, not string",
		`{"order_id":1.5}`:                       "order_id must be an integer, not number 1.5",
		`{"ORDER_ID":1}`:                         `Unknown argument "ORDER_ID"; the arguments are order_id, note`,
		`{"order_id":1,"full":true}`:             `Unknown argument "full"`,
		`{"order_id":1,"note":"abcdef"}`:         "note must have at most 5 characters",
		`{"order_id":1,"note":"a\u0000"}`:        "note must not contain a NUL",
		`{"order_id":1,"budget":"lots"}`:         "budget: must be a number of dollars",
		`{"order_id":1,"limit":0}`:               "limit must be at least 1",
		`{"order_id":1,"lines":[{},{},{}]}`:      "lines must have at most 2 items",
		`{"order_id":1,"lines":[{"unit":"oz"}]}`: "lines[0].unit must be one of kg, lb",
		`{"order_id":1,"lines":[{"unit":3}]}`:    "unit must be a string, not number",
		`{"order_id":1,"lines":[{"size":3}]}`:    `lines: unknown field "size"`,
	} {
		_, err := new(op.Gate).Call(t.Context(), echo, &op.Request{Caller: member, Via: op.ViaMCP, Input: []byte(input)})
		if err == nil || err.Code != op.CodeInvalid || !strings.Contains(err.Message, want) {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
}

func TestWholeFloatIsAnInteger(t *testing.T) {
	out, err := new(op.Gate).Call(t.Context(), echo, &op.Request{Caller: member, Input: []byte(`{"order_id":50.0}`)})
	if err != nil || out.(order).ID != 50 {
		t.Errorf("got %v, %v", out, err)
	}
}

func TestAModelMayQuoteAValue(t *testing.T) {
	input := `{"order_id":"9007199254740993","note":"12","budget":"0.5","tags":"[\"a\"]","extra":"3"}`
	result := new(op.Gate).CallTool(t.Context(), echo, &op.Request{Caller: member, Via: op.ViaMCP, Input: []byte(input)})
	if want := `{"order_id":9007199254740993,"note":"12","budget":0.5,"tags":["a"],"extra":"3"}`; string(result.Text) != want {
		t.Errorf("got %s", result.Text)
	}
}

func TestParamsBecomeTypedArguments(t *testing.T) {
	params, _ := url.ParseQuery(`order_id=9007199254740993&note=12&budget=0.5&full=true&tags=a,b&tags=c&lines={"unit":"kg"}&limit=`)
	out, err := new(op.Gate).Call(t.Context(), echo, &op.Request{Caller: member, Via: op.ViaREST, Params: params})
	got, _ := json.Marshal(out)
	if want := `{"order_id":9007199254740993,"note":"12","budget":0.5,"lines":[{"unit":"kg"}],"tags":["a","b","c"],"full":true}`; string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	_, err = new(op.Gate).Call(t.Context(), echo, &op.Request{Caller: member, Via: op.ViaREST, Params: params, Input: []byte(`{"order_id":1}`)})
	if err == nil || !strings.Contains(err.Message, "order_id differs") {
		t.Errorf("got %v", err)
	}
}

func resolve(tb testing.TB, raw []byte) *jsonschema.Resolved {
	tb.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		tb.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		tb.Fatal(err)
	}
	return resolved
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"order_id":1,"note":"hi","lines":[{"unit":"kg"}],"extra":{"a":[1]},"budget":0.1,"limit":5}`)
	output := resolve(f, echo.OutputSchema())
	f.Fuzz(func(t *testing.T, input string) {
		result := new(op.Gate).CallTool(t.Context(), echo, &op.Request{Caller: member, Via: op.ViaMCP, Input: []byte(input)})
		if result.Err != nil {
			if result.Err.Code != op.CodeInvalid {
				t.Fatal(result.Err)
			}
			return
		}
		var value any
		if json.Unmarshal(result.Text, &value) == nil {
			if err := output.Validate(value); err != nil {
				t.Fatal(err)
			}
		}
	})
}

type events struct{ seen []op.Event }

func (e *events) Record(_ context.Context, event op.Event) { e.seen = append(e.seen, event) }

func TestPrivateFailuresStayPrivateAndAreAudited(t *testing.T) {
	log := new(events)
	gate := &op.Gate{Recorders: []op.Recorder{log}}
	for _, handler := range []func() error{
		func() error { return errors.New("password=hunter2") },
		func() error { panic("password=hunter2") },
	} {
		failing := op.Declare("fail", op.Spec{}, func(context.Context, *op.Caller, op.None) (op.None, error) { return op.None{}, handler() })
		result := gate.CallTool(t.Context(), failing, &op.Request{Caller: member})
		event := log.seen[len(log.seen)-1]
		if text := string(result.Text); strings.Contains(text, "hunter2") || !strings.Contains(text, `"status":"internal"`) || !strings.Contains(text, event.RequestID) {
			t.Errorf("got %s", text)
		}
		if event.Code != op.CodeInternal || !event.Durable {
			t.Errorf("audited %+v", event)
		}
	}
}

func TestEveryToolResultIsBounded(t *testing.T) {
	long := strings.Repeat("é", fit.Reply)
	for _, tool := range []*op.Op{
		op.Declare("", op.Spec{}, func(context.Context, *op.Caller, op.None) (order, error) { return order{Note: long}, nil }),
		op.Declare("", op.Spec{}, func(context.Context, *op.Caller, op.None) (order, error) { return order{}, op.Invalid("%s", long) }),
		op.Dynamic(op.Spec{}, nil, func(context.Context, *op.Request) (op.Content, error) { return op.Content{Text: op.Text(long)}, nil }),
	} {
		text := new(op.Gate).CallTool(t.Context(), tool, &op.Request{Caller: member}).Text
		if len(text) > fit.Reply || !strings.Contains(string(text), "Cut") {
			t.Errorf("%d bytes, ending %s", len(text), text[len(text)-100:])
		}
	}
}

func TestOneCallerCannotTakeEverySlot(t *testing.T) {
	gate, entered, release := new(op.Gate), make(chan struct{}), make(chan struct{})
	slow := op.Declare("", op.Spec{}, func(context.Context, *op.Caller, op.None) (op.None, error) {
		entered <- struct{}{}
		<-release
		return op.None{}, nil
	})
	var calls sync.WaitGroup
	for range op.MaxCallsPerCaller {
		calls.Go(func() { gate.CallTool(t.Context(), slow, &op.Request{Caller: member}) })
		<-entered
	}
	if _, err := gate.Call(t.Context(), slow, &op.Request{Caller: member}); err == nil || err.Code != op.CodeRateLimited || err.RetryAfter == 0 {
		t.Errorf("got %v", err)
	}
	other := &op.Caller{Identity: op.Identity{Key: 2}, Kind: op.ByKey}
	if _, err := gate.Call(t.Context(), echo, &op.Request{Caller: other, Input: []byte(`{"order_id":1}`)}); err != nil {
		t.Errorf("another caller: %v", err)
	}
	close(release)
	calls.Wait()
}
