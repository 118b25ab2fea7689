// Package docs is the manual, which the binary serves at /docs.
package docs

import "embed"

// Files holds the pages and their pictures.
//
//go:embed *
var Files embed.FS
