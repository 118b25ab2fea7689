package dashboard

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/functions/importer"
	"errand/internal/functions/openapi"
	"errand/internal/functions/request"
)

// openAPIForm has the menus of the form that imports an OpenAPI document.
type openAPIForm struct {
	Agents      []agent.Summary
	Credentials []credential.Credential
}

// openAPIOperations is what a document gives with the form's settings.
type openAPIOperations struct {
	importer.OpenAPIOut
	Needed []neededCredential
	Ticked map[string]bool
}

// importWords puts the form's labels in place of the arguments that the importer's warnings recommend.
var importWords = strings.NewReplacer(" in credentials", " under “Keys and tokens”", " in arguments", " under “Not credentials”")

// readOpenAPI runs for the list and again for the save, so that what is saved follows the fields as they stand then.
func readOpenAPI(v *visit) (found openAPIOperations, err error) {
	document, field := v.r.PostForm.Get("document"), "document"
	if v.Value("filename") != "" {
		file, err := io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, openapi.MaxBytes))
		if err != nil {
			return found, err
		}
		document, field = string(file), "file"
	}
	in := importer.OpenAPIIn{Document: request.String(document), BaseURL: v.Value("base_url"), Credential: v.Value("credential")}
	in.Arguments = strings.Fields(strings.ReplaceAll(v.Value("arguments"), ",", " "))
	if in.Credentials, err = v.lines("credentials"); err != nil {
		return found, err
	}
	found.OpenAPIOut, err = call(v, importer.FromOpenAPIOp, in)
	if refusal, ok := errors.AsType[*op.Error](err); ok && fieldOf(refusal) == "document" {
		return found, refusal.With("field", field)
	}
	if err != nil {
		return found, err
	}
	found.Needed, found.Warnings = neededFor(v, found.Credentials, found.Warnings)
	for i, warning := range found.Warnings {
		found.Warnings[i] = v.plain(importWords.Replace(warning))
	}
	found.Ticked = map[string]bool{}
	for _, name := range v.r.Form["functions"] {
		found.Ticked[name] = true
	}
	return found, nil
}

func listOperations(v *visit) error {
	found, err := readOpenAPI(v)
	if err != nil {
		return err
	}
	return v.fragment("new-function", "operations", found)
}

func saveOperations(v *visit) error {
	found, err := readOpenAPI(v)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(found.Functions, func(f request.Function) bool { return !found.Ticked[f.Name] })
	switch {
	case len(found.Ticked) == 0:
		return op.Invalid("Tick the operations that you want")
	case len(chosen) < len(found.Ticked):
		return op.Invalid("With these settings, some of the ticked operations give no function. List the operations again to see why")
	}
	_, warnings, err := storeNeeded(v, found.Needed, chosen)
	if err != nil {
		return err
	}
	in := agent.SaveFunctions{Replace: v.Value("replace") != ""}
	for _, f := range chosen {
		in.Functions = append(in.Functions, draftOf(f).JSON())
	}
	return saveFunctions(v, in, warnings...)
}
