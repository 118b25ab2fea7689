package session

import (
	"maps"
	"net/url"
	"strings"

	"errand/internal/core/op"
	"errand/internal/research/crawl"
)

// MaxURLBytes is the longest address that a run starts from, or finds a stored page by.
const MaxURLBytes = 2000

// HostOf is a link's host without "www.", or "" if it has none.
func HostOf(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(strings.ToLower(u.Host), "www.")
}

// PlainLink is a link without what does not change where it leads.
func PlainLink(link string) string {
	u, err := url.Parse(link)
	if err != nil || u.Host == "" {
		return ""
	}
	query := u.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		return strings.HasPrefix(name, "utm_") || name == "ref" || name == "gclid" || name == "fbclid"
	})
	return HostOf(link) + strings.TrimSuffix(u.Path, "/") + "?" + query.Encode() + "#" + u.Fragment
}

// CheckURL gives an address in the form that it is crawled and stored under. It may lack its scheme.
func CheckURL(field, address string) (string, error) {
	if host, _, _ := strings.Cut(address, "/"); !strings.Contains(address, "://") && strings.Contains(host, ".") {
		address = "https://" + strings.TrimSpace(address)
	}
	u, err := crawl.ParseURL(address)
	if err != nil {
		return "", op.Invalid("%s: %v", field, err).With("field", field)
	}
	address = u.String()
	if len(address) > MaxURLBytes {
		return "", op.Invalid("%s must be at most %d bytes", field, MaxURLBytes).With("field", field)
	}
	return address, nil
}
