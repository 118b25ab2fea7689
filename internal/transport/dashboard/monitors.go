package dashboard

import (
	"net/url"

	"errand/internal/research/monitor"
)

func createMonitor(v *visit) error {
	return saveMonitor(v, "create_monitor", v.params("session_id", "name", "schedule", "max_spend_usd", "max_month_usd", "webhook_url"))
}

func updateMonitor(v *visit) error {
	edit := v.params("monitor_id", "name", "schedule", "max_spend_usd", "max_month_usd")
	// Sending the same address again would replace its secret.
	if v.Value("webhook_url") != v.Value("webhook_was") {
		edit.Set("webhook_url", v.Value("webhook_url"))
	}
	return saveMonitor(v, "update_monitor", edit)
}

func saveMonitor(v *visit, operation string, in url.Values) error {
	m, err := call[monitor.Monitor](v, operation, in)
	if err != nil {
		return err
	}
	if m.WebhookSecret != "" {
		return v.fragment("monitor", "secret", m)
	}
	return v.done("/monitors/"+m.ID, "Monitor saved.")
}
