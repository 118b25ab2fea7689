package request

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode"
)

// FileFormats tells a model how to write a file argument.
const FileFormats = "in Base64, or as a data: URL (for text: data:,the text)"

// file is the content of an argument that stands for bytes.
type file struct {
	content []byte
	// mediaType and name are those that a data: URL gave, if any.
	mediaType, name string
}

var errNotAFile = errors.New("must be a file's content " + FileFormats)

func decodeFile(written string) (f file, err error) {
	rest, isURL := strings.CutPrefix(written, "data:")
	if !isURL {
		f.content, err = decodeBase64(written)
		return f, err
	}
	header, data, found := strings.Cut(rest, ",")
	if !found {
		return f, errNotAFile
	}
	header, inBase64 := strings.CutSuffix(header, ";base64")
	if mediaType, params, err := mime.ParseMediaType(header); err == nil {
		f.mediaType, f.name = mediaType, cmp.Or(params["name"], params["filename"])
	}
	if unescaped, err := url.PathUnescape(data); err == nil { // models seldom escape a percent sign
		data = unescaped
	}
	f.content = []byte(data)
	if inBase64 {
		f.content, err = decodeBase64(data)
	}
	return f, err
}

// decodeBase64 takes either alphabet, with or without padding and line breaks.
func decodeBase64(text string) ([]byte, error) {
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(strings.TrimSpace(text), "="))
	content, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return nil, errNotAFile
	}
	return content, nil
}

// bytes gives the content or, for a person to read, its size.
func (f file) bytes(vs *values) []byte {
	if vs.showing && !isText(f.content) {
		return fmt.Appendf(nil, "[a file of %d bytes]", len(f.content))
	}
	return f.content
}

// describe completes a part from the file in it. Many APIs go by the filename's extension.
func (f file) describe(p Part, field string) Part {
	p.ContentType = cmp.Or(p.ContentType, f.mediaType, http.DetectContentType(f.content))
	p.Filename = cmp.Or(f.name, p.Filename, field)
	mediaType, _, _ := strings.Cut(p.ContentType, ";")
	_, subtype, _ := strings.Cut(mediaType, "/")
	if mediaType == "text/plain" {
		subtype = "txt"
	}
	isExtension := subtype != "" && !strings.ContainsFunc(subtype, unicode.IsPunct)
	if path.Ext(p.Filename) == "" && isExtension {
		p.Filename += "." + subtype
	}
	return p
}

func (c *Compiled) fillBinary(out *Outgoing, vs *values) error {
	written, _, err := c.body.text.fill(nil, vs, appendPlain)
	if err != nil {
		return err
	}
	f, err := decodeFile(string(written))
	if err != nil {
		return fmt.Errorf("%s %w", vs.source(c.body.text.firstName()), err)
	}
	out.Body = f.bytes(vs)
	if out.Header["Content-Type"] == nil {
		out.Header = out.Header.Clone()
		out.Header.Set("Content-Type", cmp.Or(f.mediaType, http.DetectContentType(f.content)))
	}
	return nil
}
