package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"errand/internal/function"
	"errand/internal/op"
)

// numberSuffix marks a credential that its API wants as a JSON number.
const numberSuffix = ":number"

// File is an agent as it lives in version control: ${ERRAND_CREDENTIAL_…} stands for each credential.
type File struct {
	Name         string              `json:"name"`
	BuiltinTools []string            `json:"builtin_tools,omitempty"`
	RetellAPIKey string              `json:"retell_api_key,omitempty"`
	Functions    []function.Function `json:"functions"`
}

// ParseFile reads a File. Errors name the place in it.
func ParseFile(text []byte) (File, error) {
	var written struct {
		File
		Functions []json.RawMessage `json:"functions"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&written); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
		}
		return File{}, fmt.Errorf("not an agent's file: %w", err)
	}
	if written.Functions == nil {
		return File{}, errors.New("functions is required: applying the file replaces all of the agent's")
	}
	file := written.File
	for i, raw := range written.Functions {
		f, err := function.Parse(raw, fmt.Sprintf("functions[%d]", i))
		if err != nil {
			return File{}, err
		}
		file.Functions = append(file.Functions, f)
	}
	return file, nil
}

func (s *Service) export(ctx context.Context, c *op.Caller, in Ref) (File, error) {
	a, err := s.read(ctx, s.DB, c.Space, in.ID, "")
	if err != nil {
		return File{}, err
	}
	file := File{Name: a.Name, BuiltinTools: a.BuiltinTools, Functions: []function.Function{}}
	if a.Retell.APIKey != "" {
		file.RetellAPIKey = "${" + function.VariablePrefix + "RETELL_API_KEY}"
	}
	// Functions that share a credential share its variable, named after the host and the place.
	values := map[string][]string{}
	for _, f := range a.APITools {
		_, host, _ := strings.Cut(f.Value.Origin(), "://")
		f.Value = f.Value.MapCredentials(func(c function.Credential) function.Credential {
			name := variableName(host + " " + c.Place)
			if !slices.Contains(values[name], c.Value) {
				values[name] = append(values[name], c.Value)
			}
			if i := slices.Index(values[name], c.Value); i > 0 {
				name += fmt.Sprintf("__%d", i+1)
			}
			if c.Number {
				name += numberSuffix
			}
			return function.Credential{Value: "${" + name + "}"}
		})
		file.Functions = append(file.Functions, f)
	}
	return file, nil
}

func variableName(words string) string {
	isBreak := func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	return function.VariablePrefix + strings.Join(strings.FieldsFunc(strings.ToUpper(words), isBreak), "_")
}

// Edit turns the file into the change that makes an agent match it. A variable that getenv does not have keeps
// the stored credential; those are returned as unset.
func (file File) Edit(getenv func(string) string) (edit Edit, unset []string, err error) {
	fill := func(c function.Credential) function.Credential {
		reference, opened := strings.CutPrefix(c.Value, "${")
		reference, closed := strings.CutSuffix(reference, "}")
		if !opened || !closed {
			return c
		}
		name, number := strings.CutSuffix(reference, numberSuffix)
		if !strings.HasPrefix(name, function.VariablePrefix) {
			err = fmt.Errorf("%s is %s, but only variables that start with %s are read", c.Place, c.Value, function.VariablePrefix)
			return c
		}
		value := getenv(name)
		if value == "" {
			unset = append(unset, name)
			return function.Credential{Value: function.Mask}
		}
		return function.Credential{Value: asWritten(c.Place, value), Number: number && json.Valid([]byte(value))}
	}
	functions := make(function.Set, len(file.Functions))
	for i, f := range file.Functions {
		f.Value = f.Value.MapCredentials(fill)
		functions[i] = f
	}
	retellKey := fill(function.Credential{Place: "retell_api_key", Value: file.RetellAPIKey}).Value
	edit = Edit{Name: file.Name, RetellAPIKey: &retellKey, ToolsConfig: ToolsEdit{BuiltinTools: append([]string{}, file.BuiltinTools...)}}
	if err == nil {
		edit.ToolsConfig.APITools, err = op.Marshal(functions)
	}
	slices.Sort(unset)
	return edit, slices.Compact(unset), err
}

// asWritten escapes a credential for its place.
func asWritten(place, value string) string {
	switch field, _, _ := strings.Cut(place, "."); {
	case place == "url.userinfo":
		user, password, _ := strings.Cut(value, ":")
		return url.UserPassword(user, password).String()
	case field == "url":
		return url.QueryEscape(value)
	case field == "headers", field == "query", field == "param":
		return function.Escape(value)
	}
	return value
}
