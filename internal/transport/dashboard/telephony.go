package dashboard

import (
	"errand/internal/functions/telephony"
)

type telephonyPage struct {
	telephony.Shown
	// The page shows one of these two lists at a time.
	Texts   telephony.Texts
	OptOuts telephony.OptOuts
}

func telephonySettings(v *visit) error {
	page := telephonyPage{Shown: load(v, telephony.GetTelephonyOp, nil)}
	if v.Value("list") == "texts" {
		page.Texts = loadIfAllowed(v, telephony.ListTextsOp, v.params("cursor"))
	} else {
		page.OptOuts = loadIfAllowed(v, telephony.ListOptOutsOp, v.params("cursor"))
	}
	return v.page("telephony", "Telephony", page)
}

func updateTelephony(v *visit) error {
	change := v.edited("account_sid", "auth_token", "from", "base_url", "consent", "quiet_from", "quiet_until", "texts_per_hour", "texts_per_day")
	if _, err := call(v, telephony.UpdateTelephonyOp, change); err != nil {
		return err
	}
	return v.done("/settings/telephony", "Telephony settings saved.")
}
