package crawl

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

const sentHomeReason = "it redirects to the site's home page"

// sentHome tells whether an inner page was asked for, and its site answered with the home page.
func sentHome(doc *Document) bool {
	asked, err := url.Parse(doc.Requested)
	if err != nil || strings.Trim(doc.URL.RequestURI(), "/") != "" || strings.TrimPrefix(asked.Host, "www.") != strings.TrimPrefix(doc.URL.Host, "www.") {
		return false
	}
	name := strings.ToLower(strings.Trim(asked.Path, "/"))
	return !slices.Contains([]string{"", "index", "default", "home"}, strings.TrimSuffix(name, path.Ext(name)))
}

var (
	pageInPath  = regexp.MustCompile(`(?i)/page[/-]([2-9]|[1-9]\d{1,2})(/?)$`)
	pageInQuery = regexp.MustCompile(`(?i)^(page|paged|pg)=([2-9]|[1-9]\d{1,2})$`)
)

// firstPage takes the page number out of the address of a list's later page.
func firstPage(address string) string {
	location, query, _ := strings.Cut(address, "?")
	location = pageInPath.ReplaceAllString(location, "$2")
	query = strings.Join(slices.DeleteFunc(strings.Split(query, "&"), pageInQuery.MatchString), "&")
	if query != "" {
		return location + "?" + query
	}
	return location
}

// promptRefresh matches a meta refresh such as "0; url='/new'". A slow one ends a session or reloads, and is no move.
var promptRefresh = regexp.MustCompile(`(?i)^(?:\d|10)(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)`)
