package dashboard

import (
	"net/netip"
	"slices"

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/request"
	"errand/internal/functions/telephony"
)

// A voicePlatform is a way for phone calls to reach an agent, and what it still lacks.
type voicePlatform struct {
	Name    string
	Missing []voiceStep
}

// A voiceStep is something to set up. Path leads to the page for it, if there is one.
type voiceStep struct{ Text, Path string }

// voiceSetup says what is missing before these functions of an agent work on each platform.
func voiceSetup(v *visit, a agent.Agent, functions request.Set) []voicePlatform {
	// One with a URL of its own leaves the phone call to that server.
	actsItself := func(kinds ...request.Key) bool {
		return slices.ContainsFunc(functions, func(f request.Function) bool { return f.Value.URL == "" && slices.Contains(kinds, f.Kind()) })
	}
	texts := slices.ContainsFunc(functions, func(f request.Function) bool { return f.Kind() == request.SendSMS })
	settings := load(v, telephony.GetTelephonyOp, nil)
	noTwilio, noKey := settings.Uses == "none", may(v, access.ListKeysOp) && !hasKeyFor(v, a.ID)

	address := stepIf(!isReachable(v.PublicURL.Hostname()), "A public address, set with --public-url. It cannot reach "+v.PublicURL.Host, "")
	key := stepIf(noKey, "A key for this agent", "/connect")
	keyOrSignature := stepIf(noKey && a.RetellAPIKey == "", "A key for this agent, or Retell's own API key in the agent's settings", "/connect")
	twilioForTexts := stepIf(noTwilio && actsItself(request.SendSMS), "A Twilio account, to send texts", "/settings/telephony")
	twilio := stepIf(noTwilio && actsItself(request.SendSMS, request.TransferCall, request.EndCall), "A Twilio account, to act on the call", "/settings/telephony")
	consent := stepIf(texts && settings.Consent != "spoken", "Consent to texts: give the call variable sms_consent, or take the model's word", "/settings/telephony")
	return []voicePlatform{
		{"Vapi", slices.Concat(address, key, twilioForTexts, consent)},
		{"Retell", slices.Concat(address, keyOrSignature, twilio, consent)},
		{"Twilio alone", slices.Concat(key, twilio, consent)},
	}
}

func stepIf(missing bool, text, path string) []voiceStep {
	if !missing {
		return nil
	}
	return []voiceStep{{text, path}}
}

func isReachable(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsGlobalUnicast() && !address.IsPrivate()
	}
	return host != "localhost"
}

// hasKeyFor tells whether a key that the person can see may run an agent's functions.
func hasKeyFor(v *visit, id string) bool {
	return slices.ContainsFunc(v.Names().Keys(), func(key access.Key) bool {
		return key.Kind == op.ByKey && key.State() == "active" && key.Scopes.Has(op.FunctionsRun) && (key.Agent == "" || key.Agent == id)
	})
}
