package dashboard

import (
	"encoding/json"
	"net/url"

	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/extract"
)

type recipesPage struct {
	research.Recipes
	Blank extract.Field
}

// sourceRecipes shows how one source of a run is read: a recipe for each thing that was asked of it.
func sourceRecipes(v *visit) error {
	load[research.Digest](v, "get_session", v.params("session_id"))
	page := recipesPage{Recipes: load[research.Recipes](v, "list_recipes", v.params("url", "cursor"))}
	if len(page.Recipes.Recipes) == 0 {
		page.Recipes.Recipes = []research.StoredRecipe{{URL: v.Value("url"), Recipe: new(extract.Recipe)}}
	}
	return v.page("recipes", "Recipe", page)
}

func correctRecipe(v *visit) error {
	recipe, err := editedRecipe(v.r.PostForm)
	if err != nil {
		return op.Invalid("The form cannot be read: %v", err)
	}
	correction := research.Correction{URL: v.Value("url"), Entity: v.Value("entity"), Guidance: v.Value("guidance"), Recipe: recipe}
	if _, err := call[research.StoredRecipe](v, "correct_recipe", correction); err != nil {
		return err
	}
	return v.done("/research/"+url.PathEscape(v.Value("session_id")), "Recipe saved. Refresh to read the rows with it.")
}

// editedRecipe applies a form to the recipe that it showed, which keeps the settings that have no control.
func editedRecipe(form url.Values) (r extract.Recipe, err error) {
	if err := json.Unmarshal([]byte(form.Get("original")), &r); err != nil {
		return r, err
	}
	r.Records, r.Fields = form.Get("records"), nil
	r.Unread = 0 // or a removed field would be learnt again
	originals, names, selectors, types := form["f_original"], form["f_name"], form["f_selector"], form["f_type"]
	for i := range min(len(originals), len(names), len(selectors), len(types)) {
		var f extract.Field
		if err := json.Unmarshal([]byte(originals[i]), &f); err != nil {
			return r, err
		}
		if selectors[i] != f.Selector {
			f = extract.Field{Selector: selectors[i], Convention: f.Convention} // the rest told where in the old element to read
		}
		f.Name, f.Type = names[i], types[i]
		r.Fields = append(r.Fields, f)
	}
	return r, nil
}
