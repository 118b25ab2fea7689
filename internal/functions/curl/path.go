package curl

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/functions/draft"
)

var (
	// pathTemplates are {id}, ${id}, {{id}}, /:id and <id>.
	pathTemplates = regexp.MustCompile(`\{\{ *([\w.-]+) *\}\}|\$?\{([\w.-]+)\}|^:([A-Za-z_]\w*(?:-\w+)*)|<([A-Za-z][\w -]*)>`)
	// namesNothing matches the segments that say nothing of what a request is about: versions and identifiers.
	namesNothing = regexp.MustCompile(`^(?:v\d[\w.]*|[^\pL]*|.*\d.*\d.*\d.*|.*[@(].*)$`)
	extension    = regexp.MustCompile(`\.(?:json|xml|php|aspx?|asmx|html?|cgi|do|svc|csv)$`)
	// opaque is an identifier or a key. Which of them cannot be told, and a model needs neither.
	opaque = regexp.MustCompile(`[\w-]{20,}`)
	words  = regexp.MustCompile(`^(?:[A-Z]?[a-z]{2,}\d?|[_-]|[A-Z]+_)+$`)
)

// pathTemplate returns the path as a template, as a model may see it, and the segment that best names the request.
func (b *builder) pathTemplate() (template, shown, subject string) {
	segments := strings.Split(b.address.path, "/")
	templates, visible := make([]string, len(segments)), make([]string, len(segments))
	declared := map[string]string{}
	for i, segment := range segments {
		if before, secret := b.secretIn(segment, i == len(segments)-1); secret != "" {
			templates[i], visible[i] = draft.LiteralURL(before)+b.parameters.AddSecret("path_token", percentDecode(secret)), before+"{token}"
			continue
		}
		end := 0
		for _, at := range pathTemplates.FindAllStringIndex(segment, -1) {
			written := segment[at[0]:at[1]]
			if declared[written] == "" {
				declared[written] = b.pathParameter(written)
			}
			templates[i] += draft.LiteralURL(segment[end:at[0]]) + declared[written]
			end = at[1]
		}
		templates[i] += draft.LiteralURL(segment[end:])
		visible[i] = opaque.ReplaceAllStringFunc(segment, hideUnlessWords)
		if name := extension.ReplaceAllString(percentDecode(visible[i]), ""); end == 0 && !namesNothing.MatchString(name) {
			subject = name
		}
	}
	site := strings.Split(strings.TrimPrefix(strings.TrimPrefix(b.address.host, "www."), "api."), ".")[0]
	return strings.Join(templates, "/"), cmp.Or(strings.Join(visible, "/"), "/"), cmp.Or(subject, site)
}

func hideUnlessWords(text string) string {
	if words.MatchString(text) {
		return text
	}
	return "…"
}

func (b *builder) pathParameter(written string) string {
	name := strings.Trim(written, "${}:<> ")
	if secret.IsCredential(name) && (written[0] == '<' || strings.Contains(draft.Words(name), "api")) {
		b.warnings.Addf("%s in the path is a credential, which a model must not supply: set it in value.secrets.", written)
		return b.parameters.AddSecret(name, written)
	}
	return b.parameter(name, nil)
}

var (
	webhook  = regexp.MustCompile(`(?i)hook|/trigger/`)
	teamHook = regexp.MustCompile(`^/services/T[A-Z\d]+/B[A-Z\d]+/[^/]+$`)
	botToken = regexp.MustCompile(`^bot\d+:[\w-]+$`)
)

// secretIn splits a path's segment where a credential starts, as in a bot's or a webhook's address.
func (b *builder) secretIn(segment string, last bool) (before, secret string) {
	switch spans := b.secretSpans(segment); {
	case spans != nil:
		return segment[:spans[0][0]], segment[spans[0][0]:]
	case pathTemplates.MatchString(segment):
	case botToken.MatchString(segment), strings.HasPrefix(segment, "bot") && slices.Contains(b.known, segment[len("bot"):]):
		return "bot", segment[len("bot"):]
	case slices.Contains(b.known, segment), isStandIn(segment), last && b.endsInToken(segment):
		return "", segment
	}
	return segment, ""
}

// endsInToken tells whether the path's last segment is a webhook's credential: by its form, its place, or its own words.
func (b *builder) endsInToken(last string) bool {
	namesOne := strings.ContainsAny(last, "-_") && secret.IsCredential(last)
	return teamHook.MatchString(b.address.path) ||
		webhook.MatchString(b.address.host+b.address.path) && (namesOne || opaque.FindString(last) == last)
}
