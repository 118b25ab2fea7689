package curl

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"errand/internal/functions/draft"
)

func (in *invocation) imply(name, value string) {
	in.implied = slices.DeleteFunc(in.implied, func(f field) bool { return f.name == name })
	if value != "" {
		in.implied = append(in.implied, field{name, value})
	}
}

// addCondition reads -z, whose value is a file's name unless it is a date.
func (in *invocation) addCondition(arg argument) error {
	name := "If-Modified-Since"
	date, before := strings.CutPrefix(arg.value, "-")
	if before {
		name = "If-Unmodified-Since"
	}
	for _, layout := range []string{http.TimeFormat, "2 Jan 2006", "Jan 2 2006", "20060102"} {
		if at, err := time.Parse(layout, date); err == nil {
			in.imply(name, at.Format(http.TimeFormat))
			return nil
		}
	}
	return fmt.Errorf("%s names a local file, or a date in a rare spelling: write the header %s instead", arg.written, name)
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
			in.warnings.Addf("Non-breaking spaces in a header were read as ordinary ones.")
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
			in.warnings.Addf("A header with no colon was left out, as curl leaves it out.")
		}
	}
	return nil
}

// withImplied gives the headers of -H, and those that other options imply and -H neither gives nor takes away.
func (in *invocation) withImplied() fields {
	if user := cmp.Or(in.user, in.address.user); user != nil && in.implied.index("Authorization") < 0 {
		if !strings.Contains(*user, ":") {
			in.warnings.Addf("curl would ask for the password of -u; an empty one is sent.")
			*user += ":"
		}
		in.imply("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(*user)))
	}
	for _, name := range []string{"Content-Type", "User-Agent"} {
		if slices.Contains(in.removed, strings.ToLower(name)) && in.headers.index(name) < 0 {
			in.withheld = append(in.withheld, name)
		}
	}
	given := in.headers
	for _, h := range in.implied {
		if given.index(h.name) < 0 && !slices.Contains(in.removed, strings.ToLower(h.name)) {
			given = append(given, h)
		}
	}
	return given
}

func (in *invocation) settleHeaders() error {
	given := in.withImplied()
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
