package dashboard

import (
	"net/url"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/webhook"
	"errand/internal/research"
	"errand/internal/research/monitor"
)

type monitorPage struct {
	monitor.Monitor
	History monitor.Checks
	Chart   *numberChart
	// IsPoll marks the page as the script asks for it during a check. It then has only what a check can change.
	IsPoll bool
	// OfGoods is set if the rows are no companies or people.
	OfGoods bool
}

// checksPerPage is about a month of daily checks.
const checksPerPage = 30

func showMonitor(v *visit) error {
	ref := monitor.Ref{ID: v.Value("monitor_id")}
	checks := monitor.CheckQuery{Ref: ref, Changed: v.Value("changed") != "", Paging: op.Paging{Limit: checksPerPage, Cursor: v.Value("cursor")}}
	// The monitor is read last: if a check has ended in the list, its run and its cost are in the monitor too.
	page := monitorPage{History: load(v, monitor.ListChecksOp, checks)}
	page.Monitor = load(v, monitor.GetMonitorOp, ref)
	if page.IsPoll = v.scripted() && page.Checking(); !page.IsPoll {
		page.Chart = numberChartOf(v, page.Monitor)
		run, err := call(v, research.GetSessionOp, research.SessionRef{SessionID: page.SessionID})
		page.OfGoods = err == nil && runPage{Digest: run}.HasPrices() // the run may have expired
	}
	return v.page("monitor", page.Name, page)
}

// Checking tells whether the page is about to change.
func (p monitorPage) Checking() bool {
	return slices.ContainsFunc(slices.Concat(p.Checks, p.History.Checks), func(c monitor.Check) bool { return c.Status == research.Running })
}

// MonitorOutcome is Active only while the monitor does check.
func (v *visit) MonitorOutcome(m monitor.Monitor) outcome {
	switch {
	case len(m.Checks) > 0 && m.Checks[0].Status == research.Running:
		return v.CheckOutcome(m.Checks[0])
	case m.Paused:
		return outcome{Tone: "warn", Words: "Paused"}
	case latestFailure(m) != nil:
		return v.CheckOutcome(*latestFailure(m))
	case m.SpentMonth >= m.MonthCeiling:
		return outcome{Tone: "warn", Words: "Ceiling reached"}
	}
	return outcome{Tone: "good", Words: "Active"}
}

// CheckOutcome words a check that has no changes to show.
func (*visit) CheckOutcome(c monitor.Check) outcome {
	switch {
	case c.Status == research.Running:
		return outcome{Tone: "info", Words: "Checking", Busy: true}
	case c.Status == research.Failed:
		return outcome{Tone: "bad", Words: "Could not check"}
	case c.Status == monitor.Skipped:
		return outcome{Tone: "bad", Words: "Skipped"}
	case c.Status == research.Answered && c.Reason != "":
		return outcome{Tone: "warn", Words: "Partly checked"}
	case c.Status == research.Answered:
		return outcome{Words: "No change"}
	}
	return outcome{Words: label(c.Status)}
}

func latestFailure(m monitor.Monitor) *monitor.Check {
	if len(m.Checks) > 0 && (m.Checks[0].Status == research.Failed || m.Checks[0].Status == monitor.Skipped) {
		return &m.Checks[0]
	}
	return nil
}

// MonitorTrouble says why a monitor is not checking, unless a person paused it.
func (v *visit) MonitorTrouble(m monitor.Monitor) string {
	if failure := latestFailure(m); failure != nil && !m.Paused {
		return v.CheckReason(*failure)
	}
	return v.Worded(m.Reason)
}

// CheckReason is what a check's badge does not say already.
func (v *visit) CheckReason(c monitor.Check) string {
	return v.Worded(strings.TrimPrefix(c.Reason, monitor.CouldNotCheck))
}

// An audience is who hears from a monitor.
type audience struct{ OfChanges, OfFailures []string }

// Audience names the workspace's channels that take a monitor's events, and the monitor's own webhook if it has one.
func (v *visit) Audience(ownWebhook string) (a audience, err error) {
	channels, err := call(v, webhook.ListWebhooksOp, nil)
	for _, e := range channels.Webhooks {
		if e.Enabled && slices.Contains(e.Events, webhook.MonitorChanged) {
			a.OfChanges = append(a.OfChanges, channelWords(e))
		}
		if e.Enabled && slices.Contains(e.Events, webhook.MonitorFailed) {
			a.OfFailures = append(a.OfFailures, channelWords(e))
		}
	}
	if ownWebhook != "" {
		a.OfChanges = append(a.OfChanges, "its own webhook at "+host(ownWebhook))
	}
	return a, err
}

func channelWords(e webhook.Endpoint) string {
	switch e.Format {
	case webhook.Email:
		return "email to " + strings.TrimPrefix(e.URL, "mailto:")
	case webhook.Slack:
		return "a chat message through " + host(e.URL)
	default:
		return "the webhook at " + host(e.URL)
	}
}

func createMonitor(v *visit) error {
	line, err := v.postedSchedule()
	if err != nil {
		return err
	}
	in := v.params("session_id", "name", "max_spend_usd", "max_month_usd", "webhook_url")
	in.Set("schedule", line)
	if v.Value("propose") != "" {
		in.Set("propose", "{}")
	}
	if v.Value("as_narrowed") != "" {
		narrowed, err := v.narrowsAsCriteria()
		if err != nil {
			return err
		}
		in.Set("session_id", narrowed.SessionID)
	}
	return saveMonitor(v, monitor.CreateMonitorOp, in)
}

func updateMonitor(v *visit) error {
	in := v.edited("name", "max_spend_usd", "max_month_usd", "webhook_url")
	in.Set("monitor_id", v.Value("monitor_id"))
	if len(v.edited("every", "day", "at", "zone", "schedule")) > 0 {
		line, err := v.postedSchedule()
		if err != nil {
			return err
		}
		in.Set("schedule", line)
	}
	// A mapping that was set over the API stays while the box is left alone.
	switch box := v.edited("propose"); {
	case box.Get("propose") != "":
		in.Set("propose", "{}")
	case box.Has("propose"):
		in.Set("stop_proposing", "true")
	}
	return saveMonitor(v, monitor.UpdateMonitorOp, in)
}

func saveMonitor(v *visit, operation op.Handle[monitor.Monitor], in url.Values) error {
	m, err := call(v, operation, in)
	if err != nil {
		return err
	}
	if m.WebhookSecret != "" {
		return v.fragment("monitor", "secret", m)
	}
	return v.done("/monitors/"+m.ID, "Monitor saved.")
}
