package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/core/op"
	"errand/internal/functions/schema"
)

const (
	// maxSteps is how many tool calls one answer may make.
	maxSteps = 40
	// maxResult is smaller than a reply over MCP, since the model is paid to read it again on every turn.
	maxResult = 12_000
	// ceilingArgument is how a tool that spends money takes its ceiling.
	ceilingArgument = "max_spend_usd"
)

// toolScopes returns what the Desk may use for an asker. It never includes the Desk itself.
func toolScopes(asker *op.Caller) op.Scopes {
	if asker.External() {
		return (asker.DeskScopes | op.AgentUse) &^ op.DeskChat
	}
	return asker.Scopes &^ op.DeskChat
}

// toolbox is the tools that an answer may use at one moment, and the caller that it uses them as.
type toolbox struct {
	caller op.Caller
	tools  []*op.Op
}

// callerFor is who the steps of an answer run as. The question has counted against the key's rate; they have limits of their own.
func (r *run) callerFor(asker *op.Caller) op.Caller {
	caller := *asker
	caller.Scopes, caller.RatePerMinute = toolScopes(asker)&r.Scopes, 0
	return caller
}

func (r *run) toolboxOf(ctx context.Context, asker *op.Caller) (toolbox, error) {
	box := toolbox{caller: r.callerFor(asker)}
	box.tools = op.Usable(r.Gate, &box.caller)
	if asker.External() { // Tools that need no scope, such as whoami, would tell an outsider what no admin chose to.
		box.tools = slices.DeleteFunc(box.tools, func(o *op.Op) bool { return o.Scopes&^op.AgentUse == 0 })
	}
	if asker.Agent != "" {
		listed, err := r.AgentTools(ctx, asker.Space, asker.Agent)
		if err != nil {
			return box, err
		}
		box.tools = slices.DeleteFunc(box.tools, func(o *op.Op) bool { return listed.Tool(o.Name) != o })
	}
	return box, nil
}

// unanswered returns the first call of the model's last turn that has no result yet. Results follow in order.
func (r *run) unanswered() (model.ToolCall, bool) {
	for i, m := range slices.Backward(r.Messages) {
		if results := len(r.Messages) - 1 - i; len(m.ToolCalls) > results {
			return m.ToolCalls[results], true
		}
		if len(m.ToolCalls) > 0 {
			break
		}
	}
	return model.ToolCall{}, false
}

func (r *run) callTool(ctx context.Context, box toolbox, call model.ToolCall) error {
	var tool *op.Op
	if i := slices.IndexFunc(box.tools, func(o *op.Op) bool { return o.Name == call.Function.Name }); i >= 0 {
		tool = box.tools[i]
	}
	last := len(r.answer.Progress) - 1
	if begun := last >= 0 && r.answer.Progress[last].Status == stepRunning; !begun {
		name, _ := fit.Text(call.Function.Name, 64)
		arguments, _ := fit.Text(call.Function.Arguments, 200)
		r.answer.Progress = append(r.answer.Progress, Step{name, arguments, stepRunning})
	} else if tool != nil && !tool.ReadOnly {
		return r.record(ctx, call, stepInterrupted, "The server restarted during this call, so it may or may not have taken effect. Do not repeat it.")
	}
	if tool == nil {
		return r.record(ctx, call, string(op.CodeNotFound), "There is no such tool for this asker. Use only the tools that you were given.")
	}
	if isGemini(r.modelFor(box.caller.Space).Name()) {
		call.Function.Arguments = schema.FromGeminiText(tool.InputSchema(), call.Function.Arguments)
	}
	if tool.OpenWorld && r.inventsAddress(call) {
		return r.record(ctx, call, string(op.CodeInvalid), "Refused: use only addresses exactly as the asker or a tool gave them.")
	}

	arguments, ceiling := r.withCeiling(tool, json.RawMessage(cmp.Or(strings.TrimSpace(call.Function.Arguments), "{}")))
	r.answer.Delegated += ceiling
	if err := r.save(ctx, 0); err != nil {
		return err
	}
	// With this cap the ledger refuses any spending that the budget has not allowed for.
	if own := box.caller.Caps.Run; own == nil || *own > ceiling {
		box.caller.Caps.Run = &ceiling
	}
	withheld := box.caller.Scopes & r.withheld()
	if continuesPage(tool, arguments) {
		withheld &^= op.ResearchRun
	}
	box.caller.Scopes &^= withheld
	result := r.Gate.CallTool(ctx, tool, &op.Request{Caller: &box.caller, Via: op.ViaDesk, Agent: box.caller.Agent, Input: arguments})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	status := stepOK
	if result.Err != nil {
		status = string(result.Err.Code)
	}
	said := gjson.ParseBytes(result.Text)
	r.answer.Delegated -= ceiling - mayCost(said, ceiling)
	if result.Err != nil && result.Err.Missing&withheld != 0 {
		return r.hold(ctx, call, result.Err.Missing)
	}
	if !tool.ReadOnly && said.Get("status").Str == "running" {
		r.Started = append(r.Started, cmp.Or(said.Get("session_id").Str, said.Get("id").Str))
	}
	text, _ := fit.JSON(result.Text, maxResult, "Ask for fewer items or fields.")
	err := r.record(ctx, call, status, string(text))
	if errors.Is(err, errOvertaken) { // A cancel that came during the call knew nothing of its run.
		return cmp.Or(r.stopResearchIfCancelled(ctx), err)
	}
	return err
}

func (r *run) record(ctx context.Context, call model.ToolCall, status, result string) error {
	r.answer.Progress[len(r.answer.Progress)-1].Status = status
	r.Messages = append(r.Messages, model.Result(call, result))
	return r.save(ctx, 0)
}

// withCeiling sets the ceiling of a tool that takes one: what the model asked for, up to a quarter of what is left,
// so that enough remains to read the result.
func (r *run) withCeiling(tool *op.Op, arguments json.RawMessage) (json.RawMessage, money.USD) {
	var members map[string]json.RawMessage
	if !gjson.GetBytes(tool.InputSchema(), "properties."+ceilingArgument).Exists() || json.Unmarshal(arguments, &members) != nil || members == nil {
		return arguments, 0
	}
	ceiling := r.answer.left() / 4
	if asked, err := money.Parse(string(members[ceilingArgument])); err == nil && asked > 0 {
		ceiling = min(ceiling, asked)
	}
	members[ceilingArgument] = fmt.Appendf(nil, "%.6f", ceiling.Dollars())
	sizeParts(tool, members)
	arguments, _ = json.Marshal(members) // Every member is valid JSON.
	return arguments, ceiling
}

// mayCost returns how much of its ceiling a call may use: all of it if it started a run, else what it says it spent.
func mayCost(result gjson.Result, ceiling money.USD) money.USD {
	if result.Get("status").Str == "running" || result.Get("served_from").Str == "live" {
		return ceiling
	}
	spent, _ := money.Parse(result.Get("spend_usd").Raw) // An error or a proposal names none.
	return min(spent, ceiling)
}
