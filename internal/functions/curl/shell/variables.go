package shell

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"errand/internal/core/secret"
)

// scope is what is known of the variables.
type scope struct {
	given     map[string]string // by the caller
	variables map[string]string
	arrays    map[string][]string
	unknown   map[string]error // why the text does not tell a variable's value
	unsure    map[string]bool  // variables that no assignment makes known
	// passed counts what may have decided whether the next statement runs, from 1. setAt is its value when a variable was first set.
	passed int
	setAt  map[string]int

	used     map[string]string
	unset    []string // used with no value
	expanded int      // bytes that variables have added
}

func newScope(variables map[string]string) scope {
	given := map[string]string{}
	for name, value := range variables { // A name may come as the command spells it.
		given[strings.TrimPrefix(strings.Trim(name, "$%{} "), "env:")] = value
	}
	return scope{
		given: given, variables: maps.Clone(given), arrays: map[string][]string{},
		unknown: map[string]error{}, unsure: map[string]bool{}, used: map[string]string{},
		passed: 1, setAt: map[string]int{},
	}
}

// assign sets a variable, unless its value needs one of those that were found unset after the first so many.
func (s *scope) assign(name, value string, unset int) {
	switch needed := slices.Clone(s.unset[unset:]); {
	case s.unsure[name]:
		delete(s.arrays, name)
	case s.setAt[name] > 0 && s.setAt[name] < s.passed: // in a function, say, or after &&
		s.forget(name, unsureError(name, "set again after a command that is not run"))
	case len(needed) > 0:
		s.forget(name, s.unsetError(needed))
	default:
		s.variables[name], s.setAt[name] = value, s.passed
		delete(s.unknown, name)
	}
	s.unset = s.unset[:unset]
}

// forget leaves a variable with only the value that the caller gave, if any. With no reason it is simply unset.
func (s *scope) forget(name string, why error) {
	s.setAt[name] = cmp.Or(s.setAt[name], s.passed)
	delete(s.arrays, name)
	if value, ok := s.given[name]; ok {
		s.variables[name] = value
		return
	}
	delete(s.variables, name)
	s.unknown[name] = why
}

func (s *scope) unsetError(names []string) error {
	for _, name := range names {
		if why := s.unknown[name]; why != nil {
			return why
		}
	}
	return &UnsetError{names}
}

// expand writes a variable's value. Without one, a variable in a URL's path becomes a path template.
func (s *scanner) expand(name, written string) {
	word := s.word.String()
	switch value, ok := s.lookup(name); {
	case ok:
		s.word.WriteString(value)
	case strings.HasPrefix(s.rest, "=") && (strings.HasSuffix(word, "?") || strings.HasSuffix(word, "&") || word == ""):
		s.warnings.Addf("%s was read as the name of a field, not as a variable.", written)
		s.word.WriteString(written)
	case len(word) < 2048 && urlPath.MatchString(word) && !secret.IsCredential(name) && s.unknown[name] == nil:
		s.word.WriteString("{" + name + "}")
	case len(s.unset) < MaxUnset && !slices.Contains(s.unset, name):
		s.unset = append(s.unset, name)
	}
}

var urlPath = regexp.MustCompile(`^https?://[^/]+/[^?#]*$`)

// spelling returns the name that a variable is kept under: Windows ignores case.
func (s *scanner) spelling(name string) string {
	if _, exact := s.variables[name]; !exact && s.dialect != posix {
		for other := range s.variables {
			if strings.EqualFold(other, name) {
				return other
			}
		}
	}
	return name
}

func (s *scanner) lookup(name string) (string, bool) {
	value, ok := s.variables[s.spelling(name)]
	s.expanded += len(value)
	if !ok || s.expanded > maxExpanded {
		return "", false
	}
	s.used[name] = value
	return value, true
}

var foreignVariable = regexp.MustCompile(`\{\{ *(?:_\.)?\$?([\w.-]+) *\}\}|%([A-Za-z_]\w{2,})%`)

// fillForeign fills what no shell has: the {{name}} of Postman, Insomnia and Bruno, and a %NAME% outside cmd.exe.
// One with no value stays, for it may be data.
func (s *scanner) fillForeign(word string) string {
	return foreignVariable.ReplaceAllStringFunc(word, func(written string) string {
		m := foreignVariable.FindStringSubmatch(written)
		if m[2] != "" && (s.dialect == cmd || m[2] != strings.ToUpper(m[2])) {
			return written
		}
		if value, ok := s.lookup(m[1] + m[2]); ok {
			return value
		}
		return written
	})
}
