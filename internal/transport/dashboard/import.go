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

func importPage(v *visit, o *record.Object) error {
	if err := v.need("import_records"); err != nil {
		return err
	}
	return v.page("import", "Import "+o.Plural, o)
}

type importResult struct {
	records.ImportReport
	Plural string
	// Targets are what a column can be read as.
	Targets []string
}

// ReadAgain tells whether an entry of the mapping is a column's second use, which follows from its first.
func (r importResult) ReadAgain(i int) bool {
	return slices.ContainsFunc(r.Mapping[:i], func(c *intake.Column) bool { return c.Header == r.Mapping[i].Header })
}

// importFile previews unless asked to commit. The browser sends the file each time, so nothing waits on the server in between.
func importFile(v *visit, o *record.Object) error {
	if v.Value("filename") == "" {
		return op.Invalid("Choose a file first").With("field", "file")
	}
	corrections := map[string]string{}
	for field := range v.r.Form {
		if header, ok := strings.CutPrefix(field, "column:"); ok && v.Value(field) != "" {
			corrections[header] = v.Value(field)
		}
	}
	options := v.params("object", "strict", "dates", "decimal", "sheet", "encoding", "source", "filename")
	options.Set("mapping", text(corrections))
	if v.Value("commit") == "" {
		options.Set("dry_run", "true")
	}
	body := http.MaxBytesReader(v.w, v.r.Body, records.MaxUpload)
	report, err := send[records.ImportReport](v, "import_records", &op.Request{Params: options, Upload: &op.Upload{Header: v.r.Header, Body: body}})
	if err != nil {
		return err
	}
	return v.fragment("import", "report", importResult{report, o.Plural, importTargets(v, o)})
}

func importTargets(v *visit, o *record.Object) (targets []string) {
	for _, f := range fieldsOf(v, o) {
		if to, err := record.Find(f.LinksTo); err == nil {
			targets = append(targets, to.Name+"."+record.Name, to.Name+"."+to.Identity, to.Name+"."+record.SourceID)
		} else if !f.ReadOnly {
			targets = append(targets, f.Name)
		}
	}
	return targets
}
