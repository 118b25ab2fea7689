package research

import (
	"context"
	"errors"
	"strings"

	"errand/internal/core/op"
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

const recipeColumns = `id, url, entity, guidance, recipe, updated_at`

func (r *StoredRecipe) columns() []any {
	return []any{&r.ID, &r.URL, &r.Entity, &r.Guidance, store.JSON(&r.Recipe), &r.UpdatedAt}
}

func topicOf(entity string) string { return strings.Join(crawl.Keywords(entity), " ") }

// writeRecipe returns the recipe's id. What a run learns never replaces what a person pinned.
func writeRecipe(ctx context.Context, tx *store.Tx, space op.Space, r StoredRecipe) (int64, error) {
	id, err := store.Value[int64](ctx, tx, `
		INSERT INTO recipes (space, url, entity, topic, guidance, pinned, recipe, updated_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (space, url, topic, guidance) DO UPDATE SET pinned = $6, recipe = $7, updated_at = $8 WHERE $6 OR NOT recipes.pinned
		RETURNING id`,
		space, r.URL, r.Entity, topicOf(r.Entity), r.Guidance, r.Recipe.Pinned, store.JSON(r.Recipe), r.UpdatedAt)
	if errors.Is(err, store.ErrNoRows) {
		return 0, nil
	}
	return id, err
}

// recipeFor gives the recipe to start a source with, or nil. A person's comes first, then the one
// that the refreshed run used, which keeps its field names, then the one last learnt.
func (s *Service) recipeFor(ctx context.Context, space op.Space, src source, a aim) (*extract.Recipe, error) {
	stored, err := store.One(ctx, s.DB, (*StoredRecipe).columns, `
		SELECT `+recipeColumns+` FROM recipes WHERE space = $1 AND url = $2
		AND (topic = $3 AND guidance = $4 OR pinned AND topic IN ($3, '') AND guidance IN ($4, ''))
		ORDER BY pinned DESC, topic DESC, guidance DESC LIMIT 1`, space, src.URL, topicOf(a.Entity), a.Guidance)
	if err != nil && !errors.Is(err, store.ErrNoRows) {
		return nil, err
	}
	inherited := src.Cursor.Recipe
	if inherited != nil && !inherited.Pinned && (stored.Recipe == nil || !stored.Recipe.Pinned) {
		return inherited, nil
	}
	return stored.Recipe, nil
}

// earlierSources gives the addresses where the space last found lists of entity.
func (s *Service) earlierSources(ctx context.Context, space op.Space, entity string) ([]string, error) {
	const limit = 3
	return store.All(ctx, s.DB, store.Itself[string], `
		SELECT url FROM recipes WHERE space = $1 AND topic = $2 AND topic <> '' ORDER BY updated_at DESC, id LIMIT $3`, space, topicOf(entity), limit)
}

// RecipeQuery picks stored recipes.
type RecipeQuery struct {
	URL string `json:"url,omitempty" jsonschema:"Only the recipes of this source."`
	op.Paging
}

// Recipes is one page of stored recipes.
type Recipes struct {
	Recipes []StoredRecipe `json:"recipes"`
	op.More
}

func (s *Service) listRecipes(ctx context.Context, c *op.Caller, in RecipeQuery) (out Recipes, err error) {
	if in.URL != "" {
		if in.URL, err = checkURL("url", in.URL); err != nil {
			return out, err
		}
	}
	out.Recipes, out.More, err = op.Page(in.Paging, func(r StoredRecipe) int64 { return r.ID }, func(below int64, limit int) ([]StoredRecipe, error) {
		return store.All(ctx, s.DB, (*StoredRecipe).columns, `
			SELECT `+recipeColumns+` FROM recipes WHERE space = $1 AND id < $2 AND $3 IN ('', url) ORDER BY id DESC LIMIT $4`, c.Space, below, in.URL, limit)
	})
	return out, err
}

// Correction is a person's recipe for a list.
type Correction struct {
	URL      string         `json:"url" jsonschema:"The source's address, as its receipt gives it."`
	Entity   string         `json:"entity,omitempty" max:"200" jsonschema:"Left out, the recipe holds for whatever is asked of this address."`
	Guidance string         `json:"guidance,omitempty" max:"500"`
	Recipe   extract.Recipe `json:"recipe"`
}

func (s *Service) correctRecipe(ctx context.Context, c *op.Caller, in Correction) (StoredRecipe, error) {
	address, err := checkURL("url", in.URL)
	if err != nil {
		return StoredRecipe{}, err
	}
	if err := in.Recipe.Validate(); err != nil {
		return StoredRecipe{}, op.Invalid("recipe: %v", err).With("field", "recipe")
	}
	in.Recipe.Pinned = true
	r := StoredRecipe{URL: address, Entity: in.Entity, Guidance: in.Guidance, Recipe: &in.Recipe, UpdatedAt: store.Now()}
	err = s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		r.ID, err = writeRecipe(ctx, tx, c.Space, r)
		return err
	})
	return r, err
}

// RecipeRef names a stored recipe.
type RecipeRef struct {
	ID int64 `json:"recipe_id"`
}

func (s *Service) deleteRecipe(ctx context.Context, c *op.Caller, in RecipeRef) (op.None, error) {
	deleted, err := s.DB.Exec(ctx, `DELETE FROM recipes WHERE space = $1 AND id = $2`, c.Space, in.ID)
	if err == nil && deleted == 0 {
		err = op.NotFound("Recipe not found")
	}
	return op.None{}, err
}
