package intake

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"errand/internal/base/sheet"
	"errand/internal/records/record"
)

// maxItem bounds the text of one record in a JSON file. The largest record fits with every character escaped.
const maxItem = 8 << 20

var errItemTooLarge = fmt.Errorf("a record is larger than %d MB", maxItem>>20)

// jsonText decodes a file that may start with a byte order mark.
func jsonText(file io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(encoding.UTF8Validator)), 64<<10)
}

// isJSON tells JSON from a sheet whose first cell starts with a bracket.
func isJSON(text *bufio.Reader) bool {
	start, _ := text.Peek(1024) // a shorter file is all there
	if bytes.HasPrefix(start, []byte("```")) || bytes.HasPrefix(start, []byte("//")) {
		_, start, _ = bytes.Cut(start, []byte("\n")) // such a file is refused, but for the right reason
	}
	compact := string(bytes.Join(bytes.Fields(start), nil))
	return slices.ContainsFunc([]string{`{"`, `{}`, `[{`, `[]`, `[[`, `["`}, func(opening string) bool { return strings.HasPrefix(compact, opening) })
}

// eachItem visits the records of a JSON file and their lines: the items of a
// list, alone or inside an API's reply, or one object on each line.
func eachItem(text *bufio.Reader, o *record.Object, visit func(line int, item []byte) error) error {
	start, _ := text.Peek(text.Size())
	first, rest, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	if bytes.HasPrefix(first, []byte("{")) && (bytes.HasPrefix(bytes.TrimSpace(rest), []byte("{")) && !bytes.HasSuffix(bytes.TrimSpace(first), []byte("[")) ||
		len(rest) > 0 && json.Valid(first)) {
		return eachLine(text, visit)
	}
	doc := &document{text: text, of: o, line: 1, visit: visit}
	doc.decoder = json.NewDecoder(doc)
	err := doc.read()
	if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the JSON is not valid after line %d: %w", doc.lineAt(doc.decoder.InputOffset()), err)
	}
	return err
}

func eachLine(text io.Reader, visit func(line int, item []byte) error) error {
	lines := sheet.NewScanner(text, maxItem)
	for line := 1; lines.Scan(); line++ {
		if item := bytes.TrimSuffix(bytes.TrimSpace(lines.Bytes()), []byte(",")); len(item) > 0 {
			if err := visit(line, item); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errItemTooLarge
	}
	return lines.Err()
}

// A document streams JSON values, and counts the lines on the way.
type document struct {
	text    *bufio.Reader
	of      *record.Object
	decoder *json.Decoder
	visit   func(line int, item []byte) error

	// uncounted is the text that has been read beyond offset, which is on line.
	uncounted []byte
	offset    int64
	line      int
}

func (d *document) Read(p []byte) (int, error) {
	d.lineAt(d.decoder.InputOffset())
	if len(d.uncounted) > maxItem {
		return 0, errItemTooLarge
	}
	n, err := d.text.Read(p)
	d.uncounted = append(d.uncounted, p[:n]...)
	return n, err
}

func (d *document) lineAt(offset int64) int {
	passed := max(0, offset-d.offset)
	d.line += bytes.Count(d.uncounted[:passed], []byte("\n"))
	d.uncounted, d.offset = d.uncounted[passed:], d.offset+passed
	return d.line
}

func (d *document) read() error {
	for {
		opening, err := d.decoder.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case opening == json.Delim('['):
			err = d.list()
		case opening == json.Delim('{'):
			err = d.object()
		default:
			err = fmt.Errorf("line %d: a record must be a JSON object", d.lineAt(d.decoder.InputOffset()))
		}
		if err != nil {
			return err
		}
	}
}

func (d *document) list() error {
	for d.decoder.More() {
		var item json.RawMessage
		if err := d.decoder.Decode(&item); err != nil {
			return err
		}
		if err := d.visit(d.lineAt(d.decoder.InputOffset()-int64(len(item))), item); err != nil {
			return err
		}
	}
	_, err := d.decoder.Token()
	return err
}

