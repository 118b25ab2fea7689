package webhook

import (
	"cmp"
	"fmt"
	"strings"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// The types of event that an endpoint can subscribe to.
const (
	ApprovalCreated       = "approval.created"
	ApprovalDecided       = "approval.decided"
	MonitorChanged        = "monitor.changed"
	MonitorFailed         = "monitor.failed"
	MonitorPaused         = "monitor.paused"
	BalanceLow            = "balance.low"
	CredentialNeedsPerson = "credential.needs_person"
	ToolChanged           = "mcp_tool.changed"
)

const cardReaders = op.CompaniesView | op.ContactsView | op.OpportunitiesView | op.AgentsView

// readers are the scopes needed to subscribe to a type of event: a webhook
// must show nobody what they could not ask for.
var readers = map[string]op.Scopes{
	ApprovalCreated:       cardReaders,
	ApprovalDecided:       cardReaders,
	MonitorChanged:        op.ResearchView,
	MonitorFailed:         op.ResearchView,
	MonitorPaused:         op.ResearchView,
	BalanceLow:            0,
	CredentialNeedsPerson: op.AgentsView,
	ToolChanged:           op.AgentsView,
}

// An Event is something that happened.
type Event struct {
	Type string
	// Data is for programs. It is encoded as JSON; keep it under about 20 kB.
	Data any
	// Summary is for people: plain text, whose first line can stand alone. Link is where they act on it.
	Summary, Link string
}

// Format is the kind of receiver that an endpoint is.
type Format string

const (
	// JSON is a program that takes signed events.
	JSON Format = "json"
	// Slack is an incoming webhook of Slack, or of a chat that copies it.
	Slack Format = "slack"
	// Email is a mailbox.
	Email Format = "email"
)

// maxSummaryBytes is under Slack's limit of 3,000 characters for a block.
const maxSummaryBytes = 2500

// body is the event as a receiver of that format gets it.
func (e Event) body(format Format) (string, error) {
	summary, cut := fit.Bytes(cmp.Or(e.Summary, e.Type), maxSummaryBytes)
	if cut {
		summary += "…"
	}
	if format == Email {
		return strings.TrimSpace(summary + "\n\n" + e.Link), nil
	}
	var message any = envelope{e.Type, store.Now(), e.Data}
	if format == Slack {
		message = slackMessageOf(summary, e.Link)
	}
	body, err := op.Marshal(message)
	if err != nil {
		return "", fmt.Errorf("encoding the event %s: %w", e.Type, err)
	}
	return string(body), nil
}

type envelope struct {
	Type      string     `json:"type"`
	Timestamp store.Time `json:"timestamp"`
	Data      any        `json:"data"`
}

// slackMessage shows its Blocks. Text is for notifications, and for chats that know no blocks.
type slackMessage struct {
	Text        string       `json:"text"`
	Markup      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// slackEscaper keeps scraped text from becoming a mention or a link. The invisible joiner after @ is for chats that take a bare @channel.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u2060", "](", "]\u2060(")

func slackMessageOf(summary, link string) slackMessage {
	m := slackMessage{Text: slackEscaper.Replace(summary), Blocks: []slackBlock{{"section", slackText{"plain_text", summary}}}}
	if link != "" {
		open := "<" + slackEscaper.Replace(link) + "|Open in errand>"
		m.Text += "\n" + open
		m.Blocks = append(m.Blocks, slackBlock{"section", slackText{"mrkdwn", open}})
	}
	return m
}
