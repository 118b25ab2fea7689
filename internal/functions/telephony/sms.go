package telephony

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/functions/request"
)

// MaxTextLength is Twilio's limit, in characters.
const MaxTextLength = 1600

// Where a text stands.
const (
	textSending = "sending"
	textSent    = "sent"
	textFailed  = "failed"
	// textUnknown may have gone out. It counts against the rate cap, and is not charged.
	textUnknown = "unknown"
	// textHanded was left to the calling runtime.
	textHanded = "handed_over"
)

// Text is the record of one text.
type Text struct {
	Ref        string     `json:"ref" jsonschema:"Its entries in the ledger have this ref."`
	Number     string     `json:"number"`
	CallID     string     `json:"call_id"`
	Consent    string     `json:"consent" jsonschema:"spoken, as the model reported it, or call_variable."`
	Status     string     `json:"status" jsonschema:"sending, sent, failed, unknown or handed_over; once Twilio reports, delivered, undelivered or failed."`
	ErrorCode  int        `json:"error_code,omitempty" jsonschema:"Twilio's, for a text that it could not deliver."`
	MessageSID string     `json:"message_sid,omitempty"`
	Cost       money.USD  `json:"cost_usd"`
	CreatedAt  store.Time `json:"created_at"`

	position int64
	space    op.Space
}

const textColumns = `position, space, ref, number, call_id, consent, COALESCE(NULLIF(delivery, ''), status), error_code, message_sid, cost, created_at`

func (t *Text) columns() []any {
	return []any{&t.position, &t.space, &t.Ref, &t.Number, &t.CallID, &t.Consent, &t.Status, &t.ErrorCode, &t.MessageSID, &t.Cost, &t.CreatedAt}
}

func (s *Service) text(ctx context.Context, a *action) (outcome Outcome, err error) {
	message := a.field("message")
	if length := utf8.RuneCountInString(message); strings.TrimSpace(message) == "" || length > MaxTextLength {
		return outcome, op.Invalid("arguments.message must have from 1 to %d characters, not %d", MaxTextLength, length)
	}
	t := Text{Ref: op.NewID("sms"), Status: textSending, CreatedAt: store.At(s.Now()), space: a.caller.Space}
	t.CallID, _ = fit.Text(strings.ToValidUTF8(strings.ReplaceAll(a.callID(), "\x00", ""), ""), 200)
	var from string
	if t.Number, from, err = parties(ctx, a); err != nil {
		return outcome, err
	}
	if t.Consent, err = consent(a); err != nil {
		return outcome, err
	}
	switch _, knownSender := e164(from); {
	case a.hasOwnURL():
	case a.twilio == nil:
		t.Status = textHanded
	case a.twilio.From == "" && !knownSender:
		return outcome, op.Invalid("There is no number to text from: set from in the telephony settings")
	}
	price := s.Server.SMSPrice * money.USD(segments(message))
	if err := s.DB.Tx(ctx, func(tx *store.Tx) error { return s.admit(ctx, tx, a, t, price) }); err != nil {
		return outcome, err
	}
	if t.Status == textHanded {
		outcome = a.leftToRuntime("send this text, which has passed the checks, to " + t.Number)
		outcome.To, outcome.Text = t.Number, message
		return outcome, nil
	}
	// The money is reserved, so the text is settled even if the caller hangs up.
	return s.deliver(context.WithoutCancel(ctx), a, t, from, message, price)
}

// admit makes the checks that rest on stored data, records the text and reserves its price.
func (s *Service) admit(ctx context.Context, tx *store.Tx, a *action, t Text, price money.USD) error {
	// This locks the number, so that texts sent at once count each other.
	_, err := tx.Exec(ctx, `INSERT INTO sms_recipients (space, number) VALUES ($1, $2) ON CONFLICT (space, number) DO UPDATE SET number = $2`, t.space, t.Number)
	if err != nil {
		return err
	}
	if err := checkNotOptedOut(ctx, tx, a, t.Number); err != nil {
		return err
	}
	if err := checkQuiet(a.settings, t.Number, a.variables.Get("timezone").Str, t.CreatedAt.Time); err != nil {
		return err
	}
	if err := checkRateCap(ctx, tx, a, t.Number, t.CreatedAt.Time); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO texts (ref, space, number, call_id, consent, status, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		t.Ref, t.space, t.Number, t.CallID, t.Consent, t.Status, t.CreatedAt)
	if err != nil || t.Status == textHanded {
		return err
	}
	return s.Ledger.Reserve(ctx, tx, a.caller, t.Ref, price, "send_sms")
}

