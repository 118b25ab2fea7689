package request

import "strings"

const (
	// MaxNameLength is the longest name of a function or argument that OpenAI, Anthropic and Gemini all accept.
	MaxNameLength = 64
	// cursorNameLength is what Cursor allows for a server's name and a tool's together.
	cursorNameLength = 60
	// ShortNameLength leaves room for the server's name, which MCP clients put in front.
	ShortNameLength = cursorNameLength - 12
)

// UsableName tells whether every model API accepts name for a tool: [A-Za-z_][A-Za-z0-9_-]*, up to 64 characters.
func UsableName(name string) bool {
	return !strings.HasPrefix(name, "-") && UsableArgumentName(strings.ReplaceAll(name, "-", "_"))
}

// UsableArgumentName tells whether every model API accepts name for an argument: [A-Za-z_][A-Za-z0-9_]*, up to 64 characters.
func UsableArgumentName(name string) bool {
	if name == "" || len(name) > MaxNameLength || isDigit(name[0]) {
		return false
	}
	for i := range len(name) {
		if c := name[i]; c != '_' && !isDigit(c) && !isLetter(c) {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
