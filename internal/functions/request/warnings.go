package request

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Warnings lists what is allowed but probably not meant.
func (c *Compiled) Warnings() []string {
	return slices.Concat(c.toolWarnings(), c.placeholderWarnings(), c.FrozenValues(), c.fieldWarnings())
}

func (c *Compiled) toolWarnings() (warnings []string) {
	if c.Description == "" {
		warnings = append(warnings, "there is no description, so a model cannot know when to call it")
	}
	if len(c.Name) > ShortNameLength {
		warnings = append(warnings, fmt.Sprintf("its name has %d characters, which may be too long for Cursor: it leaves out a tool whose name "+
			"and server's name come to more than %d", len(c.Name), cursorNameLength))
	}
	return warnings
}

func (c *Compiled) placeholderWarnings() (warnings []string) {
	if strings.Contains(c.Value.APIToken, "%(") {
		warnings = append(warnings, "api_token is sent as written; for a placeholder, use the header Authorization")
	}
	used := c.placeholders()
	for _, name := range c.parameters.Names {
		if !used[name] && !c.Kind().ControlsCall() {
			warnings = append(warnings, fmt.Sprintf("the parameter %s is never sent: no placeholder uses it", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		switch value, isSecret := c.Value.Secrets[name]; {
		case isSecret && value == "":
			warnings = append(warnings, fmt.Sprintf("secrets.%s is still to be filled in; until then no call is sent", name))
		case !isSecret && !c.Declares(name) && !IsGenerated(name):
			warnings = append(warnings, fmt.Sprintf("%%(%s)s is not a parameter, so every call must bring it as a call variable", name))
		}
	}
	return warnings
}

func (c *Compiled) fieldWarnings() (warnings []string) {
	unknown := func(owner string, kept Object, known ...string) {
		for _, m := range kept {
			if !slices.Contains(known, m.Name) && !isEmpty(m.Value) {
				warnings = append(warnings, fmt.Sprintf("the %s's field %s is kept but has no effect", owner, m.Name))
			}
		}
	}
	unknown("tool", c.kept, slices.Concat(toolNames(), []string{"type"})...)
	unknown("request", c.Value.kept, slices.Concat(requestNames(), []string{"pre_call_message"})...)
	param := Members(unquoteJSON(c.Value.Param))
	if c.Kind() == TransferCall && c.Value.URL == "" && string(param.Get(TransferNumberField)) == `""` {
		warnings = append(warnings, "param."+TransferNumberField+" is still to be filled in")
	}
	if c.Kind() != CustomTask && string(param.Get("eventTypeId")) == "0" {
		warnings = append(warnings, "param.eventTypeId is still to be filled in")
	}
	return warnings
}

func (c *Compiled) placeholders() map[string]bool {
	names := map[string]bool{}
	collect := func(t text) {
		for _, p := range t {
			if p.name != "" {
				names[p.name] = true
			}
		}
	}
	texts := slices.Concat(c.address.segments, c.address.query)
	for _, h := range c.headerTemplates {
		texts = append(texts, h.parts...)
	}
	collect(slices.Concat(texts...))
	for _, n := range append([]node{c.body}, c.query...) {
		n.eachText(collect)
	}
	return names
}
