package secret

import "regexp"

// Placeholder matches what documentation writes where a credential belongs: YOUR_API_KEY, <token>, {{apiKey}}.
var Placeholder = regexp.MustCompile(`\{\{ *[$\w.-]+ *\}\}|<(?i:your|api|access|token|key|secret)[\w -]*>|\b(?:YOUR|INSERT|REPLACE)_[A-Z_]+`)

// IsPlaceholder tells whether a value holds one, and so must not be stored as a secret.
func IsPlaceholder(value string) bool { return Placeholder.MatchString(value) }
