package telephony

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

const twilioURL = "https://api.twilio.com"

// ServerSettings are the operator's. Their account serves the live mode of each workspace that has none of its own.
type ServerSettings struct {
	TwilioAccountSID string    `name:"twilio-account-sid" placeholder:"SID" help:"The Twilio account that transfers calls, ends them and sends texts."`
	TwilioAuthToken  string    `placeholder:"TOKEN" help:"That account's auth token."`
	TwilioFrom       string    `placeholder:"NUMBER" help:"The number or messaging service that texts come from. Default: your number on the call."`
	TwilioURL        string    `placeholder:"URL" help:"Where Twilio's API is. Default: https://api.twilio.com."`
	SMSPrice         money.USD `name:"sms-price" default:"0.0083" help:"What the ledger charges for each segment of a text, in dollars."`
}

func (s ServerSettings) account() Account {
	return Account{s.TwilioAccountSID, s.TwilioAuthToken, s.TwilioFrom, s.TwilioURL}
}

// Check refuses settings that could not work.
func (s ServerSettings) Check() error {
	if err := s.account().check(); err != nil {
		return fmt.Errorf("the --twilio-* settings: %w", err)
	}
	if s.SMSPrice < 0 {
		return errors.New("--sms-price must not be negative")
	}
	return nil
}

// Account is a Twilio account.
type Account struct {
	SID       string `json:"account_sid"`
	AuthToken string `json:"auth_token"`
	From      string `json:"from" jsonschema:"The number or messaging service (MG…) that texts come from. If empty, your number on the call."`
	BaseURL   string `json:"base_url" jsonschema:"Where Twilio's API is, if not at https://api.twilio.com."`
}

func (a Account) check() error {
	_, isNumber := e164(a.From)
	base, err := url.Parse(cmp.Or(a.BaseURL, twilioURL))
	switch {
	case (a.SID == "") != (a.AuthToken == ""):
		return errors.New("account_sid and auth_token go together")
	case a.SID != "" && !isSID(a.SID, "AC"):
		return errors.New("account_sid must be AC and 32 hexadecimal digits")
	case a.From != "" && !isNumber && !isSID(a.From, "MG"):
		return errors.New("from must be a number such as +12025550100, or a messaging service's SID")
	case err != nil || base.Host == "" || base.User != nil || base.Scheme != "http" && base.Scheme != "https":
		return errors.New("base_url must be an http or https URL, with no user name")
	}
	return nil
}

