package crawl

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// maxCrawlDelay bounds the Crawl-delay that is honoured, so that one file cannot stall a run.
const maxCrawlDelay = 10 * time.Second

// robots holds the part of a robots.txt file that applies to one product, read by RFC 9309.
// The zero value allows everything.
type robots struct {
	rules []robotsRule
	delay time.Duration
}

type robotsRule struct {
	pattern string
	allow   bool
}

// parseRobots merges the groups that name product, or failing any, the groups for "*".
func parseRobots(text, product string) robots {
	var own, anyone robots
	var named, forOwn, forAnyone, inRules bool
	lines := strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' })
	for line := range lines {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		if key == "user-agent" {
			if inRules {
				forOwn, forAnyone, inRules = false, false, false
			}
			token, _, _ := strings.Cut(value, "/")
			forOwn = forOwn || strings.EqualFold(token, product)
			forAnyone = forAnyone || token == "*"
			named = named || forOwn
			continue
		}
		inRules = inRules || key == "allow" || key == "disallow"
		if forOwn {
			own.add(key, value)
		}
		if forAnyone {
			anyone.add(key, value)
		}
	}
	if named {
		return own
	}
	return anyone
}

func (r *robots) add(key, value string) {
	switch key {
	case "allow", "disallow":
		if value != "" {
			r.rules = append(r.rules, robotsRule{normalizeEscapes(value), key == "allow"})
		}
	case "crawl-delay":
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.delay = time.Duration(min(seconds, maxCrawlDelay.Seconds()) * float64(time.Second))
		}
	}
}

// allows applies the longest matching rule; "allow" wins a tie.
func (r robots) allows(u *url.URL) bool {
	if len(r.rules) == 0 || u.Path == "/robots.txt" {
		return true
	}
	path := normalizeEscapes(strings.NewReplacer("*", "%2A", "$", "%24").Replace(u.RequestURI()))
	best := robotsRule{allow: true}
	for _, rule := range r.rules {
		longer := len(rule.pattern) - len(best.pattern)
		if (longer > 0 || longer == 0 && rule.allow) && rule.matches(path) {
			best = rule
		}
	}
	return best.allow
}

func (r robotsRule) matches(path string) bool {
	pattern, anchored := strings.CutSuffix(r.pattern, "$")
	parts := strings.Split(strings.ReplaceAll(pattern, "$", "%24"), "*")
	rest, ok := strings.CutPrefix(path, parts[0])
	for i := 1; ok && i < len(parts); i++ {
		if anchored && i == len(parts)-1 {
			return strings.HasSuffix(rest, parts[i])
		}
		_, rest, ok = strings.Cut(rest, parts[i])
	}
	return ok && (!anchored || rest == "")
}

// normalizeEscapes gives every spelling of a path one form: unreserved characters bare,
// other escapes in upper case, and bytes outside printable ASCII escaped.
func normalizeEscapes(path string) string {
	var out strings.Builder
	for i := 0; i < len(path); i++ {
		c, escaped := path[i], false
		if c == '%' && i+2 < len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, escaped = byte(n), true
				i += 2
			}
		}
		if c <= ' ' || c > '~' || escaped && !unreserved(c) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}
