package openapi

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

var errNoServer = errors.New("it has no http(s) server: give base_url")

// server returns the URL that an operation's path is appended to.
func (im *importer) server(o operation) (string, error) {
	var written string
	if im.swagger {
		written = "/" + strings.TrimPrefix(im.get("basePath").text(), "/")
		if host := im.get("host").text(); host != "" {
			written = "https://" + host + written
			if schemes := cmp.Or(o.get("schemes"), im.get("schemes")).texts(); slices.Contains(schemes, "http") && !slices.Contains(schemes, "https") {
				written = "http" + written[len("https"):]
			}
		}
	}
	for _, owner := range []*node{o.node, o.item, im.node} {
		if servers := owner.get("servers").list(); servers != nil {
			urls := make([]string, len(servers))
			for i, server := range servers {
				urls[i] = serverURL(server)
			}
			written = urls[max(0, slices.IndexFunc(urls, isHTTP))]
			break
		}
	}
	base := strings.TrimRight(im.BaseURL, "/")
	switch {
	case base == "" && isHTTP(written) && !strings.Contains(written, "{"):
		return strings.TrimRight(written, "/"), nil
	case base == "":
		return "", errNoServer
	case strings.HasPrefix(written, "/") && strings.Count(base, "/") == len("//"):
		return base + strings.TrimRight(written, "/"), nil
	}
	return base, nil
}

func serverURL(server *node) string {
	address := strings.TrimSpace(server.get("url").text())
	for _, variable := range server.get("variables").list() {
		if value := variable.get("default"); value != nil && len(address) < 2048 {
			address = strings.ReplaceAll(address, "{"+variable.name+"}", value.text())
		}
	}
	if strings.HasPrefix(address, "//") {
		return "https:" + address
	}
	return address
}

func isHTTP(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}
