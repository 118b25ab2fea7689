package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

// imported is functions, and the stored credentials that they name.
type imported struct {
	functions   []request.Function
	credentials []draft.Credential
}

// signWith makes the functions name a stored credential, in place of an Authorization header or a drafted one.
func (found *imported) signWith(name string) {
	found.credentials = nil
	for i := range found.functions {
		found.functions[i].Value.Credential, found.functions[i].Value.APIToken = name, ""
	}
}

// warnOfImport leaves out the advice to make credentials, which this command follows itself.
func warnOfImport(warnings []string, credentials []draft.Credential) {
	warn(slices.DeleteFunc(warnings, func(warning string) bool {
		return slices.ContainsFunc(credentials, func(c draft.Credential) bool { return c.Advice() == warning })
	}))
}

// storeCredentials makes the credentials that an import defines in full, and prints the command for each of the others.
func (c *functionsAddCmd) storeCredentials(ctx context.Context, console console, found imported) error {
	for _, drafted := range found.credentials {
		d, complete := drafted.Definition, drafted.Missing == nil
		ref := credential.Ref{ID: d.Name}
		present, err := do(ctx, console, credential.GetCredentialOp, ref)
		exists := err == nil
		if !exists && op.CodeOf(err) != op.CodeNotFound {
			return err
		}
		err = nil
		switch {
		case exists && complete && c.Replace && !c.DryRun:
			d.Origins, d.Scopes = union(present.Origins, d.Origins), union(present.Scopes, d.Scopes) // other functions need the rest
			_, err = do(ctx, console, credential.UpdateCredentialOp, credential.Update{Ref: ref, Settings: d.Settings, Secrets: d.Secrets})
			fmt.Fprintf(os.Stderr, "The credential %s gets the new secret, for all that use it.\n", d.Name)
		case exists && !c.Replace && d.ClientID != "" && d.ClientID != present.ClientID:
			drafted.Definition.Name = "NAME"
			return fmt.Errorf("the credential %s is stored for another client, %s. Add --replace to change it for all that use it, or --sign-with NAME after: %s",
				d.Name, present.ClientID, commandFor(drafted))
		case exists:
			fmt.Fprintf(os.Stderr, "The functions use the credential %s, as it is already stored.\n", d.Name)
			warnOfScopes(present, d.Scopes)
		case complete && c.DryRun:
			fmt.Fprintf(os.Stderr, "The credential %s would be stored. What follows is how things stand without it.\n", d.Name)
		case complete:
			err = createCredential(ctx, console, d)
		case c.keepInlineCredentials(ctx, console, found.functions, d):
		default:
			warn([]string{"The functions send nothing until you store their credential: " + commandFor(drafted)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// warnOfScopes leaves adding them to the user: a provider that refuses one would then give no token to any function.
func warnOfScopes(present credential.Credential, needed []string) {
	all := union(present.Scopes, needed)
	lacking := all[len(present.Scopes):]
	if len(lacking) == 0 {
		return
	}
	command := "errand credentials update " + present.Name
	for _, scope := range all {
		command += " --scope=" + shellWord(scope)
	}
	if present.Type == credential.OAuth2User {
		command += " && errand credentials connect " + present.Name
	}
	warn([]string{fmt.Sprintf("These functions also need the scope %s. To ask for it: %s", strings.Join(lacking, " and "), command)})
}

// union is have, followed by what it lacks of more.
func union(have, more []string) []string {
	return slices.Concat(have, slices.DeleteFunc(slices.Clone(more), func(s string) bool { return slices.Contains(have, s) }))
}

// keepInlineCredentials lets each replaced function go on signing in as it does, rather than name a credential that
// does not exist. It tells whether that left no function naming it.
func (c *functionsAddCmd) keepInlineCredentials(ctx context.Context, console console, functions []request.Function, d credential.Definition) bool {
	ref, err := findAgent(ctx, console, c.Agent)
	if err != nil || !c.Replace {
		return false
	}
	present, _ := do(ctx, console, agent.GetAgentOp, ref) // saving will report a failure
	before := map[string]request.Request{}
	for _, f := range present.ToolsConfig.APITools {
		before[f.Name] = f.Value
	}
	for i, f := range functions {
		if f.Value.Credential == d.Name {
			functions[i].Value = f.Value.SignedAs(before[f.Name], d.Settings)
		}
	}
	return !slices.ContainsFunc(functions, func(f request.Function) bool { return f.Value.Credential == d.Name })
}

var plainWord = regexp.MustCompile(`^[\w./:@=,+-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// commandFor writes the command that completes a drafted credential. It prints no secret, and asks for them all.
func commandFor(drafted draft.Credential) string {
	d := drafted.Definition
	words := []string{"errand credentials add", d.Name, "--type", string(d.Type)}
	settings, _ := op.Marshal(d.Settings) // strings and lists always encode
	for field, values := range gjson.ParseBytes(settings).ForEach {
		for _, value := range values.Array() {
			words = append(words, flagFor(field.Str)+"="+shellWord(value.Str))
		}
	}
	d.Secrets = credential.Secrets{}
	for _, field := range d.Missing() {
		if d.Fields()[field] != nil {
			words = append(words, flagFor(field)+"=env:"+strings.ToUpper(field))
		} else {
			words = append(words, flagFor(field)+"=$"+strings.ToUpper(field))
		}
	}
	return strings.Join(words, " ")
}
