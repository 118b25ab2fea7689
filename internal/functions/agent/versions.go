package agent

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// keptVersions is how many versions of an agent can be restored. Each is a whole copy.
const keptVersions = 100

// A Version is one saved state of an agent.
type Version struct {
	Version   int64      `json:"version"`
	CreatedAt store.Time `json:"created_at"`
	Actor     string     `json:"actor" jsonschema:"The key's name or the person's email address. Empty for a version from before history was kept."`
	Changes   []Change   `json:"changes" jsonschema:"What differs from the version before."`

	sealedChanges string
}

// VersionsQuery asks for a page of an agent's versions.
type VersionsQuery struct {
	Ref
	op.Paging
}

// Versions is a page of versions, newest first.
type Versions struct {
	Versions []Version `json:"versions"`
	op.More
}

func (s *Service) listVersions(ctx context.Context, c *op.Caller, in VersionsQuery) (out Versions, err error) {
	if err := s.Find(ctx, c.Space, in.ID); err != nil {
		return out, err
	}
	a := &saved{Summary: Summary{ID: in.ID}, space: c.Space}
	out.Versions, out.More, err = op.Page(in.Paging, func(v Version) int64 { return v.Version }, func(below int64, limit int) ([]Version, error) {
		return s.versions(ctx, s.DB, a, `version < $2 ORDER BY version DESC LIMIT $3`, below, limit)
	})
	return out, err
}

// versions reads those of an agent's versions that meet a condition, whose arguments start at $2.
func (s *Service) versions(ctx context.Context, q store.Querier, a *saved, condition string, args ...any) ([]Version, error) {
	versions, err := store.All(ctx, q, func(v *Version) []any { return []any{&v.Version, &v.CreatedAt, &v.Actor, &v.sealedChanges} },
		`SELECT version, created_at, actor, changes FROM agent_versions WHERE agent_id = $1 AND `+condition, append([]any{a.ID}, args...)...)
	if err != nil {
		return nil, err
	}
	for i := range versions {
		v := &versions[i]
		v.Changes = []Change{}
		if v.sealedChanges == "" {
			continue
		}
		if err := s.open(v.sealedChanges, a.label(), &v.Changes); err != nil {
			return nil, err
		}
	}
	return versions, nil
}

// keepVersion adds the version that has just been written to the agent's history.
func (s *Service) keepVersion(ctx context.Context, tx *store.Tx, a *saved, actor string, changes []Change) error {
	plain, err := json.Marshal(append([]Change{}, changes...))
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO agent_versions (agent_id, version, created_at, actor, changes, config)
		SELECT id, version, updated_at, $2, $3, config FROM agents WHERE id = $1`, a.ID, actor, s.Box.Seal(plain, a.label()))
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		DELETE FROM agent_versions WHERE agent_id = $1
		AND version <= (SELECT version FROM agent_versions WHERE agent_id = $1 ORDER BY version DESC LIMIT 1 OFFSET $2)`, a.ID, keptVersions)
	return err
}

// Restore asks for an earlier version to become the next one.
type Restore struct {
	Ref
	Version     int64 `json:"version"`
	RemoveGates bool  `json:"remove_gates,omitempty" jsonschema:"Also take needs_approval off the tools that did not have it in that version."`
	DryRun      bool  `json:"dry_run,omitempty" jsonschema:"Answer with the changes, and save nothing."`
}

// restoreVersion leaves the agent's name and its Retell key alone: they tie it to things outside errand.
func (s *Service) restoreVersion(ctx context.Context, c *op.Caller, in Restore) (Agent, error) {
	latest, err := s.version(ctx, cacheKey{c.Space, in.ID})
	if err != nil {
		return Agent{}, err
	}
	// A version that changed nothing is not stored: it equals the one before.
	sealed, err := store.Value[string](ctx, s.DB,
		`SELECT config FROM agent_versions WHERE agent_id = $1 AND version <= $2 ORDER BY version DESC LIMIT 1`, in.ID, in.Version)
	if errors.Is(err, store.ErrNoRows) || in.Version > latest {
		return Agent{}, op.NotFound("The agent has no version %d; its last %d are kept", in.Version, keptVersions)
	}
	if err != nil {
		return Agent{}, err
	}
	return s.change(ctx, c, in.ID, basis{dryRun: in.DryRun}, func(a *saved) (warnings []string, err error) {
		var old config
		if err := s.open(sealed, a.label(), &old); err != nil {
			return nil, err
		}
		if !in.RemoveGates {
			warnings = old.gateLike(a.config)
		}
		old.Retell = a.Retell
		a.config = old
		return warnings, nil
	})
}

// gateLike holds for approval each tool that is held in present, also under another name, and warns of each.
func (c *config) gateLike(present config) (warnings []string) {
	for _, f := range present.APITools {
		if !f.Value.NeedsApproval {
			continue
		}
		for i, earlier := range c.APITools {
			sameEndpoint := earlier.Value.URL == f.Value.URL && earlier.Value.Method == f.Value.Method
			isSame := earlier.Name == f.Name || sameEndpoint && present.indexOf(earlier.Name) < 0
			if isSame && !earlier.Value.NeedsApproval {
				c.APITools[i].Value.NeedsApproval = true
				warnings = append(warnings, earlier.Name+" still needs approval; to remove that too, restore with remove_gates")
			}
		}
	}
	for i, earlier := range c.Servers {
		warnings = append(warnings, c.Servers[i].keepGates(present.serverLike(earlier))...)
	}
	return warnings
}

// serverLike gives the server of other's name, or else the one at its address, or the zero Server.
func (c config) serverLike(other Server) Server {
	i := slices.IndexFunc(c.Servers, func(s Server) bool { return s.URL == other.URL && s.Command == other.Command })
	if i < 0 || c.serverIndex(other.Name) >= 0 {
		return c.server(other.Name)
	}
	return c.Servers[i]
}
