package app

import (
	"context"
	"fmt"
	"slices"

	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

// What a new workspace can spend.
const (
	liveAllowance = 10 * money.Dollar
	playMoney     = 100 * money.Dollar
)

// CreateWorkspace adds a workspace, with its allowance and its sample set.
func (a *App) CreateWorkspace(ctx context.Context, name string) error {
	if err := a.Access.CreateWorkspace(ctx, name); err != nil {
		return err
	}
	return a.prepareWorkspaces(ctx)
}

// prepareWorkspaces makes the first workspace, and finishes any that is not ready.
func (a *App) prepareWorkspaces(ctx context.Context) error {
	return a.DB.Exclusive(ctx, "workspaces", func() error {
		all, err := a.Access.Workspaces(ctx)
		if err == nil && len(all) == 0 {
			if err := a.Access.CreateWorkspace(ctx, access.DefaultWorkspace); err != nil {
				return err
			}
			all, err = a.Access.Workspaces(ctx)
		}
		for _, w := range slices.DeleteFunc(all, func(w access.Workspace) bool { return w.Prepared }) {
			if err := a.prepare(ctx, w); err != nil {
				return fmt.Errorf("preparing the workspace %q: %w", w.Name, err)
			}
		}
		return err
	})
}

func (a *App) prepare(ctx context.Context, w access.Workspace) error {
	live, err := a.Access.Operator(ctx, w.Name)
	if err != nil {
		return err
	}
	test := live.InMode(true)
	err = a.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := a.Ledger.Grant(ctx, tx, live.Identity, allowanceRef(live.Space), liveAllowance, "Starting allowance"); err != nil {
			return err
		}
		return a.Ledger.Grant(ctx, tx, test.Identity, allowanceRef(test.Space), playMoney, "Play money")
	})
	if err != nil || a.Box == nil { // the samples hold a credential, and wait for a start that has the secret key
		return err
	}
	for _, add := range a.samples {
		if err := add(ctx, test); err != nil {
			return err
		}
	}
	return a.Access.MarkPrepared(ctx, w.ID)
}

func allowanceRef(space op.Space) string {
	return fmt.Sprintf("allowance_%d_%s", space.Workspace(), space.Mode())
}

// Welcome is what a server tells its operator as it starts.
type Welcome struct {
	// LiveKey and TestKey are set at the first start only.
	LiveKey, TestKey string
	// SetupLink is set until an owner has a password.
	SetupLink string
}

// Welcome makes the first keys, once, and the owner's set-up link.
func (a *App) Welcome(ctx context.Context) (w Welcome, err error) {
	operator, err := a.Access.Operator(ctx, access.DefaultWorkspace)
	if err != nil {
		return w, err
	}
	if w.SetupLink, err = a.Access.SetupLink(ctx, operator); err != nil {
		return w, err
	}
	err = a.DB.Exclusive(ctx, "welcome", func() error {
		if welcomed, err := setting(ctx, a.DB, welcomedSetting); err != nil || welcomed != "" {
			return err
		}
		for mode, text := range map[string]*string{"live": &w.LiveKey, "test": &w.TestKey} {
			key, err := op.Do[access.CreatedKey](ctx, a.Gate, operator.InMode(mode == "test"), op.ViaCLI, "create_key",
				access.NewKey{Name: "first " + mode + " key", Scopes: new(op.ForAgents)})
			if err != nil {
				return err
			}
			*text = key.Secret
		}
		return remember(ctx, a.DB, welcomedSetting, "yes")
	})
	return w, err
}