func (s *Service) deliver(ctx context.Context, a *action, t Text, from, message string, price money.USD) (outcome Outcome, failure error) {
	var reply request.Reply
	if a.hasOwnURL() {
		reply, failure = s.post(ctx, a, map[string]string{"to": t.Number, "message": message})
	} else if reply, failure = a.twilio.sendText(ctx, cmp.Or(a.twilio.From, from), t.Number, message, s.statusCallback(a.twilio.Account, t)); reply.Problem == "" {
		t.MessageSID = gjson.GetBytes(reply.Body, "sid").Str
	}
	optedOut := !a.hasOwnURL() && twilioCode(reply) == codeOptedOut
	switch t.Status = textFailed; {
	case failure != nil:
	case optedOut:
		failure = errOptedOut()
	case reply.Unknown:
		t.Status, failure = textUnknown, reply.Failure()
	case reply.Problem != "":
		failure = reply.Failure()
	default:
		t.Status, t.Cost = textSent, price
	}
	err := s.DB.Tx(ctx, func(tx *store.Tx) error {
		if optedOut {
			if err := s.optOut(ctx, tx, a.twilio.owner, t.Number, byRecipient); err != nil {
				return err
			}
		}
		return s.settle(ctx, tx, t)
	})
	outcome = a.done(textSent, reply)
	outcome.To, outcome.MessageSID = t.Number, t.MessageSID
	return outcome, cmp.Or(err, failure)
}

// settle stores what became of a text, charges its cost and frees the rest of its reserve.
func (s *Service) settle(ctx context.Context, tx *store.Tx, t Text) error {
	settled, err := tx.Exec(ctx, `UPDATE texts SET status = $1, message_sid = $2, cost = $3 WHERE ref = $4 AND status = $5`,
		t.Status, t.MessageSID, t.Cost, t.Ref, textSending)
	if err != nil || settled == 0 {
		return err
	}
	if t.Cost > 0 {
		note := "send_sms to the number ending in " + t.Number[len(t.Number)-4:]
		if _, err := s.Ledger.Charge(ctx, tx, t.space, t.Ref, "sms", t.Cost, note); err != nil {
			return err
		}
	}
	return s.Ledger.Release(ctx, tx, t.space, t.Ref)
}

// SettleAbandoned frees the money of texts whose server stopped while sending them.
func (s *Service) SettleAbandoned(ctx context.Context) error {
	abandoned, err := store.All(ctx, s.DB, (*Text).columns,
		`SELECT `+textColumns+` FROM texts WHERE status = 'sending' AND created_at < $1`, store.In(-request.MaxTimeout-time.Minute))
	for _, t := range abandoned {
		t.Status = textUnknown
		err = cmp.Or(err, s.DB.Tx(ctx, func(tx *store.Tx) error { return s.settle(ctx, tx, t) }))
	}
	return err
}

// Texts is one page of texts.
type Texts struct {
	Texts []Text `json:"texts"`
	op.More
}

func (s *Service) listTexts(ctx context.Context, c *op.Caller, in op.Paging) (Texts, error) {
	texts, more, err := op.Page(in, func(t Text) int64 { return t.position }, func(below int64, limit int) ([]Text, error) {
		return store.All(ctx, s.DB, (*Text).columns,
			`SELECT `+textColumns+` FROM texts WHERE space = $1 AND position < $2 ORDER BY position DESC LIMIT $3`, c.Space, below, limit)
	})
	return Texts{texts, more}, err
}