func isSID(sid, prefix string) bool {
	digits, ok := strings.CutPrefix(sid, prefix)
	return ok && len(digits) == 32 && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

// Settings are a workspace's, for one mode.
type Settings struct {
	Account
	Consent      string `json:"consent" jsonschema:"call_variable: a text needs the call variable sms_consent. spoken: the model's word that the caller agreed will do too."`
	QuietFrom    string `json:"quiet_from" jsonschema:"When quiet hours start, in the recipient's time zone."`
	QuietUntil   string `json:"quiet_until" jsonschema:"When they end. The same time as quiet_from means none."`
	TextsPerHour int    `json:"texts_per_hour" jsonschema:"The most texts to one number in any hour."`
	TextsPerDay  int    `json:"texts_per_day" jsonschema:"The most texts to one number in any 24 hours."`
}

const clockLayout = "15:04"

var defaultSettings = Settings{Consent: consentVariable, QuietFrom: "21:00", QuietUntil: "08:00", TextsPerHour: 3, TextsPerDay: 10}

// Shown is the settings as they are read back.
type Shown struct {
	Settings
	Uses       string    `json:"uses" jsonschema:"Whose Twilio account is in force: workspace, server or none."`
	SMSPrice   money.USD `json:"sms_price_usd" jsonschema:"Charged for each segment of a text."`
	InboundURL string    `json:"inbound_url" jsonschema:"Give this to Twilio as the webhook for incoming messages."`
}

// Change is the settings to replace.
type Change struct {
	SID          *string `json:"account_sid,omitempty" max:"100"`
	AuthToken    *string `json:"auth_token,omitempty" max:"200" jsonschema:"The mask keeps the stored token."`
	From         *string `json:"from,omitempty" max:"100"`
	BaseURL      *string `json:"base_url,omitempty" max:"500" jsonschema:"A change needs auth_token again."`
	Consent      string  `json:"consent,omitempty" enum:"call_variable,spoken" jsonschema:"spoken lets a model report that the caller agreed to a text, which errand cannot check."`
	QuietFrom    string  `json:"quiet_from,omitempty" jsonschema:"Such as 21:00."`
	QuietUntil   string  `json:"quiet_until,omitempty" jsonschema:"Such as 08:00."`
	TextsPerHour int     `json:"texts_per_hour,omitempty" min:"1" max:"1000"`
	TextsPerDay  int     `json:"texts_per_day,omitempty" min:"1" max:"1000"`
}

func (c Change) apply(old Settings) (Settings, error) {
	or := func(given *string, stored string) string { return strings.TrimSpace(*cmp.Or(given, &stored)) }
	next := Settings{
		Account:      Account{or(c.SID, old.SID), or(c.AuthToken, secret.Mask), or(c.From, old.From), or(c.BaseURL, old.BaseURL)},
		Consent:      cmp.Or(c.Consent, old.Consent),
		TextsPerHour: cmp.Or(c.TextsPerHour, old.TextsPerHour), TextsPerDay: cmp.Or(c.TextsPerDay, old.TextsPerDay),
	}
	switch {
	case next.AuthToken != secret.Mask && strings.Contains(next.AuthToken, secret.Mask):
		return next, op.Invalid("auth_token still holds the mask %s: replace the whole of it", secret.Mask).With("field", "auth_token")
	case next.AuthToken != secret.Mask:
	case next.SID == "":
		next.AuthToken = ""
	case next.BaseURL != old.BaseURL && old.AuthToken != "":
		return next, op.Invalid("auth_token must be sent again with a new base_url: a stored credential does not follow to another server")
	default:
		next.AuthToken = old.AuthToken
	}
	from, fromErr := time.Parse(clockLayout, cmp.Or(c.QuietFrom, old.QuietFrom))
	until, untilErr := time.Parse(clockLayout, cmp.Or(c.QuietUntil, old.QuietUntil))
	if fromErr != nil || untilErr != nil {
		return next, op.Invalid("quiet_from and quiet_until must be times such as 21:00")
	}
	next.QuietFrom, next.QuietUntil = from.Format(clockLayout), until.Format(clockLayout)
	if err := next.check(); err != nil {
		return next, op.Invalid("%v", err)
	}
	return next, nil
}

func settingsLabel(space op.Space) string { return fmt.Sprintf("telephony %d", space) }

// settings reads a space's settings. Lock is empty, or a transaction's ForUpdate.
func (s *Service) settings(ctx context.Context, q store.Querier, space op.Space, lock string) (Settings, error) {
	settings := defaultSettings
	sealed, err := store.Value[string](ctx, q, `SELECT settings FROM telephony_settings WHERE space = $1 `+lock, space)
	if errors.Is(err, store.ErrNoRows) || err == nil && sealed == "" {
		return settings, nil
	}
	if err != nil {
		return settings, err
	}
	plain, err := s.Box.Open(sealed, settingsLabel(space))
	if err == nil {
		err = json.Unmarshal(plain, &settings)
	}
	return settings, err
}

func (s *Service) getSettings(ctx context.Context, c *op.Caller, _ op.None) (Shown, error) {
	settings, err := s.settings(ctx, s.DB, c.Space, "")
	return s.show(c.Space, settings), err
}

func (s *Service) updateSettings(ctx context.Context, c *op.Caller, in Change) (Shown, error) {
	var settings Settings
	err := s.DB.Tx(ctx, func(tx *store.Tx) error {
		// An empty row first, so that there is one to lock.
		_, err := tx.Exec(ctx, `INSERT INTO telephony_settings (space, account_sid, settings) VALUES ($1, '', '') ON CONFLICT DO NOTHING`, c.Space)
		if err != nil {
			return err
		}
		if settings, err = s.settings(ctx, tx, c.Space, tx.ForUpdate()); err != nil {
			return err
		}
		if settings, err = in.apply(settings); err != nil {
			return err
		}
		plain, err := json.Marshal(settings)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE telephony_settings SET account_sid = $1, settings = $2 WHERE space = $3`,
			settings.SID, s.Box.Seal(plain, settingsLabel(c.Space)), c.Space)
		return err
	})
	return s.show(c.Space, settings), err
}

func (s *Service) show(space op.Space, settings Settings) Shown {
	shown := Shown{Settings: settings, Uses: "none", SMSPrice: s.Server.SMSPrice, InboundURL: s.PublicURL + inboundPath}
	if settings.SID != "" {
		shown.AuthToken, shown.Uses = secret.Mask, "workspace"
	} else if s.twilioFor(space, settings) != nil {
		shown.Uses = "server"
	}
	return shown
}

// DropSecrets resets every space's settings, which are sealed whole. Opt-outs and the record of consent stay.
func DropSecrets(ctx context.Context, tx *store.Tx, _ *secret.Box) error {
	_, err := tx.Exec(ctx, `DELETE FROM telephony_settings`)
	return err
}
