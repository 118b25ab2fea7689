package credential

import (
	"context"
	"errors"
	"fmt"
	"time"

	"errand/internal/base/retry"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

const (
	// fetchTimeout is long, since giving up on a refresh that the provider did carry out loses the new refresh token.
	fetchTimeout = 30 * time.Second
	// leaseFor is how long other servers wait for one that may have died.
	leaseFor = fetchTimeout + 5*time.Second
	// pollEvery is how often they look whether it has finished.
	pollEvery = 50 * time.Millisecond
	// renewEarly keeps a token from expiring on its way, or by another clock.
	renewEarly = time.Minute
)

// token is what a token endpoint gave.
type token struct {
	Access  string `json:"access,omitempty"`
	Refresh string `json:"refresh,omitempty"`
	// RenewAt is zero for a token that is good until an API refuses it.
	RenewAt store.Time `json:"renew_at"`
	// ClientAuth is the way in which the endpoint accepted the client's secret.
	ClientAuth string `json:"client_auth,omitempty"`
}

func (t token) usable() bool { return t.Access != "" && !t.RenewAt.Passed() }

// renew gives the credential with a token other than spent. All the calls of this process wait for one renewal, which
// outlives them: a refresh token that has been rotated must be stored even if nobody waits for it any more.
func (s *Service) renew(ctx context.Context, e *entry, spent string) (*stored, error) {
	renewal := e.renewals.DoChan(spent, func() (any, error) {
		s.renewing.RLock()
		defer s.renewing.RUnlock()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*leaseFor)
		defer cancel()
		return s.renewOnce(ctx, e, spent)
	})
	select {
	case <-ctx.Done():
		return nil, op.Errorf(op.CodeUpstream, "The credential %s got no token in time, so the request was not carried out", e.name)
	case done := <-renewal:
		return done.Val.(*stored), done.Err
	}
}

// Close waits for the renewals under way, so that what they fetch is stored.
func (s *Service) Close() {
	s.renewing.Lock()
	defer s.renewing.Unlock()
}

// renewOnce fetches a token, unless another server does or has done.
func (s *Service) renewOnce(ctx context.Context, e *entry, spent string) (*stored, error) {
	for {
		c, err := s.load(ctx, e, 0)
		switch {
		case err != nil:
			return nil, err
		case c.token.usable() && c.token.Access != spent:
			return c, nil
		case c.Status != Ready:
			return nil, c.errNotReady()
		case !c.lease.IsZero() && !c.lease.Passed():
			time.Sleep(pollEvery)
			continue
		}
		lease := store.In(leaseFor)
		taken, err := s.DB.Exec(ctx, `UPDATE credentials SET lease = $1, version = version + 1 WHERE id = $2 AND version = $3`, lease, c.ID, c.version)
		if err != nil {
			return nil, err
		}
		if taken == 0 {
			continue
		}
		// A provider may hand out the same token again, so the one just stored is not compared with spent.
		if err := s.fetchAndStore(ctx, c, lease); err == nil {
			return s.load(ctx, e, 0)
		} else if !errors.Is(err, errSuperseded) {
			return nil, err
		}
	}
}

var errSuperseded = errors.New("the credential changed while its token was fetched")

// fetchAndStore does the work of whoever holds the lease.
func (s *Service) fetchAndStore(ctx context.Context, c *stored, lease store.Time) error {
	fresh, fetchErr := s.fetch(ctx, c)
	ended, _ := errors.AsType[*grantEndedError](fetchErr)
	keep := func(tx *store.Tx, now *stored) error {
		if !now.lease.Equal(lease.Time) {
			return errSuperseded
		}
		now.lease = store.Time{}
		switch {
		case fetchErr == nil:
			now.token = fresh
		case ended != nil:
			now.Status, now.Problem = NeedsPerson, ended.reason
			return s.announceNeedsPerson(ctx, tx, now)
		}
		return nil
	}
	now, err := s.change(ctx, c.space, c.ID, keep)
	for attempt := 1; isStorageFailure(err) && retry.Pause(ctx, attempt, nil); attempt++ { // the old refresh token may be void by now
		now, err = s.change(ctx, c.space, c.ID, keep)
	}
	switch {
	case err != nil:
		return err
	case ended != nil:
		return now.errNotReady()
	}
	return fetchErr
}

func isStorageFailure(err error) bool {
	return err != nil && op.CodeOf(err) == "" && !errors.Is(err, errSuperseded)
}

func (c *stored) errNotReady() error {
	return op.Errorf(op.CodeUnavailable, "The credential %s needs a person to connect it (`errand credentials connect %[1]s`, or the dashboard): %s", c.Name, c.Problem).
		With("credential", c.Name).With("credential_status", c.Status)
}

func (s *Service) announceNeedsPerson(ctx context.Context, tx *store.Tx, c *stored) error {
	return s.Announce(ctx, tx, c.space, webhook.Event{
		Type: webhook.CredentialNeedsPerson, Data: s.show(c), Link: s.PublicURL + c.page(),
		Summary: fmt.Sprintf("The credential %s has stopped working: %s. Its calls fail until someone connects it again.", c.Name, c.Problem),
	})
}
