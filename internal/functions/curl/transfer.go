package curl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"errand/internal/functions/curl/shell"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// transfer is what curl would send.
type transfer struct {
	method     string
	address    address
	headers    fields
	withheld   []string          // headers that a function would add by itself, and the command takes away
	body       *string           // nil for none
	parts      []part            // a multipart body
	credential *draft.Credential // for a request that curl would sign
	warnings   draft.Warnings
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
	transfer
	stdin               *string
	urls, query         []string
	user                *string
	implied             fields   // headers that options ask for, unless -H names them too
	removed             []string // headers that -H takes away
	scheme, aws         string
	get, head, upload   bool
	globOff, keepDotted bool
}

// interpret works out the request that curl would make of a command.
func interpret(command shell.Command) (transfer, error) {
	args, err := parseArguments(command.Args)
	if err != nil {
		return transfer{}, err
	}
	in := invocation{stdin: command.Stdin, transfer: transfer{warnings: command.Warnings}}
	for _, arg := range args {
		if arg.refusal != "" {
			return transfer{}, fmt.Errorf("%s %s", arg.written, arg.refusal)
		}
		if arg.caveat != "" {
			in.warnings.Addf("%s was left out: %s.", arg.written, arg.caveat)
		}
		if err := in.apply(arg); err != nil {
			return transfer{}, err
		}
	}
	for _, settle := range []func() error{in.settleAddress, in.settleMethod, in.settleAWS, in.settleHeaders} {
		if err := settle(); err != nil {
			return transfer{}, err
		}
	}
	return in.transfer, nil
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
	case "aws-sigv4":
		in.aws = value
	case "user":
		in.user = &value
	case "oauth2-bearer":
		in.imply("Authorization", "Bearer "+value)
	case "user-agent":
		in.imply("User-Agent", value)
		if value == "" {
			in.removed = append(in.removed, "user-agent")
		}
	case "referer":
		in.imply("Referer", strings.TrimSuffix(value, ";auto"))
	case "range":
		if !strings.Contains(value, "-") {
			value += "-"
		}
		in.imply("Range", "bytes="+value)
	case "continue-at":
		if value != "-" && value != "0" {
			in.imply("Range", "bytes="+value+"-")
		}
	case "time-cond":
		return in.addCondition(arg)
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
	in.method = strings.ToUpper(written)
	if !slices.Contains(request.Methods, in.method) {
		return fmt.Errorf("Unsupported method %.40s", in.method)
	}
	if in.method != written {
		in.warnings.Addf("The method %s was read as %s.", written, in.method)
	}
	return nil
}
