package webhook

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	CreateWebhookOp         op.Handle[Endpoint]   = "create_webhook"
	DeleteWebhookOp         op.Handle[op.None]    = "delete_webhook"
	ListWebhookDeliveriesOp op.Handle[Deliveries] = "list_webhook_deliveries"
	ListWebhooksOp          op.Handle[Endpoints]  = "list_webhooks"
	ResendWebhookDeliveryOp op.Handle[Delivery]   = "resend_webhook_delivery"
	TestWebhookOp           op.Handle[Delivery]   = "test_webhook"
	UpdateWebhookOp         op.Handle[Endpoint]   = "update_webhook"
)
