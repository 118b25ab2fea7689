package desk

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/words"
	"errand/internal/core/model"
)

// inventsAddress reports whether a call names a web address of the model's own making. Text in a page
// or a record could have told it to make one, to carry what it has read to someone else's server.
func (r *run) inventsAddress(call model.ToolCall) bool {
	var addresses []string
	for name, value := range gjson.Parse(call.Function.Arguments).ForEach {
		for _, text := range texts(value) {
			if name.Str == "url" || name.Str == "urls" {
				addresses = append(addresses, text)
			} else {
				_, named := words.CutURLs(text)
				addresses = append(addresses, named...)
			}
		}
	}
	return slices.ContainsFunc(addresses, func(address string) bool { return !r.wasGiven(address) })
}

// wasGiven reports whether the asker or a tool named an address before the model did. Tools echo their arguments.
func (r *run) wasGiven(address string) bool {
	parts := addressParts.FindStringSubmatch(strings.ToValidUTF8(address, "\ufffd"))
	host, path := parts[1], parts[2]
	names := wholeAddress(host, path).MatchString
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(host+path)) }
	if names(r.answer.Question) || slices.ContainsFunc(r.earlier, func(a Answer) bool { return names(a.Question) }) {
		return true
	}
	for call, result := range r.results() {
		if slices.ContainsFunc(texts(gjson.Parse(call.Arguments)), holds) {
			return false
		}
		if slices.ContainsFunc(texts(gjson.Parse(result)), names) {
			return true
		}
	}
	return false
}

// addressParts matches any text, and gives its host without "www." and what follows it without a final slash.
var addressParts = regexp.MustCompile(`(?is)^(?:https?://)?(?:www\.)?([^/?#]*)(.*?)/?$`)

// wholeAddress finds an address in a text, and not as a part of another: the part that a model chose could carry data,
// as could the case of a path's letters. A site's own front page counts as named by any address on it.
func wholeAddress(host, path string) *regexp.Regexp {
	end := `(?:$|[^\pL\d_.-]|\.(?:$|[^\pL\d]))`
	if path != "" {
		end = `/?[.,;:!?]*(?:$|[\s<>"')\]#|])`
	}
	return regexp.MustCompile(`(?:^|[^\pL\d_.-])(?i:(?:www\.)?` + regexp.QuoteMeta(host) + `)` + regexp.QuoteMeta(path) + end)
}

// texts returns every string in a JSON value, its members' names included.
func texts(v gjson.Result) (found []string) {
	if v.Type == gjson.String {
		return []string{v.Str}
	}
	if v.Type == gjson.JSON {
		for name, member := range v.ForEach {
			found = append(append(found, name.Str), texts(member)...)
		}
	}
	return found
}
