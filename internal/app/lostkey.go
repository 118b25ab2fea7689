package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"errand/internal/core/once"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/functions/telephony"
	"errand/internal/research/session"
)

// secretHolders are the features that seal values. Each leaves its data usable without them.
var secretHolders = []func(ctx context.Context, tx *store.Tx, fresh *secret.Box) error{
	agent.DropSecrets,
	once.DropSecrets,
	webhook.DropSecrets,
	telephony.DropSecrets,
	credential.DropSecrets,
	session.DropSecrets,
}

// ResetKey carries on after the secret key is lost: it drops all that the key encrypted, and starts a new key.
// If that is the data directory's own, it returns the file. Interrupted, it can be run again.
func (s Storage) ResetKey(ctx context.Context) (keyFile string, err error) {
	// Opening may upgrade the data without its key, which cannot be taken back, so this refusal comes first.
	if s.SecretKey == "" && s.DatabaseURL != "" {
		return "", errors.New("give the new key as --secret-key, such as one from `openssl rand -hex 32`")
	}
	fresh := secret.NewBox()
	db, err := s.openExisting(ctx)
	if errors.Is(err, errNoKey) || errors.Is(err, errOtherKey) { // an upgrade asked for it
		s.standInBox = fresh
		db, err = s.openExisting(ctx)
	}
	if err != nil {
		return "", err
	}
	defer db.Close()
	if served, err := db.Served(ctx); err != nil || served {
		return "", cmp.Or(err, errors.New("stop every server first"))
	}
	if s.SecretKey == "" {
		dir, _ := s.Dir() // it has just been opened
		keyFile = filepath.Join(dir, SecretKeyFile)
		if s.SecretKey, err = s.keyFromFile(true); err != nil {
			return "", err
		}
	}
	locked, err := fresh.Lock(s.SecretKey)
	if err != nil {
		return "", err
	}
	return keyFile, db.Tx(ctx, func(tx *store.Tx) error {
		if _, err := openBox(ctx, tx, s.SecretKey); !errors.Is(err, errOtherKey) {
			return cmp.Or(err, errKeyWorks)
		}
		for _, drop := range secretHolders {
			if err := drop(ctx, tx, fresh); err != nil {
				return err
			}
		}
		return remember(ctx, tx, boxSetting, locked)
	})
}

var errKeyWorks = errors.New("the secret key still opens this data, so nothing was dropped; rotate-key changes a key that you have")
