package draft

import (
	"strings"

	"github.com/tidwall/gjson"
)

// IsGenerated tells whether a function's description is the stand-in that a cURL command gets.
func IsGenerated(description string) bool {
	return strings.HasPrefix(description, "Use this function to call ") && strings.HasSuffix(description, "Describe when to call it.")
}

// IsGuessed tells whether a parameter's schema says no more than a sample value does: its type, and its name in words.
func IsGuessed(name string, schema gjson.Result) bool {
	description := strings.TrimSuffix(schema.Get("description").Str, ", or null")
	for keyword := range schema.ForEach {
		switch keyword.Str {
		case "type", "description", "items", "properties":
		default:
			return false
		}
	}
	return description == "" || Words(description) == Words(name)
}
