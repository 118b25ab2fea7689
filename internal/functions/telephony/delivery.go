package telephony

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const statusPath = "/telephony/twilio/status"

// finalStatuses are the reports after which nothing more happens to a text. Reports may arrive out of order.
var finalStatuses = []string{"delivered", "undelivered", textFailed}

// statusCallback is where Twilio reports on a text. It is empty if Twilio could not reach it, and would refuse the text.
func (s *Service) statusCallback(account Account, t Text) string {
	public, _ := url.Parse(s.PublicURL) // it was checked at the start
	if egress.Loopback(public.Host) && account.BaseURL == "" {
		return ""
	}
	return s.PublicURL + statusPath + "/" + t.Ref
}

// StatusReport is Twilio's form about a text that it accepted. The ref finds the text even before its sid is stored.
type StatusReport struct {
	Ref    string    `json:"ref"`
	Upload op.Upload `json:"-"`
}

func (s *Service) statusReport(ctx context.Context, _ *op.Caller, in StatusReport) (op.None, error) {
	form, owners, err := s.signedForm(ctx, in.Upload)
	status := form.Get("MessageStatus")
	if err != nil || !slices.Contains(finalStatuses, status) {
		return op.None{}, err
	}
	code, _ := strconv.Atoi(form.Get("ErrorCode")) // there is none on success
	return op.None{}, s.DB.Tx(ctx, func(tx *store.Tx) error {
		t, err := store.One(ctx, tx, (*Text).columns, `SELECT `+textColumns+` FROM texts WHERE ref = $1`, in.Ref)
		if err != nil && !errors.Is(err, store.ErrNoRows) {
			return err
		}
		sender := slices.IndexFunc(owners, func(owner op.Space) bool { return owner == t.space || owner == op.NoSpace })
		if err != nil || sender < 0 {
			return op.NotFound("Text not found")
		}
		// Twilio may report again, after the person has opted back in.
		first, err := tx.Exec(ctx, `UPDATE texts SET delivery = $1, error_code = $2 WHERE ref = $3 AND delivery = ''`, status, code, t.Ref)
		if err != nil || first == 0 || code != codeOptedOut {
			return err
		}
		return s.optOut(ctx, tx, owners[sender], t.Number, byRecipient)
	})
}
