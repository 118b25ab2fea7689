package session

import (
	"context"
	"errors"
	"strings"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

// A StoredRecipe says how one list is read. It is also the workspace's memory of where lists are.
type StoredRecipe struct {
	ID        int64           `json:"id"`
	URL       string          `json:"url"`
	Entity    string          `json:"entity"`
	Guidance  string          `json:"guidance,omitempty"`
	Recipe    *extract.Recipe `json:"recipe"`
	UpdatedAt store.Time      `json:"updated_at"`
}

// RecipeColumns are the columns that StoredRecipe.Columns scans.
const RecipeColumns = `id, url, entity, guidance, recipe, updated_at`

func (r *StoredRecipe) Columns() []any {
	return []any{&r.ID, &r.URL, &r.Entity, &r.Guidance, store.JSON(&r.Recipe), &r.UpdatedAt}
}

// TopicOf is an entity in a form that its spellings share.
func TopicOf(entity string) string { return strings.Join(crawl.Keywords(entity), " ") }

// WriteRecipe returns the recipe's id. What a run learns never replaces what a person pinned.
func WriteRecipe(ctx context.Context, tx *store.Tx, space op.Space, r StoredRecipe) (int64, error) {
	id, err := store.Value[int64](ctx, tx, `
		INSERT INTO recipes (space, url, entity, topic, guidance, pinned, recipe, updated_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (space, url, topic, guidance) DO UPDATE SET pinned = $6, recipe = $7, updated_at = $8 WHERE $6 OR NOT recipes.pinned
		RETURNING id`,
		space, r.URL, r.Entity, TopicOf(r.Entity), r.Guidance, r.Recipe.Pinned, store.JSON(r.Recipe), r.UpdatedAt)
	if errors.Is(err, store.ErrNoRows) {
		return 0, nil
	}
	return id, err
}

// RecipeFor gives the recipe to start a source with, or nil. A person's comes first, then the one
// that the refreshed run used, which keeps its field names, then the one last learnt.
func RecipeFor(ctx context.Context, q store.Querier, space op.Space, src Source, a Aim) (*extract.Recipe, error) {
	stored, err := store.One(ctx, q, (*StoredRecipe).Columns, `
		SELECT `+RecipeColumns+` FROM recipes WHERE space = $1 AND url = $2
		AND (topic = $3 AND guidance = $4 OR pinned AND topic IN ($3, '') AND guidance IN ($4, ''))
		ORDER BY pinned DESC, topic DESC, guidance DESC LIMIT 1`, space, src.URL, TopicOf(a.Entity), a.Guidance)
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return nil, err
	}
	inherited := src.Cursor.Recipe
	if inherited != nil && !inherited.Pinned && (stored.Recipe == nil || !stored.Recipe.Pinned) {
		return inherited, nil
	}
	return stored.Recipe, nil
}

// EarlierSources gives the addresses where the space last found lists of entity,
// except those that need another run's credentials.
func EarlierSources(ctx context.Context, q store.Querier, space op.Space, entity string) ([]string, error) {
	const limit = 3
	return store.All(ctx, q, store.Itself[string], `
		SELECT url FROM recipes WHERE space = $1 AND topic = $2 AND topic <> '' AND url NOT LIKE $4 ORDER BY updated_at DESC, id LIMIT $3`,
		space, TopicOf(entity), limit, "%"+secret.Mask+"%")
}
