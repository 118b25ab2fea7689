package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// numberSuffix marks a credential that its API wants as a JSON number.
const numberSuffix = ":number"

const retellPlace = "retell_api_key"

// File is an agent as it lives in version control: ${ERRAND_CREDENTIAL_…} stands for each credential.
type File struct {
	Name         string   `json:"name"`
	BuiltinTools []string `json:"builtin_tools,omitempty"`
	Options
	RetellAPIKey string             `json:"retell_api_key,omitempty"`
	Functions    []request.Function `json:"functions"`
	Servers      []Server           `json:"servers,omitempty"`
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
	if written.Functions == nil && written.Servers == nil {
		return File{}, errors.New("functions is required: applying the file replaces all of the agent's")
	}
	file := written.File
	for i, raw := range written.Functions {
		f, err := compileEditorForm(raw, fmt.Sprintf("functions[%d]", i))
		if err != nil {
			return File{}, err
		}
		if file.find(f.Name) != nil {
			return File{}, errDuplicate(i, f.Name)
		}
		file.Functions = append(file.Functions, f.Function)
	}
	return file, nil
}

func (file File) find(name string) *request.Function {
	if i := (ToolsConfig{APITools: file.Functions}).indexOf(name); i >= 0 {
		return &file.Functions[i]
	}
	return nil
}

func (s *Service) export(ctx context.Context, c *op.Caller, in Ref) (File, error) {
	a, err := s.read(ctx, s.DB, c.Space, in.ID, "")
	if err != nil {
		return File{}, err
	}
	file := File{Name: a.Name, BuiltinTools: a.BuiltinTools, Options: a.Options}
	file.Servers = mapServers(a.Servers, func(s Server) Server { return s.referenced(a.Name) })
	file.Functions, _ = a.referenced()
	if a.Retell.APIKey != "" {
		file.RetellAPIKey = "${" + variableName(a.Name, "", "", retellPlace) + "}"
	}
	return file, nil
}

// referenced returns the functions with a reference in place of each credential, and what each reference stands for.
// Functions that share a credential share the reference of the first of them.
func (a *saved) referenced() (request.Set, map[slot]request.Credential) {
	type use struct {
		origin string
		request.Credential
	}
	functions, references, meanings := request.Set{}, map[use]string{}, map[slot]request.Credential{}
	for _, f := range a.APITools {
		origin := f.Value.Origin()
		f.Value = f.Value.MapCredentials(func(c request.Credential) request.Credential {
			if references[use{origin, c}] == "" {
				name := variableName(a.Name, f.Name, origin, c.Place)
				if c.Number {
					name += numberSuffix
				}
				reference := "${" + name + "}"
				references[use{origin, c}], meanings[slot{reference, origin, c.Place}] = reference, c
			}
			return request.Credential{Value: references[use{origin, c}]}
		})
		functions = append(functions, f)
	}
	return functions, meanings
}

// restore puts the agent's credentials into edited functions. A reference finds its own, whatever its function is
// called now. A mask, or a reference that the agent would not export, goes by that name.
func (a *saved) restore(edited request.Set) (request.Set, []string, error) {
	referenced := sync.OnceValues(a.referenced)
	edited = slices.Clone(edited)
	for i, f := range edited {
		edited[i].Value = f.Value.MapCredentials(func(c request.Credential) request.Credential {
			if !strings.HasPrefix(c.Value, "${") {
				return c
			}
			_, meanings := referenced()
			return cmp.Or(meanings[slot{c.Value, f.Value.Origin(), c.Place}], c)
		})
	}
	return edited.Restore(a.APITools)
}

// variableName stands for one function's credential at one server, and never comes to mean another. Its last part
// tells apart what the readable part leaves out: the server, case, punctuation and other alphabets.
func variableName(agent, tool, origin, place string) string {
	isBreak := func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{agent, tool, origin, place}))
	words := strings.ToUpper(fmt.Sprintf("%s %s %s %x", agent, tool, place, sum[:3]))
	return request.VariablePrefix + strings.Join(strings.FieldsFunc(words, isBreak), "_")
}

// Edit turns the file into the change that makes an agent match it, given that agent's present export, if any.
// A variable that getenv does not have keeps the stored credential. It is an error where there is none to keep,
// or where the function has one and the reference stands for another.
func (file File) Edit(present File, getenv func(string) string) (edit Edit, err error) {
	stored := present.stored()
	var missing []string
	fill := func(owner, origin string, c request.Credential) request.Credential {
		reference, opened := strings.CutPrefix(c.Value, "${")
		reference, closed := strings.CutSuffix(reference, "}")
		name, number := strings.CutSuffix(reference, numberSuffix)
		switch {
		case c.Value == request.Mask:
			name = strings.TrimPrefix(owner+"."+c.Place, ".")
		case !opened || !closed:
			return c
		case !strings.HasPrefix(name, request.VariablePrefix):
			err = fmt.Errorf("%s is %s, but only variables that start with %s are read", c.Place, c.Value, request.VariablePrefix)
			return c
		case getenv(name) != "":
			return request.Credential{Value: asWritten(c.Place, getenv(name)), Number: number && json.Valid([]byte(getenv(name)))}
		}
		own, named := stored[slot{owner, origin, c.Place}], stored[slot{c.Value, origin, c.Place}]
		if own == "" && named == "" || own != "" && named != "" && own != named {
			missing = append(missing, name)
		}
		if owner == "" {
			c.Value = request.Mask
		}
		return c
	}
	functions := make(request.Set, len(file.Functions))
	for i, f := range file.Functions {
		origin := f.Value.Origin()
		f.Value = f.Value.MapCredentials(func(c request.Credential) request.Credential { return fill(f.Name, origin, c) })
		functions[i] = f
	}
	retellKey := fill("", "", request.Credential{Place: retellPlace, Value: file.RetellAPIKey}).Value
	if slices.Sort(missing); err == nil && missing != nil {
		err = fmt.Errorf("not set: %s. Give each of these variables its credential: none is stored that belongs to its function and server, so nothing was changed", strings.Join(slices.Compact(missing), ", "))
	}
	edit = Edit{
		Name: file.Name, RetellAPIKey: &retellKey, OnDemand: &file.OnDemand, LogValues: &file.LogValues,
		ToolsConfig: ToolsEdit{BuiltinTools: append([]string{}, file.BuiltinTools...)},
		Servers:     mapServers(file.Servers, func(s Server) Server { return s.filled(getenv) }),
	}
	if err == nil {
		edit.ToolsConfig.APITools, err = op.Marshal(functions)
	}
	return edit, err
}

// slot is where a credential is stored. Its owner is a function's name or, to find one that was renamed or copied, its reference.
type slot struct{ owner, origin, place string }

// stored gives the reference in each slot of an export.
func (file File) stored() map[slot]string {
	stored := map[slot]string{{place: retellPlace}: file.RetellAPIKey}
	for _, f := range file.Functions {
		origin := f.Value.Origin()
		for _, c := range f.Value.Credentials() {
			stored[slot{f.Name, origin, c.Place}], stored[slot{c.Value, origin, c.Place}] = c.Value, c.Value
		}
	}
	return stored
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
		return request.Escape(value)
	}
	return value
}
