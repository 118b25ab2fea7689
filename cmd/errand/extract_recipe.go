package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"errand/internal/research/extract"
)

// loadRecipe pins the recipe: whoever passes one wants it used, not replaced in silence.
func loadRecipe(path string) (*extract.Recipe, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--recipe: %w", err)
	}
	recipe := &extract.Recipe{}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(recipe); err == nil {
		recipe.Pinned = true
		err = recipe.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the recipe in %s: %w", path, err)
	}
	return recipe, nil
}

func (c *extractCmd) keepRecipe(recipe *extract.Recipe) error {
	if recipe == nil || !c.ShowRecipe && c.SaveRecipe == "" {
		return nil
	}
	var text bytes.Buffer
	encoder := newPlainEncoder(&text)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(recipe); err != nil {
		return err
	}
	if c.ShowRecipe {
		fmt.Fprint(os.Stderr, text.String())
	}
	if c.SaveRecipe == "" {
		return nil
	}
	return os.WriteFile(c.SaveRecipe, text.Bytes(), 0o666)
}
