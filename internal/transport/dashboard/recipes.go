package dashboard

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"errand/internal/core/op"
	"errand/internal/research"
	"errand/internal/research/extract"
	"errand/internal/research/session"
)

type recipePage struct {
	recipePreview
	// Stored is the workspace's copy of the recipe, if it has one.
	Stored research.StoredRecipe
	Blank  extract.Field
}

type recipePreview struct{ research.TriedRecipe }

// Fields are those that the recipe has read in any row.
func (p recipePreview) Fields() []string {
	fields := map[string]any{}
	for _, row := range p.Rows {
		maps.Copy(fields, row.Fields)
	}
	return slices.Sorted(maps.Keys(fields))
}

// Warnings name the fields that read nothing, or say that nothing could be tried.
func (p recipePreview) Warnings() (warnings []string) {
	if !p.PageStored {
		return []string{"The page is no longer stored, so the recipe could not be tried on it."}
	}
	for _, f := range p.Recipe.Fields {
		isRowsOwn := f.Name == "title" || f.Name == "url"
		if !isRowsOwn && !slices.Contains(p.Fields(), f.Name) {
			warnings = append(warnings, "“"+f.Name+"” is empty in the first "+count(len(p.Rows), "row")+" of the stored page.")
		}
	}
	return warnings
}

// sourceRecipe shows how this run reads one of its sources. Other questions may read the same address in other ways.
func sourceRecipe(v *visit) error {
	page := recipePage{recipePreview: recipePreview{load(v, research.TryRecipeOp, v.params("session_id", "url"))}}
	for _, stored := range load(v, research.ListRecipesOp, v.params("url")).Recipes {
		isOwn := session.TopicOf(stored.Entity) == session.TopicOf(page.Entity) && stored.Guidance == page.Guidance
		isGeneral := stored.Entity == "" && stored.Recipe.Pinned
		if (isOwn || isGeneral) && stored.Recipe.Pinned == page.Recipe.Pinned {
			page.Stored = stored
		}
	}
	return v.page("recipes", "Recipe", page)
}

// tryPostedRecipe reads the stored page with the form's recipe, and refuses one that finds no row there.
func (v *visit) tryPostedRecipe() (research.TriedRecipe, error) {
	recipe, err := editedRecipe(v.r.PostForm)
	if err != nil {
		return research.TriedRecipe{}, op.Invalid("The form cannot be read: %v", err)
	}
	tried, err := call(v, research.TryRecipeOp, research.RecipeTrial{SessionRef: v.sessionRef(), URL: v.Value("url"), Recipe: &recipe})
	if err == nil && tried.PageStored && tried.Total == 0 {
		err = op.Invalid("This finds no rows on the stored page, so it was not saved.").With("field", "records")
	}
	return tried, err
}

func tryRecipe(v *visit) error {
	tried, err := v.tryPostedRecipe()
	if err != nil {
		return err
	}
	return v.fragment("recipes", "preview", recipePreview{tried})
}

func correctRecipe(v *visit) error {
	tried, err := v.tryPostedRecipe()
	if err != nil {
		return err
	}
	if _, err := call(v, research.CorrectRecipeOp, tried.Correction); err != nil {
		return err
	}
	return v.done("/research/"+url.PathEscape(v.Value("session_id")), "Recipe saved. Refresh to read the rows with it.", recipePreview{tried}.Warnings()...)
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
