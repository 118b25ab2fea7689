package shell

import (
	"slices"
	"strings"

	"errand/internal/function"
)

// expand writes a variable's value. Without one, a variable in a URL's path becomes a path template.
func (s *scanner) expand(name, written string) {
	word := s.word.String()
	switch value, ok := s.lookup(name); {
	case ok:
		s.word.WriteString(value)
	case strings.HasPrefix(s.rest, "=") && (strings.HasSuffix(word, "?") || strings.HasSuffix(word, "&") || word == ""):
		s.warnings.Addf("%s was read as the name of a field, not as a variable.", written)
		s.word.WriteString(written)
	case len(word) < 2048 && urlPath().MatchString(word) && !function.IsCredential(name):
		s.word.WriteString("{" + name + "}")
	case len(s.unset) < MaxUnset && !slices.Contains(s.unset, name):
		s.unset = append(s.unset, name)
	}
}

var urlPath = pattern(`^https?://[^/]+/[^?#]*$`)

func (s *scanner) lookup(name string) (string, bool) {
	value, ok := s.variables[name]
	if !ok && s.dialect != posix { // Windows ignores the case of names.
		for other, v := range s.variables {
			if strings.EqualFold(other, name) {
				value, ok = v, true
			}
		}
	}
	if s.expanded += len(value); !ok || s.expanded > maxExpanded {
		return "", false
	}
	s.used[name] = value
	return value, true
}

var foreignVariable = pattern(`\{\{ *(?:_\.)?\$?([\w.-]+) *\}\}|%([A-Za-z_]\w{2,})%`)

// fillForeign fills what no shell has: the {{name}} of Postman, Insomnia and Bruno, and a %NAME% outside cmd.exe.
// One with no value stays, for it may be data.
func (s *scanner) fillForeign(word string) string {
	return foreignVariable().ReplaceAllStringFunc(word, func(written string) string {
		m := foreignVariable().FindStringSubmatch(written)
		if m[2] != "" && (s.dialect == cmd || m[2] != strings.ToUpper(m[2])) {
			return written
		}
		if value, ok := s.lookup(m[1] + m[2]); ok {
			return value
		}
		return written
	})
}
