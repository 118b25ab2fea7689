package curl

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"errand/internal/function"
	"errand/internal/function/curl/shell"
	"errand/internal/function/draft"
)

// request is what curl would send.
type request struct {
	method   string
	address  address
	headers  fields
	body     *string // nil for none
	parts    []part  // a multipart body
	warnings []string
}

type field struct{ name, value string }

type fields []field

func (fs fields) index(name string) int {
	return slices.IndexFunc(fs, func(f field) bool { return strings.EqualFold(f.name, name) })
}

func (fs fields) get(name string) string {
	if i := fs.index(name); i >= 0 {
		return fs[i].value
	}
	return ""
}

// invocation gathers options until all are known, since their order mostly does not matter.
type invocation struct {
	request
	stdin               *string
	urls, query         []string
	user                *string
	implied             fields   // headers that options ask for, unless -H names them too
	removed             []string // headers that -H takes away
	scheme              string
	get, head, upload   bool
	globOff, keepDotted bool
}

// interpret works out the request that curl would make of a command.
func interpret(command shell.Command) (request, error) {
	args, err := parseArguments(command.Args)
	if err != nil {
		return request{}, err
	}
	in := invocation{stdin: command.Stdin, request: request{warnings: command.Warnings}}
	for _, arg := range args {
		if arg.refusal != "" {
			return request{}, fmt.Errorf("%s %s", arg.written, arg.refusal)
		}
		if arg.caveat != "" {
			in.warn("%s was left out: %s.", arg.written, arg.caveat)
		}
		if err := in.apply(arg); err != nil {
			return request{}, err
		}
	}
	if err := in.settleAddress(); err != nil {
		return request{}, err
	}
	if err := in.settleMethod(); err != nil {
		return request{}, err
	}
	return in.request, in.settleHeaders()
}

func (in *invocation) apply(arg argument) error {
	switch value := arg.value; arg.name {
	case "url":
		in.urls = append(in.urls, value)
	case "request":
		in.method = value
	case "get":
		in.get = true
	case "head":
		in.head = true
	case "globoff":
		in.globOff = true
	case "path-as-is":
		in.keepDotted = true
	case "proto-default":
		in.scheme = value
	case "user":
		in.user = &value
	case "oauth2-bearer":
		in.imply("Authorization", "Bearer "+value)
	case "user-agent":
		in.imply("User-Agent", value)
	case "referer":
		in.imply("Referer", strings.TrimSuffix(value, ";auto"))
	case "range":
		if !strings.Contains(value, "-") {
			value += "-"
		}
		in.imply("Range", "bytes="+value)
	case "cookie":
		if value != "" && !strings.Contains(value, "=") {
			return localFile(arg, value)
		}
		in.imply("Cookie", strings.TrimPrefix(in.implied.get("Cookie")+";"+value, ";"))
	case "header":
		return in.addHeaders(arg)
	case "form", "form-string":
		return in.addPart(arg)
	case "data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json", "url-query", "upload-file":
		return in.addData(arg)
	}
	return nil
}

func (in *invocation) imply(name, value string) {
	in.implied = slices.DeleteFunc(in.implied, func(f field) bool { return f.name == name })
	if value != "" {
		in.implied = append(in.implied, field{name, value})
	}
}

// input returns what curl would read from a file, which is known only for standard input that the paste spells out.
func (in *invocation) input(arg argument, file string) (string, error) {
	if file != "-" && file != "/dev/stdin" {
		return "", localFile(arg, file)
	}
	if in.stdin == nil {
		return "", fmt.Errorf("%s reads a local file or another command's output, and nothing is read or run: write the text into the command", arg.written)
	}
	text := *in.stdin
	in.stdin = new("")
	return text, nil
}

func localFile(arg argument, file string) error {
	return fmt.Errorf("%s reads the local file %.80q, and no file is read: write its contents into the command", arg.written, file)
}

func (in *invocation) addHeaders(arg argument) error {
	lines := []string{arg.value}
	if file, ok := strings.CutPrefix(arg.value, "@"); ok {
		text, err := in.input(arg, file)
		if err != nil {
			return err
		}
		lines = strings.Split(strings.TrimSpace(text), "\n")
	}
	for _, line := range lines {
		if strings.Contains(line, "\u00a0") {
			in.warn("Non-breaking spaces in a header were read as ordinary ones.")
			line = strings.ReplaceAll(line, "\u00a0", " ")
		}
		name, value, hasColon := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case name == "": // HTTP/2's :authority and its like repeat the URL.
		case hasColon && value == "":
			in.removed = append(in.removed, strings.ToLower(name))
		case hasColon || strings.HasSuffix(name, ";"):
			in.headers = append(in.headers, field{strings.TrimSuffix(name, ";"), value})
		default:
			in.warn("A header with no colon was left out, as curl leaves it out.")
		}
	}
	return nil
}

func (in *invocation) settleMethod() error {
	if in.body != nil && in.parts != nil {
		return errors.New("The command has both form parts and data, and curl sends only one kind")
	}
	usual := "GET"
	switch {
	case in.head:
		usual = "HEAD"
	case in.upload:
		usual = "PUT"
	case in.body != nil || in.parts != nil:
		usual = "POST"
	}
	written := cmp.Or(in.method, usual)
	if in.method = strings.ToUpper(written); !slices.Contains(function.Methods, in.method) {
		return fmt.Errorf("Unsupported method %.40s", in.method)
	}
	if in.method != written {
		in.warn("The method %s was read as %s.", written, in.method)
	}
	return nil
}

func (in *invocation) settleHeaders() error {
	if user := cmp.Or(in.user, in.address.user); user != nil && in.implied.index("Authorization") < 0 {
		if !strings.Contains(*user, ":") {
			in.warn("curl would ask for the password of -u; an empty one is sent.")
			*user += ":"
		}
		in.imply("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(*user)))
	}
	given := in.headers
	for _, h := range in.implied {
		if given.index(h.name) < 0 && !slices.Contains(in.removed, strings.ToLower(h.name)) {
			given = append(given, h)
		}
	}
	in.headers = nil
	for _, h := range given {
		name := strings.ToLower(h.name)
		switch earlier := in.headers.index(name); {
		case !httpguts.ValidHeaderFieldName(name):
			return fmt.Errorf("%.40q is not a valid name for a header", h.name)
		case !httpguts.ValidHeaderFieldValue(h.value):
			return fmt.Errorf("The header %s holds a line break or a control character: check the command's quotes", h.name)
		case draft.IsTransportHeader(name), name == "host" && in.address.hasHost(h.value):
		case name == "upgrade" && strings.EqualFold(h.value, "websocket"):
			return errors.New("The command opens a WebSocket, and a function makes one request")
		case earlier < 0:
			in.headers = append(in.headers, h)
		case in.headers[earlier].value == h.value:
		case name == "authorization" || name == "content-type":
			return fmt.Errorf("The command has two different %s headers: keep one", h.name)
		case name == "cookie":
			in.headers[earlier].value += "; " + h.value
		default:
			in.headers[earlier].value += ", " + h.value
		}
	}
	return nil
}

func (r *request) warn(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); len(r.warnings) < 40 && !slices.Contains(r.warnings, message) {
		r.warnings = append(r.warnings, message)
	}
}
