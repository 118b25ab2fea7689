package research

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

// RecipeQuery picks stored recipes.
type RecipeQuery struct {
	URL string `json:"url,omitempty" jsonschema:"Only the recipes of this source."`
	op.Paging
}

// Recipes is one page of stored recipes.
type Recipes struct {
	Recipes []session.StoredRecipe `json:"recipes"`
	op.More
}

func (s *Service) listRecipes(ctx context.Context, c *op.Caller, in RecipeQuery) (out Recipes, err error) {
	if in.URL != "" {
		if in.URL, err = recipeURL(in.URL); err != nil {
			return out, err
		}
	}
	out.Recipes, out.More, err = op.Page(in.Paging, func(r session.StoredRecipe) int64 { return r.ID }, func(below int64, limit int) ([]session.StoredRecipe, error) {
		return store.All(ctx, s.DB, (*session.StoredRecipe).Columns, `
			SELECT `+session.RecipeColumns+` FROM recipes WHERE space = $1 AND id < $2 AND $3 IN ('', url) ORDER BY id DESC LIMIT $4`, c.Space, below, in.URL, limit)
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

func (s *Service) correctRecipe(ctx context.Context, c *op.Caller, in Correction) (session.StoredRecipe, error) {
	address, err := recipeURL(in.URL)
	if err != nil {
		return session.StoredRecipe{}, err
	}
	if err := in.Recipe.Validate(); err != nil {
		return session.StoredRecipe{}, op.Invalid("recipe: %v", err).With("field", "recipe")
	}
	in.Recipe.Pinned = true
	r := session.StoredRecipe{URL: address, Entity: in.Entity, Guidance: in.Guidance, Recipe: &in.Recipe, UpdatedAt: store.Now()}
	err = s.DB.Tx(ctx, func(tx *store.Tx) (err error) {
		r.ID, err = session.WriteRecipe(ctx, tx, c.Space, r)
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

// recipeURL is an address as recipes are stored under it, whether it was given with its credential or with the mask.
func recipeURL(address string) (string, error) {
	return session.CheckURL("url", new(crawl.Credentials).Take(address))
}
