package curl

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"errand/internal/functions/request"
)

// address is a URL in pieces, each as written: decoding and encoding it again would not always give the same one.
type address struct {
	scheme, host, path, query string
	user                      *string // user:password, decoded
}

func (a address) hasHost(host string) bool {
	bare := func(h string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(h), ":443"), ":80")
	}
	return bare(a.host) == bare(host)
}

const maxURL = 32 << 10

var (
	errNoURL = errors.New("The cURL command has no http(s) URL")

	urlPieces = regexp.MustCompile(`^(?is)(https?)://(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?`)
	loopback  = regexp.MustCompile(`^(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/?]|$)`)
	// wrapped is the white space that a page puts into a long URL.
	wrapped      = regexp.MustCompile(`\s*\n\s*|\s+([?&])`)
	markdownLink = regexp.MustCompile(`^(?:<(https?://.*)>|\[https?://.*\]\((https?://.*)\))$`)
	// A glob makes curl send several requests. In a query, braces count only as a whole value: GraphQL has them too.
	pathGlob       = regexp.MustCompile(`\{[^{}/]*,[^{}]*\}|\[(?:\d+-\d+|[a-zA-Z]-[a-zA-Z])(?::\d+)?\]`)
	queryGlob      = regexp.MustCompile(`=(?:\{[\w.-]+(?:,[\w.-]+)+\}|\[(?:\d+-\d+|[a-zA-Z]-[a-zA-Z])(?::\d+)?\])(?:&|$)`)
	bracesVariable = regexp.MustCompile(`\{\{ *(?:_\.)?([$\w.-]+) *\}\}`)
)

func (in *invocation) settleAddress() error {
	written, err := in.onlyURL()
	if err != nil {
		return err
	}
	if len(written) > maxURL {
		return fmt.Errorf("The URL is longer than %d KB", maxURL>>10)
	}
	m := urlPieces.FindStringSubmatch(in.repairURL(written))
	a := address{scheme: strings.ToLower(m[1]), host: m[3], path: m[4], query: m[5]}
	if !in.globOff {
		if glob := pathGlob.FindString(a.host+a.path) + queryGlob.FindString(a.query); glob != "" {
			return fmt.Errorf("The URL's %.40s makes curl send several requests, and a function makes one: give one value, or add -g to send it as it is",
				strings.Trim(glob, "=&"))
		}
	}
	unglob := strings.NewReplacer(`\[`, "[", `\]`, "]", `\{`, "%7B", `\}`, "%7D")
	a.path, a.query = unglob.Replace(a.path), unglob.Replace(a.query)
	if err := a.settleHost(); err != nil {
		return err
	}
	if m[2] != "" {
		user, password, _ := strings.Cut(m[2], ":")
		a.user = new(percentDecode(user) + ":" + percentDecode(password))
	}
	if strings.Contains(a.path+a.query, " ") {
		in.warnings.Addf("Spaces in the URL were encoded.")
	}
	if !in.keepDotted {
		a.path = withoutDots(a.path)
	}
	if in.get && in.body != nil {
		in.query, in.body = append(in.query, *in.body), nil
	}
	a.query = strings.Join(slices.DeleteFunc(append([]string{a.query}, in.query...), func(q string) bool { return q == "" }), "&")
	in.address = a
	return nil
}

// repairURL undoes what pages and shells do to a URL on its way into a paste.
func (in *invocation) repairURL(written string) string {
	if joined := wrapped.ReplaceAllString(written, "$1"); joined != written {
		in.warnings.Addf("A URL that was broken over several lines was joined.")
		written = joined
	}
	if !strings.Contains(written, "?") && strings.Contains(written, `\`) || strings.Contains(written, `\?`) { // zsh escapes what is pasted.
		written = strings.NewReplacer(`\?`, "?", `\=`, "=", `\&`, "&").Replace(written)
	}
	if n := strings.Count(written, "&amp;"); n > 0 && n == strings.Count(written, "&") {
		in.warnings.Addf("&amp; in the URL was read as &.")
		written = strings.ReplaceAll(written, "&amp;", "&")
	}
	return written
}

// settleHost spells the host in ASCII.
func (a *address) settleHost() error {
	if strings.ContainsAny(a.host, "{}<>$") {
		return fmt.Errorf("The URL's host %.80s holds a placeholder: write the real host, or give its value in variables", a.host)
	}
	if ascii, err := httpguts.PunycodeHostPort(a.host); err == nil {
		a.host = ascii
	}
	if u, err := url.Parse(a.scheme + "://" + a.host); err != nil || u.Hostname() == "" {
		return fmt.Errorf("The URL's host %.80q is not valid", a.host)
	}
	return nil
}

// onlyURL picks the URL from the words that are not options. Any other word means that the quoting went wrong.
func (in *invocation) onlyURL() (string, error) {
	var urls, strays []string
	for _, word := range in.urls {
		word = markdownLink.ReplaceAllString(strings.TrimSpace(word), "$1$2")
		switch {
		case urlPieces.MatchString(word):
			urls = append(urls, word)
		case word == "":
		case slices.Contains(request.Methods, word) && (in.method == "" || in.method == word):
			in.warnings.Addf("%s was read as -X %[1]s.", word)
			in.method = word
		case !strings.Contains(word, "://") && urlPieces.MatchString(in.scheme+"://"):
			urls = append(urls, in.scheme+"://"+word)
		case loopback.MatchString(word):
			urls = append(urls, "http://"+word)
		case strings.HasPrefix(word, "{{") && bracesVariable.MatchString(word):
			return "", fmt.Errorf("The URL starts with %s, which has no value: give it in variables, or write the real address", bracesVariable.FindString(word))
		default:
			strays = append(strays, word)
		}
	}
	switch {
	case len(urls) == 0:
		return "", errNoURL
	case len(urls) > 1:
		return "", fmt.Errorf("The command has %d URLs, and a function calls one", len(urls))
	case len(strays) > 0:
		return "", fmt.Errorf("Could not parse the cURL command: the word that starts %.6q belongs to no option; check the quotes around it", strays[0])
	}
	return urls[0], nil
}

// withoutDots resolves . and .. segments, and leaves empty ones alone.
func withoutDots(path string) string {
	var kept []string
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && len(kept) > 1 {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}

var percentEscape = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// percentDecode decodes as servers do: a % that starts no escape is itself.
func percentDecode(text string) string {
	return percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string([]byte{byte(b)})
	})
}
