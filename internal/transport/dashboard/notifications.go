package dashboard

import (
	"slices"
	"strings"
	"time"

	"errand/internal/core/op"
	"errand/internal/core/webhook"
	"errand/internal/research/monitor"
)

type webhooksPage struct {
	webhook.Endpoints
	webhook.Deliveries
	Monitors []monitor.Monitor
}

func webhooks(v *visit) error {
	page := webhooksPage{Endpoints: load(v, webhook.ListWebhooksOp, nil), Deliveries: load(v, webhook.ListWebhookDeliveriesOp, v.params("cursor"))}
	if slices.ContainsFunc(page.Deliveries.Deliveries, func(d webhook.Delivery) bool { return page.EndpointOf(d) == "" }) {
		page.Monitors = loadIfAllowed(v, monitor.ListMonitorsOp, op.Paging{Limit: monitor.MaxMonitors}).Monitors
	}
	return v.page("webhooks", "Notifications", page)
}

// EndpointOf names where a delivery goes, unless that is gone.
func (p webhooksPage) EndpointOf(d webhook.Delivery) string {
	for _, e := range p.Webhooks {
		if e.ID == d.Endpoint {
			return strings.TrimPrefix(e.URL, "mailto:")
		}
	}
	for _, m := range p.Monitors {
		if m.WebhookID == d.Endpoint {
			return m.WebhookURL + ", for the monitor “" + m.Name + "”"
		}
	}
	return ""
}

// Sending tells whether a delivery is about to be tried, so that the page will change.
func (p webhooksPage) Sending() bool {
	return slices.ContainsFunc(p.Deliveries.Deliveries, func(d webhook.Delivery) bool {
		return d.Status == webhook.Pending && time.Until(d.NextAt.Time) < time.Minute
	})
}

// An eventChoice is a type of event, as the form offers it.
type eventChoice struct{ Type, Meaning string }

func (webhooksPage) EventChoices() []eventChoice {
	return []eventChoice{
		{webhook.ApprovalCreated, "A change waits for approval"}, {webhook.ApprovalDecided, "A change is approved or rejected"},
		{webhook.MonitorChanged, "A monitor finds a change"}, {webhook.MonitorFailed, "A monitor cannot check"},
		{webhook.MonitorPaused, "A monitor pauses itself"}, {webhook.BalanceLow, "The balance is low"},
		{webhook.CredentialNeedsPerson, "A credential must be connected again"}, {webhook.ToolChanged, "An MCP server changes a tool"},
	}
}

// Meaning words a type of event.
func (p webhooksPage) Meaning(event string) string {
	for _, choice := range p.EventChoices() {
		if choice.Type == event {
			return choice.Meaning
		}
	}
	return "A test"
}

func createWebhook(v *visit) error {
	in := webhook.NewEndpoint{URL: v.Value("url"), Format: webhook.Format(v.Value("format")), Events: v.r.Form["events"]}
	if len(in.Events) == 0 {
		return op.Invalid("Choose at least one event")
	}
	if in.Format == webhook.Email {
		in.URL = "mailto:" + strings.TrimPrefix(in.URL, "mailto:")
	}
	made, err := call(v, webhook.CreateWebhookOp, in)
	switch {
	case err != nil:
		return err
	case made.Secret == "":
		return v.done("/settings/webhooks", "Added. Send a test to see it arrive.")
	}
	return v.fragment("webhooks", "created", made)
}
