package dashboard

import (
	"net/http"
	"slices"
	"strings"

	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

type importsPage struct {
	records.Imports
	Object *record.Object
}

func importPage(v *visit, o *record.Object) error {
	if err := need(v, records.ImportRecordsOp); err != nil {
		return err
	}
	return v.page("import", "Import "+o.Plural, importsPage{load(v, records.ListImportsOp, v.params("cursor")), o})
}

type importResult struct {
	records.ImportReport
	Plural string
	// Targets are what a column can be read as.
	Targets []string
	// Problem is why the file cannot be imported as its columns are mapped.
	Problem string
}

// importRemedies point to the form's controls, where a refusal names an option of the API.
var importRemedies = strings.NewReplacer(
	"Nothing was imported: ", "",
	"; map one to name. The columns are", ". Choose Name below for one of these",
	"; set dates to dmy or mdy", ". Say which under “How to read it”.",
	"; set decimal to point or comma", ". Say which under “How to read it”.",
)

// ReadAgain tells whether an entry of the mapping is a column's second use, which follows from its first.
func (r importResult) ReadAgain(i int) bool {
	return slices.ContainsFunc(r.Mapping[:i], func(c *intake.Column) bool { return c.Key == r.Mapping[i].Key })
}

// importFile previews unless asked to commit. The browser sends the file each time, so nothing waits on the server in between.
func importFile(v *visit, o *record.Object) error {
	if v.Value("filename") == "" {
		return op.Invalid("Choose a file first").With("field", "file")
	}
	corrections := map[string]string{}
	for field := range v.r.Form {
		if key, ok := strings.CutPrefix(field, "column:"); ok && v.Value(field) != "" {
			corrections[key] = v.Value(field)
		}
	}
	options := v.params("object", "strict", "fresh", "dates", "decimal", "sheet", "encoding", "source", "filename")
	options.Set("mapping", text(corrections))
	if v.Value("commit") == "" {
		options.Set("dry_run", "true")
	}
	body := http.MaxBytesReader(v.w, v.r.Body, records.MaxUpload)
	report, err := send(v, records.ImportRecordsOp, &op.Request{Params: options, Upload: &op.Upload{Header: v.r.Header, Body: body}})
	result := importResult{ImportReport: report, Plural: o.Plural}
	if columns := records.RefusedColumns(err); columns != nil {
		result.DryRun, result.Mapping, result.Problem = true, columns, v.Worded(importRemedies.Replace(err.Error()))
	} else if err != nil {
		return err
	}
	result.Targets = importTargets(v, o)
	return v.fragment("import", "report", result)
}

func importTargets(v *visit, o *record.Object) (targets []string) {
	for _, f := range fieldsOf(v, o) {
		if to, err := record.Find(f.LinksTo); err == nil {
			for _, key := range []string{record.Name, to.Identity, record.SourceID} {
				if key != "" {
					targets = append(targets, to.Name+"."+key)
				}
			}
		} else if !f.ReadOnly {
			targets = append(targets, f.Name)
		}
	}
	return targets
}

// TargetLabel words a field, or a link's key such as company.domain.
func (importResult) TargetLabel(target string) string {
	if object, key, _ := strings.Cut(target, "."); key != "" && slices.Contains(record.Names(), object) {
		return label(object) + ", by its " + strings.ToLower(label(key))
	}
	return fieldLabel(target)
}
