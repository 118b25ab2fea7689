package telephony

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// The checks that a text must pass, in order.
const (
	checkRecipient  = "recipient"
	checkConsent    = "consent"
	checkOptOut     = "opt_out"
	checkQuietHours = "quiet_hours"
	checkRate       = "rate_cap"
)

func refuse(check, format string, args ...any) *op.Error {
	return op.Conflict("The text was not sent (%s): %s", check, fmt.Sprintf(format, args...)).With("check", check)
}

// parties finds the number of the person on the call, and the number at our end. No argument can name either.
func parties(ctx context.Context, a *action) (person, ours string, err error) {
	person, ours = a.variables.Get("from_number").String(), a.variables.Get("to_number").String()
	direction := strings.ToLower(a.variables.Get("direction").String())
	described := person != "" || ours != ""
	// Twilio is asked when the runtime leaves something open. A model's call_sid never overrules the runtime's numbers.
	if a.onTwilio() && (!described || direction == "" && a.variables.Get("call_sid").Exists()) {
		call, err := liveCall(ctx, a)
		if err != nil {
			return "", "", err
		}
		person, ours, direction = call.Get("from").Str, call.Get("to").Str, call.Get("direction").Str
	}
	if strings.HasPrefix(direction, "outbound") || direction == "trunking-terminating" {
		person, ours = ours, person
	}
	number, ok := e164(person)
	switch {
	case person == "":
		return "", "", refuse(checkRecipient, "nothing says who is on the call; the runtime must give the call variable from_number, or a Twilio call_sid")
	case !ok:
		return "", "", refuse(checkRecipient, "the caller's number, %.40q, is not one that takes texts", person)
	}
	return number, ours, nil
}

func liveCall(ctx context.Context, a *action) (call gjson.Result, err error) {
	reply, err := a.twilio.onCall(ctx, a.callSID(), nil)
	if err != nil {
		return call, err
	}
	if reply.Problem != "" {
		return call, reply.Failure().With("check", checkRecipient)
	}
	call = gjson.ParseBytes(reply.Body)
	if status := call.Get("status").Str; status != "in-progress" && status != "ringing" {
		return call, refuse(checkRecipient, "the call is not in progress; its status is %.20s", status)
	}
	return call, nil
}

// Whose word says that a person agreed to texts.
const (
	consentVariable = "call_variable"
	consentSpoken   = "spoken"
)

// consent says how the person agreed. A model's no always counts. Its yes, which nothing can check, counts only
// where the runtime is silent and the workspace has chosen to take it.
func consent(a *action) (source string, err error) {
	known, heard := a.variables.Get("sms_consent"), a.arguments.Get("consent").Type
	switch {
	case known.Bool() && heard != gjson.False:
		return consentVariable, nil
	case known.Bool():
	case known.Type != gjson.Null:
		return "", refuse(checkConsent, "the call variable sms_consent says that this person has not agreed to texts")
	case a.settings.Consent != consentSpoken:
		return "", refuse(checkConsent, "no consent of this person is on record, and no argument can give it. "+
			"The runtime must set the call variable sms_consent, or an admin must set the telephony setting consent to spoken")
	case !a.function.Declares("consent"):
		return "", refuse(checkConsent, "nothing says that this person has agreed to texts: the tool has no parameter consent, and the call no variable sms_consent")
	case heard == gjson.True:
		return consentSpoken, nil
	}
	return "", refuse(checkConsent, "the caller has not agreed to a text. Ask them, and only if they agree call this again with consent: true")
}

// checkQuiet refuses when it is night in any zone that the recipient may be in.
func checkQuiet(settings Settings, number, zone string, now time.Time) error {
	if settings.QuietFrom == settings.QuietUntil {
		return nil
	}
	zones := []string{zone}
	if zone == "" {
		zones = zonesOf(number)
	}
	unknown := refuse(checkQuietHours, "the recipient's time zone is unknown; the runtime must give the call variable timezone, such as Europe/Berlin")
	if zones == nil {
		return unknown
	}
	for _, name := range zones {
		location, err := time.LoadLocation(name)
		if err != nil {
			return unknown
		}
		clock := now.In(location).Format(clockLayout)
		afterStart, beforeEnd := clock >= settings.QuietFrom, clock < settings.QuietUntil
		if overnight := settings.QuietFrom > settings.QuietUntil; afterStart && beforeEnd || overnight && (afterStart || beforeEnd) {
			return refuse(checkQuietHours, "it is %s in %s, where the recipient may be, and no text goes out from %s to %s",
				clock, name, settings.QuietFrom, settings.QuietUntil)
		}
	}
	return nil
}

func checkNotOptedOut(ctx context.Context, tx *store.Tx, a *action, number string) error {
	owner := a.caller.Space
	if a.twilio != nil {
		owner = a.twilio.owner
	}
	optOuts, err := store.Value[int](ctx, tx,
		`SELECT count(*) FROM sms_recipients WHERE space IN ($1, $2) AND number = $3 AND opted_out_at IS NOT NULL`, a.caller.Space, owner, number)
	if err == nil && optOuts > 0 {
		return errOptedOut()
	}
	return err
}

func errOptedOut() error { return refuse(checkOptOut, "this number has opted out of texts") }

func checkRateCap(ctx context.Context, tx *store.Tx, a *action, number string, now time.Time) error {
	const day = 24 * time.Hour
	recent, err := store.All(ctx, tx, store.Itself[store.Time],
		`SELECT created_at FROM texts WHERE space = $1 AND number = $2 AND created_at > $3 AND status <> $4 ORDER BY created_at DESC`,
		a.caller.Space, number, store.At(now.Add(-day)), textFailed)
	if err != nil {
		return err
	}
	// The wait until the oldest text that fills a cap leaves its window.
	waitFor := func(most int, window time.Duration) time.Duration {
		if len(recent) < most {
			return 0
		}
		return recent[most-1].Add(window).Sub(now)
	}
	perHour, perDay := a.settings.TextsPerHour, a.settings.TextsPerDay
	if wait := max(waitFor(perHour, time.Hour), waitFor(perDay, day)); wait > 0 {
		return op.RateLimited(wait, "The text was not sent (%s): one number gets at most %d texts an hour and %d a day",
			checkRate, perHour, perDay).With("check", checkRate)
	}
	return nil
}
