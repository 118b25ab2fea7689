package research

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"errand/internal/base/sheet"
	"errand/internal/core/op"
	"errand/internal/research/session"
)

// export streams the selected rows from offset on: limit of them, or all if that is 0.
func (s *Service) export(ctx context.Context, r *session.Run, sel selection, in RowQuery, offset int) *op.Download {
	format, limit := in.Format, in.Limit
	sel.undecided = new(int)
	rows := func(yield func(*session.StoredRow, error) bool) {
		seen := 0
		for found, err := range s.selected(ctx, r, sel) {
			if seen++; (err != nil || seen > offset) && !yield(found, err) || limit > 0 && seen == offset+limit {
				return
			}
		}
	}
	file := &op.Download{ContentType: sheet.Format(format).ContentType(), Filename: fileName(r, format)}
	if strings.HasPrefix(format, "json") {
		file.ContentType = "application/" + format
	}
	file.Write = func(w io.Writer) (err error) {
		out := bufio.NewWriterSize(w, 64<<10)
		switch format {
		case "json":
			fmt.Fprintf(out, `{"session_id":%q,"status":%q,"rows":[`+"\n", r.ID, r.Status)
			if err = writeJSON(out, rows, sel, ","); err == nil {
				_, err = fmt.Fprintf(out, `],"undecided":%d}`+"\n", *sel.undecided)
			}
		case "jsonl":
			err = writeJSON(out, rows, sel, "")
		default:
			err = writeSheet(out, in.sheetFormat(), r, rows, sel)
		}
		if err != nil {
			return err
		}
		return out.Flush()
	}
	return file
}

// sheetFormat gives a person, who asks for the rows as they are shown, a CSV file that Excel reads rightly.
func (in RowQuery) sheetFormat() sheet.Format {
	if in.AsShown && sheet.Format(in.Format) == sheet.CSV {
		return sheet.ExcelCSV
	}
	return sheet.Format(in.Format)
}

// writeJSON writes a row on each line, as it is stored unless fields were picked.
func writeJSON(out *bufio.Writer, rows iter.Seq2[*session.StoredRow, error], sel selection, separator string) error {
	before := ""
	for found, err := range rows {
		if err == nil && sel.fields != nil {
			var row *session.Row
			if row, err = found.Decode(); err == nil {
				err = found.Set(sel.trim(row))
			}
		}
		if err != nil {
			return err
		}
		if _, err := fmt.Fprint(out, before, found.Data, "\n"); err != nil {
			return err
		}
		before = separator
	}
	return nil
}

func writeSheet(out io.Writer, format sheet.Format, r *session.Run, rows iter.Seq2[*session.StoredRow, error], sel selection) error {
	leading, trailing := []string{"id", cmp.Or(sel.Labels["title"], "title"), "url"}, []string{"verdict", "source_url", "fetched_at", "all_sources"}
	fields := slices.DeleteFunc(slices.Clone(sel.fields), func(name string) bool { return r.FieldKinds[name] == nil })
	if sel.fields == nil {
		fields = slices.DeleteFunc(slices.Sorted(maps.Keys(r.FieldKinds)), sel.Hides)
	}
	header := slices.Clone(leading)
	for _, name := range fields {
		name = cmp.Or(sel.Labels[name], name)
		if slices.Contains(leading, name) || slices.Contains(trailing, name) {
			name = "fields." + name
		}
		header = append(header, name)
	}
	writer, err := sheet.NewWriter(out, format, append(header, trailing...))
	if err != nil {
		return err
	}
	var cells []any
	for found, err := range rows {
		if err != nil {
			return err
		}
		row := found.Extracted()
		cells = append(cells[:0], row.ID, row.Title, row.URL)
		for _, name := range fields {
			cells = append(cells, row.Fields[name])
		}
		cells = append(cells, session.VerdictNames[found.Verdict], row.Source.URL, row.Source.FetchedAt.Format(time.RFC3339), strings.Join(found.SourceURLs(), " "))
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	return writer.Close()
}
