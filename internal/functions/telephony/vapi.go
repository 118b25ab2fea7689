package telephony

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"errand/internal/functions/request"
)

// The call variables that hold Vapi's address for controlling a live call, and its name for the call's carrier.
const (
	controlURLVariable = "vapi_control_url"
	carrierVariable    = "vapi_transport"
)

// onTwilio tells whether the call can be reached through the Twilio account.
func (a *action) onTwilio() bool {
	carrier := a.variables.Get(carrierVariable).Str
	return a.twilio != nil && a.callSID() != "" && (carrier == "" || carrier == "twilio")
}

// twilioOrVapi turns to Vapi when Twilio does not know the call, because another account carries it.
type twilioOrVapi struct {
	twilio twilioCall
	vapi   vapiCall
}

func (c twilioOrVapi) transfer(ctx context.Context, to string) (request.Reply, error) {
	if reply, err := c.twilio.transfer(ctx, to); reply.Status != http.StatusNotFound {
		return reply, err
	}
	return c.vapi.transfer(ctx, to)
}

func (c twilioOrVapi) hangUp(ctx context.Context, goodbye string) (request.Reply, error) {
	if reply, err := c.twilio.hangUp(ctx, goodbye); reply.Status != http.StatusNotFound {
		return reply, err
	}
	return c.vapi.hangUp(ctx, goodbye)
}

// vapiCall controls a call through Vapi, whoever carries it.
type vapiCall struct {
	url    string
	client *http.Client
}

type vapiCommand struct {
	Type        string           `json:"type"`
	Destination *vapiDestination `json:"destination,omitempty"`
	Content     string           `json:"content,omitempty"`
	ThenEnd     bool             `json:"endCallAfterSpoken,omitempty"`
}

type vapiDestination struct {
	Type   string `json:"type"`
	Number string `json:"number,omitempty"`
	SIP    string `json:"sipUri,omitempty"`
}

func (v vapiCall) transfer(ctx context.Context, to string) (request.Reply, error) {
	destination := vapiDestination{Type: "number", Number: to}
	if isSIP(to) {
		destination = vapiDestination{Type: "sip", SIP: to}
	}
	return v.send(ctx, vapiCommand{Type: "transfer", Destination: &destination})
}

func (v vapiCall) hangUp(ctx context.Context, goodbye string) (request.Reply, error) {
	wouldPlayAudio := strings.HasPrefix(strings.ToLower(goodbye), "https://")
	if goodbye == "" || wouldPlayAudio {
		return v.send(ctx, vapiCommand{Type: "end-call"})
	}
	return v.send(ctx, vapiCommand{Type: "say", Content: goodbye, ThenEnd: true})
}

func (v vapiCall) send(ctx context.Context, command vapiCommand) (request.Reply, error) {
	command.Content = request.Escape(command.Content)
	if command.Destination != nil {
		command.Destination.SIP = request.Escape(command.Destination.SIP)
	}
	body, _ := json.Marshal(command) // strings only
	reply, err := sendAsFunction(ctx, v.client, request.Request{Method: http.MethodPost, URL: request.Escape(v.url), Param: body})
	if reply.Problem != "" {
		reply.Problem = "Vapi: " + reply.Problem
	}
	return byStatus(reply, err)
}
