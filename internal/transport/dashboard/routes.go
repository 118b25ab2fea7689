package dashboard

import (
	"maps"

	"errand/internal/core/access"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/webhook"
	"errand/internal/desk"
	"errand/internal/functions/telephony"
)

// openRoutes have no mode, and ask for a sign-in themselves if they need one.
func openRoutes() map[string]handler {
	return map[string]handler{
		"GET /login":        loginPage,
		"POST /login":       login,
		"POST /logout":      logout,
		"GET /sso":          startSSO,
		"GET /sso/callback": finishSSO,
		"GET /join":         show("join", "Welcome", access.GetInvitationOp, "token"),
		"POST /join":        join,
		"GET /authorize":    signedIn(reviewConsent),
		"POST /authorize":   signedIn(decideConsent),
	}
}

// memberRoutes are served once for each mode. Wildcards and form fields are named as their operations' arguments.
func memberRoutes() map[string]handler {
	routes := workspaceRoutes()
	for _, area := range []map[string]handler{functionRoutes(), researchRoutes(), recordRoutes()} {
		maps.Copy(routes, area)
	}
	return routes
}

func workspaceRoutes() map[string]handler {
	return map[string]handler{
		"GET ":     home,
		"GET /{$}": func(v *visit) error { return v.goTo(v.Base) },
		"GET /":    func(*visit) error { return errNoPage() },

		"GET /desk":                     threads,
		"POST /desk":                    ask,
		"GET /desk/{thread_id}":         eitherMode(thread),
		"POST /desk/{thread_id}/stop":   action(desk.CancelAnswerOp, "answer_id", "/desk/{thread_id}", ""),
		"POST /desk/{thread_id}/delete": action(desk.DeleteThreadOp, "thread_id", "/desk", "Thread deleted."),

		"GET /connect":               connect,
		"POST /keys":                 createKey,
		"POST /keys/{key_id}/revoke": action(access.RevokeKeyOp, "key_id", "/connect", "Revoked. Its next call will be refused."),
		"GET /billing":               billing,
		"POST /billing":              action(ledger.AddCreditOp, "amount_usd note", "/billing", "Credit added."),
		"GET /activity":              activity,

		"GET /settings":           account,
		"POST /settings/password": changePassword,
		"GET /settings/providers": providers,

		"GET /settings/members":                     show("members", "Members", access.ListMembersOp, "cursor"),
		"POST /settings/members":                    reveal("members", "invited", access.InviteMemberOp, "email", "role"),
		"POST /settings/members/{member_id}":        action(access.SetMemberRoleOp, "member_id role", "/settings/members", "Role changed."),
		"POST /settings/members/{member_id}/remove": action(access.RemoveMemberOp, "member_id", "/settings/members", "Member removed."),

		"GET /settings/telephony":        telephonySettings,
		"POST /settings/telephony":       updateTelephony,
		"POST /settings/opt-outs":        action(telephony.AddOptOutOp, "number", "/settings/telephony", "That number will get no texts."),
		"POST /settings/opt-outs/remove": action(telephony.RemoveOptOutOp, "number", "/settings/telephony", "Removed from the list."),

		"GET /settings/webhooks":                         webhooks,
		"POST /settings/webhooks":                        createWebhook,
		"POST /settings/webhooks/{webhook_id}":           action(webhook.UpdateWebhookOp, "webhook_id enabled", "/settings/webhooks", "Endpoint changed."),
		"POST /settings/webhooks/{webhook_id}/test":      action(webhook.TestWebhookOp, "webhook_id", "/settings/webhooks", "A test event is on its way."),
		"POST /settings/webhooks/{webhook_id}/delete":    action(webhook.DeleteWebhookOp, "webhook_id", "/settings/webhooks", "Endpoint deleted."),
		"POST /settings/deliveries/{delivery_id}/resend": action(webhook.ResendWebhookDeliveryOp, "delivery_id", "/settings/webhooks", "Sending it again."),
	}
}

func errNoPage() error { return op.NotFound("There is no page at this address.") }
