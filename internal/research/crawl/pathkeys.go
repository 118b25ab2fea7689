package crawl

import (
	"regexp"
	"strings"

	"errand/internal/core/secret"
)

var apiVersion = regexp.MustCompile(`^v\d+$`)

// keysInPath gives the segments of a path that are credentials. A key looks like any id, so its place must tell:
// after its name, as in /api_key/…, or after an API's version, where the name of a collection would otherwise be.
func keysInPath(path string) (keys []string) {
	segments := strings.Split(path, "/")
	for i := 1; i < len(segments); i++ {
		if before := segments[i-1]; (namesKey(before) || apiVersion.MatchString(before)) && secret.LooksGenerated(segments[i]) {
			keys = append(keys, segments[i])
		}
	}
	return keys
}

// namesKey is false for single words such as "token" and "pass", which in a path more often name what a page is about.
func namesKey(segment string) bool {
	return secret.IsCredential(segment) && (len(secret.NameWords(segment)) > 1 || strings.HasSuffix(segment, "key"))
}
