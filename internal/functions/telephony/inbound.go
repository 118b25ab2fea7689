package telephony

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

const inboundPath = "/telephony/twilio/inbound"

// A keyword counts only as the whole message.
var (
	stopWords  = []string{"STOP", "STOPALL", "STOP ALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT", "OPT OUT"}
	startWords = []string{"START", "YES", "UNSTOP"}
)

// Inbound is Twilio's form about an incoming text.
type Inbound struct {
	Upload op.Upload `json:"-"`
}

func (s *Service) inbound(ctx context.Context, _ *op.Caller, in Inbound) (*op.Download, error) {
	form, owners, err := s.signedForm(ctx, in.Upload)
	if err != nil {
		return nil, err
	}
	number, isNumber := e164(form.Get("From"))
	word := strings.ToUpper(strings.Trim(form.Get("Body"), " \t\r\n.!"))
	for _, owner := range owners {
		switch kind := form.Get("OptOutType"); {
		case !isNumber:
		case kind == "STOP" || slices.Contains(stopWords, word):
			err = s.optOut(ctx, s.DB, owner, number, byRecipient)
		case kind == "START" || slices.Contains(startWords, word):
			_, err = s.optIn(ctx, owner, number, byRecipient)
		}
		if err != nil {
			return nil, err
		}
	}
	// Twilio confirms an opt-out itself, so the TwiML is empty.
	return &op.Download{ContentType: "text/xml", Write: func(w io.Writer) error {
		_, err := io.WriteString(w, "<Response></Response>")
		return err
	}}, nil
}

// signedForm reads a request from Twilio, and tells whose account sent it.
func (s *Service) signedForm(ctx context.Context, upload op.Upload) (form url.Values, owners []op.Space, err error) {
	body, err := io.ReadAll(upload.Body)
	if err != nil {
		return nil, nil, err
	}
	form, err = url.ParseQuery(string(body))
	if err != nil {
		return nil, nil, op.Invalid("The body must be Twilio's form: %v", err)
	}
	owners, err = s.signers(ctx, upload, form)
	if err != nil {
		return nil, nil, err
	}
	if len(owners) == 0 {
		return nil, nil, op.Errorf(op.CodeUnauthorized, "X-Twilio-Signature matches no Twilio account here for the address %s", s.PublicURL+upload.URL)
	}
	op.Attribute(ctx, &op.Caller{Identity: op.Identity{Space: owners[0]}, Name: "Twilio"})
	return form, owners, nil
}

// signers lists the spaces whose account signed the request: several workspaces may share one.
func (s *Service) signers(ctx context.Context, request op.Upload, form url.Values) (owners []op.Space, err error) {
	signature := request.Header.Get("X-Twilio-Signature")
	signed := func(token string) bool {
		return token != "" && signedByTwilio(token, signature, s.PublicURL, request.URL, form)
	}
	var args store.Args
	query := `SELECT space FROM telephony_settings WHERE account_sid <> ''`
	if sid := form.Get("AccountSid"); isSID(sid, "AC") {
		query += args.AndEqual("account_sid", sid)
	}
	spaces, err := store.All(ctx, s.DB, store.Itself[op.Space], query, args...)
	if err != nil {
		return nil, err
	}
	for _, space := range spaces {
		settings, err := s.settings(ctx, s.DB, space, "")
		if err != nil {
			return nil, err
		}
		if signed(settings.AuthToken) {
			owners = append(owners, space)
		}
	}
	if signed(s.Server.TwilioAuthToken) {
		owners = append(owners, op.NoSpace)
	}
	return owners, nil
}

// signedByTwilio checks the HMAC of the URL and the sorted form. Twilio signs the URL sometimes with its port
// and sometimes without.
func signedByTwilio(token, signature, origin, target string, form url.Values) bool {
	base, err := url.Parse(origin)
	if err != nil {
		return false
	}
	other := strings.TrimSuffix(origin, ":"+base.Port())
	if base.Port() == "" {
		other += map[string]string{"http": ":80", "https": ":443"}[base.Scheme]
	}
	return slices.ContainsFunc([]string{origin, other}, func(origin string) bool {
		mac := hmac.New(sha1.New, []byte(token))
		mac.Write([]byte(origin + target))
		for _, name := range slices.Sorted(maps.Keys(form)) {
			for _, value := range slices.Sorted(slices.Values(form[name])) {
				mac.Write([]byte(name + value))
			}
		}
		return hmac.Equal([]byte(signature), base64.StdEncoding.AppendEncode(nil, mac.Sum(nil)))
	})
}
