package curl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"path"
	"regexp"
	"slices"
	"strings"

	"errand/internal/functions/request"
)

// part is one field of a multipart form.
type part struct {
	field
	request.Part
}

var (
	quotedContent = regexp.MustCompile(`^\s*"((?s:[^"\\]|\\.)*)"`)
	partSetting   = regexp.MustCompile(`;\s*(type|filename|headers|encoder)=`)
)

// guessedTypes are the types of text that curl tells from a part's file name.
var guessedTypes = map[string]string{".txt": "text/plain", ".htm": "text/html", ".html": "text/html", ".xml": "application/xml", ".svg": "image/svg+xml"}

// addPart reads -F name=content;type=… and --form-string.
func (in *invocation) addPart(arg argument) error {
	name, content, ok := strings.Cut(arg.value, "=")
	if !ok || name == "" {
		return fmt.Errorf("Could not parse the cURL command: %s needs name=value", arg.written)
	}
	p := part{field: field{name, content}}
	if arg.name == "form-string" {
		in.parts = append(in.parts, p)
		return nil
	}
	var settings string
	if m := quotedContent.FindStringSubmatch(content); m != nil {
		p.value, settings = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(m[1]), content[len(m[0]):]
	} else {
		p.value, _, _ = strings.Cut(content, ";")
		p.value, settings = strings.TrimSpace(p.value), content[len(p.value):]
		if strings.HasPrefix(p.value, "@") {
			return localFile(arg, strings.Trim(p.value[1:], `"`))
		}
		if file, ok := strings.CutPrefix(p.value, "<"); ok && !strings.Contains(file, ">") { // No file is called <string> or <b>hi</b>.
			var err error
			if p.value, err = in.input(arg, file); err != nil {
				return err
			}
		}
	}
	found := partSetting.FindAllStringSubmatchIndex(settings, -1)
	if found == nil && strings.Trim(settings, "; ") != "" {
		in.warnings.Addf("curl ends the value of %s at its closing quote or semicolon, and so does the function's sample. --form-string keeps all of it.", name)
	}
	for _, m := range slices.Backward(found) {
		switch setting, value := settings[m[2]:m[3]], strings.TrimSpace(settings[m[1]:]); setting {
		case "type":
			p.ContentType = value
		case "filename":
			p.Filename = strings.Trim(value, `"`)
		default:
			return fmt.Errorf("%s %s has ;%s=, which a function cannot send", arg.written, name, setting)
		}
		settings = settings[:m[0]]
	}
	p.ContentType = cmp.Or(p.ContentType, guessedTypes[strings.ToLower(path.Ext(p.Filename))])
	in.parts = append(in.parts, p)
	return nil
}

// readParts reads a multipart body that a browser wrote out in full.
func readParts(body, boundary string) ([]part, error) {
	if !strings.Contains(body, "\r\n") { // Windows and text boxes lose the carriage returns.
		body = strings.ReplaceAll(body, "\n", "\r\n")
	}
	var parts []part
	reader := multipart.NewReader(strings.NewReader(body), boundary)
	for {
		p, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a body that was cut short.
			return parts, nil
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(p)
		}
		if err != nil || p.FormName() == "" {
			return nil, errors.New("The multipart body does not fit the boundary in its Content-Type")
		}
		if p.FileName() != "" {
			return nil, errors.New("The command uploads a file, and a function sends only text fields")
		}
		parts = append(parts, part{field{p.FormName(), string(content)}, request.Part{ContentType: p.Header.Get("Content-Type")}})
	}
}
