package request

import (
	_ "embed"
	"encoding/json"
	"slices"
)

//go:embed catalog.json
var catalogJSON []byte

// Catalog is what there is to start a function from.
type Catalog struct {
	Tools      []Template `json:"tools"`
	ExtraTools []Template `json:"extra_tools"`
	Keys       []Key      `json:"keys"`
	Methods    []string   `json:"methods"`
}

// Template is a function to copy and fill in.
type Template struct {
	Key      Key      `json:"key"`
	Title    string   `json:"title"`
	Summary  string   `json:"summary"`
	Function Function `json:"template"`
}

// NewCatalog returns a copy that the caller may change.
func NewCatalog() Catalog {
	catalog := Catalog{Keys: slices.Clone(Keys), Methods: slices.Clone(Methods)}
	if err := json.Unmarshal(catalogJSON, &catalog); err != nil {
		panic(err) // the file is part of the program
	}
	return catalog
}

// TemplateFor returns the catalog's function for one of Keys.
func TemplateFor(key Key) Function {
	catalog := NewCatalog()
	templates := slices.Concat(catalog.Tools, catalog.ExtraTools)
	return templates[slices.IndexFunc(templates, func(t Template) bool { return t.Key == key })].Function
}
