package dashboard

import (
	"errand/internal/core/op"
	"errand/internal/core/webhook"
)

func account(v *visit) error { return v.page("account", "Account", nil) }

func providers(v *visit) error {
	if err := v.Caller.Need(op.AuditView); err != nil {
		return err
	}
	return v.page("providers", "Providers", v.Providers)
}

type webhooksPage struct {
	webhook.Endpoints
	webhook.Deliveries
}

func webhooks(v *visit) error {
	return v.page("webhooks", "Webhooks", webhooksPage{
		load[webhook.Endpoints](v, "list_webhooks", nil),
		load[webhook.Deliveries](v, "list_webhook_deliveries", v.params("cursor")),
	})
}
