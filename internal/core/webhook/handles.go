package webhook

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	CreateWebhookOp         op.Handle[Endpoint]   = "create_webhook"
	ListWebhookDeliveriesOp op.Handle[Deliveries] = "list_webhook_deliveries"
	ListWebhooksOp          op.Handle[Endpoints]  = "list_webhooks"
)
