package telephony

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// Who stopped texts to a number. Each can lift only their own.
const (
	byRecipient = "recipient"
	byWorkspace = "workspace"
)

// OptOut is a number that must not be texted.
type OptOut struct {
	Number string     `json:"number"`
	By     string     `json:"by" jsonschema:"recipient, workspace, or both."`
	At     store.Time `json:"opted_out_at"`

	position int64
}

func (o *OptOut) columns() []any { return []any{&o.position, &o.Number, &o.By, &o.At} }

const optOutColumns = `position, number, opted_out_by, opted_out_at`

func (s *Service) optOut(ctx context.Context, q store.Querier, space op.Space, number, by string) error {
	_, err := q.Exec(ctx, `
		INSERT INTO sms_recipients (space, number, opted_out_at, opted_out_by) VALUES ($1, $2, $3, $4)
		ON CONFLICT (space, number) DO UPDATE SET
			opted_out_at = coalesce(sms_recipients.opted_out_at, $3),
			opted_out_by = CASE WHEN sms_recipients.opted_out_by IN ('', $4) THEN $4 ELSE 'both' END`,
		space, number, store.At(s.Now()), by)
	return err
}

// optIn lifts one party's opt-out, and leaves the other's.
func (s *Service) optIn(ctx context.Context, space op.Space, number, by string) (lifted bool, err error) {
	other := map[string]string{byRecipient: byWorkspace, byWorkspace: byRecipient}[by]
	changed, err := s.DB.Exec(ctx, `
		UPDATE sms_recipients SET
			opted_out_at = CASE WHEN opted_out_by = 'both' THEN opted_out_at END,
			opted_out_by = CASE WHEN opted_out_by = 'both' THEN $4 ELSE '' END
		WHERE space = $1 AND number = $2 AND opted_out_by IN ($3, 'both')`, space, number, by, other)
	return changed > 0, err
}

// Number names a phone number.
type Number struct {
	Number string `json:"number" max:"40" jsonschema:"With its country code, such as +12025550100."`
}

func (n Number) parse() (string, error) {
	number, ok := e164(n.Number)
	if !ok {
		return "", op.Invalid("number must have its country code, as in +12025550100").With("field", "number")
	}
	return number, nil
}

func (s *Service) addOptOut(ctx context.Context, c *op.Caller, in Number) (OptOut, error) {
	number, err := in.parse()
	if err == nil {
		err = s.optOut(ctx, s.DB, c.Space, number, byWorkspace)
	}
	if err != nil {
		return OptOut{}, err
	}
	return store.One(ctx, s.DB, (*OptOut).columns, `SELECT `+optOutColumns+` FROM sms_recipients WHERE space = $1 AND number = $2`, c.Space, number)
}

func (s *Service) removeOptOut(ctx context.Context, c *op.Caller, in Number) (op.None, error) {
	number, err := in.parse()
	if err != nil {
		return op.None{}, err
	}
	lifted, err := s.optIn(ctx, c.Space, number, byWorkspace)
	if err == nil && !lifted {
		err = op.NotFound("The workspace has not stopped texts to this number. Someone who texted STOP must text START")
	}
	return op.None{}, err
}

// OptOuts is one page of opt-outs.
type OptOuts struct {
	OptOuts []OptOut `json:"opt_outs"`
	op.More
}

func (s *Service) listOptOuts(ctx context.Context, c *op.Caller, in op.Paging) (OptOuts, error) {
	optOuts, more, err := op.Page(in, func(o OptOut) int64 { return o.position }, func(below int64, limit int) ([]OptOut, error) {
		return store.All(ctx, s.DB, (*OptOut).columns, `SELECT `+optOutColumns+` FROM sms_recipients
			WHERE space = $1 AND position < $2 AND opted_out_at IS NOT NULL ORDER BY position DESC LIMIT $3`, c.Space, below, limit)
	})
	return OptOuts{optOuts, more}, err
}
