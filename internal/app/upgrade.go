package app

import (
	"context"
	"fmt"
	"maps"

	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// boxOpener unlocks the stored credentials during a migration, for the steps that need them.
type boxOpener func(context.Context, *store.Tx) (*secret.Box, error)

// goSteps gathers the Go parts of the migrations from the features that own the data.
func (s Storage) goSteps() store.GoSteps {
	steps := store.GoSteps{}
	for _, feature := range []func(boxOpener) store.GoSteps{functionSteps, recordSteps, researchSteps} {
		maps.Copy(steps, feature(s.openBoxForUpgrade))
	}
	return steps
}

func (s Storage) openBoxForUpgrade(ctx context.Context, tx *store.Tx) (box *secret.Box, err error) {
	key := s.SecretKey
	switch {
	case s.standInBox != nil:
		return s.standInBox, nil
	case key == "" && tx.Postgres:
		return nil, fmt.Errorf("%w for this upgrade: pass --secret-key", errNoKey)
	case key == "":
		if key, err = s.keyFromFile(false); err != nil {
			return nil, err
		}
	}
	return openBox(ctx, tx, key)
}
