package curl

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"strings"
)

// part is one field of a multipart form.
type part struct {
	field
	contentType string
}

var (
	errFileUpload = errors.New("The command uploads a file, and a function sends only text fields")

	quotedContent = pattern(`^\s*"((?s:[^"\\]|\\.)*)"`)
	partSetting   = pattern(`;\s*(type|filename|headers|encoder)=`)
)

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
	if m := quotedContent().FindStringSubmatch(content); m != nil {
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
	for _, m := range partSetting().FindAllStringSubmatchIndex(settings, -1) {
		switch setting := settings[m[2]:m[3]]; setting {
		case "type":
			p.contentType = strings.TrimSpace(settings[m[1]:])
		case "filename":
			return errFileUpload
		default:
			return fmt.Errorf("%s %s has ;%s=, which a function cannot send", arg.written, name, setting)
		}
	}
	if strings.Trim(settings, "; ") != "" && p.contentType == "" {
		in.warnings.Addf("curl ends the value of %s at its closing quote or semicolon, and so does the function's sample. --form-string keeps all of it.", name)
	}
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
			return nil, errFileUpload
		}
		parts = append(parts, part{field{p.FormName(), string(content)}, p.Header.Get("Content-Type")})
	}
}
