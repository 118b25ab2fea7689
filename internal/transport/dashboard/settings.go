package dashboard

import "errand/internal/core/op"

func account(v *visit) error { return v.page("account", "Account", nil) }

func providers(v *visit) error {
	if err := v.Caller.Need(op.AuditView); err != nil {
		return err
	}
	return v.page("providers", "Providers", v.Providers)
}