// object reads a reply that holds a list of records, or else one record.
func (d *document) object() error {
	line, item := d.lineAt(d.decoder.InputOffset()), []byte("{")
	var named, listed bool // a record may hold lists too, but it has a name
	for d.decoder.More() {
		token, err := d.decoder.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string)
		named = named || strings.HasSuffix(strings.ToLower(name), "name") || name == "id"
		if !named && !listed && listsRecords(name, d.of) && d.opensList() {
			if _, err := d.decoder.Token(); err != nil {
				return err
			}
			if err := d.list(); err != nil {
				return err
			}
			listed = true
			continue
		}
		var member json.RawMessage
		if err := d.decoder.Decode(&member); err != nil {
			return err
		}
		quoted, _ := json.Marshal(name)
		item = fmt.Appendf(item, "%s:%s,", quoted, member)
		if len(item) > maxItem {
			return errItemTooLarge
		}
	}
	if _, err := d.decoder.Token(); err != nil || listed {
		return err
	}
	return d.visit(line, append(bytes.TrimSuffix(item, []byte(",")), '}'))
}

// opensList tells whether a list of objects follows a member's name.
func (d *document) opensList() bool {
	next, _ := io.ReadAll(io.LimitReader(d.decoder.Buffered(), 256))
	unread, _ := d.text.Peek(256)
	return bytes.HasPrefix(bytes.Join(bytes.Fields(append(next, unread...)), nil), []byte(":[{"))
}

// listsRecords tells whether a member's name could be that of the list of records.
// Any could, but those of other objects and of what APIs send beside their results.
func listsRecords(name string, of *record.Object) bool {
	name = strings.ToLower(name)
	others := "errors warnings messages links included columns fields facets"
	for o, plurals := range map[*record.Object]string{
		record.Company: " companies accounts organizations", record.Contact: " contacts people persons", record.Opportunity: " opportunities deals",
	} {
		if o != of {
			others += plurals
		}
	}
	return !among(others, name)
}

// flatten gives an object's values as cells. A nested one is named as Attio
// names it in a sheet, "company > name", and a list becomes one cell.
func flatten(prefix string, object gjson.Result, depth int, cell func(column string, v gjson.Result)) {
	object.ForEach(func(key, member gjson.Result) bool {
		switch name := prefix + cutHeader(cellText(key)); {
		case key.Str == "attributes" && member.Get("type").Exists() && member.Get("url").Exists(): // Salesforce's metadata
		case member.IsObject() && depth == 0 && slices.Contains([]string{"properties", "values", "fields", "attributes", "custom_fields"}, name):
			flatten("", member, depth+1, cell)
		case member.IsObject() && depth < 4:
			flatten(name+" > ", member, depth+1, cell)
		default:
			cell(name, member)
		}
		return true
	})
}

func cellText(v gjson.Result) string {
	switch {
	case v.Type == gjson.String:
		return strings.ReplaceAll(v.Str, "\x00", "")
	case v.Type == gjson.Null:
		return ""
	case !v.IsArray():
		return v.Raw
	}
	var list strings.Builder
	v.ForEach(func(_, item gjson.Result) bool {
		item = unwrap(item)
		text := item.Raw
		if !item.IsArray() {
			text = cellText(item)
		}
		if text != "" && list.Len() > 0 {
			list.WriteString(", ")
		}
		list.WriteString(text)
		return true
	})
	return list.String()
}

// unwrap undoes what Pipedrive and Attio do to each value of a list.
func unwrap(item gjson.Result) gjson.Result {
	if !item.IsObject() {
		return item
	}
	for _, path := range []string{"value", "domain", "email_address", "full_name", "phone_number", "currency_value", "status.title", "option.title", "target_record_id"} {
		if inner := item.Get(path); inner.Exists() {
			return inner
		}
	}
	return item
}
