package op

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Scopes is a set of permissions. It travels and is stored as names.
type Scopes uint32

const (
	AgentUse Scopes = 1 << iota
	CompaniesView
	ContactsView
	OpportunitiesView
	SegmentsView
	ResearchView
	AgentsView

	ResearchRun
	FunctionsRun
	AgentsManage
	ChangesPropose
	DeskChat

	RecordsWrite
	ChangesApprove
	MonitorsManage
	CreditsManage
	KeysManage
	AuditView

	MembersManage
)

// scopeNames is in the order of the constants.
var scopeNames = []string{
	"agent.use", "companies.view", "contacts.view", "opportunities.view", "segments.view", "research.view", "agents.view",
	"research.run", "functions.run", "agents.manage", "changes.propose", "desk.chat",
	"records.write", "changes.approve", "monitors.manage", "credits.manage", "keys.manage", "audit.view",
	"members.manage",
}

const (
	viewerScopes = AgentUse | CompaniesView | ContactsView | OpportunitiesView | SegmentsView | ResearchView | AgentsView
	memberScopes = viewerScopes | ResearchRun | FunctionsRun | AgentsManage | ChangesPropose | DeskChat
	adminScopes  = memberScopes | RecordsWrite | ChangesApprove | MonitorsManage | CreditsManage | KeysManage | AuditView
	ownerScopes  = adminScopes | MembersManage
)

const (
	// AllScopes is every scope.
	AllScopes = ownerScopes
	// PersonOnly scopes are never a key's.
	PersonOnly = ChangesApprove | MembersManage
	// OptIn scopes are a key's only when named.
	OptIn = RecordsWrite | CreditsManage
	// Managing scopes are never on a key that is meant for an agent.
	Managing = AgentsManage | MonitorsManage | CreditsManage | KeysManage | MembersManage
	// ForAgents is what an agent is given unless someone says otherwise: a member's scopes, less managing.
	ForAgents = memberScopes &^ Managing
	// ExternalAgent is all that an external agent's key holds.
	ExternalAgent = AgentUse | DeskChat
)

// ParseScopes reads names separated by commas or spaces.
func ParseScopes(list string) (Scopes, error) {
	var set Scopes
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		i := slices.Index(scopeNames, name)
		if i < 0 {
			return 0, fmt.Errorf("%q is not a scope; the scopes are %s", name, strings.Join(scopeNames, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}

// Has tells whether s holds every scope of want.
func (s Scopes) Has(want Scopes) bool { return s&want == want }

// Names lists the set in a fixed order.
func (s Scopes) Names() []string {
	names := []string{}
	for i, name := range scopeNames {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (s Scopes) String() string { return strings.Join(s.Names(), " ") }

func (s Scopes) MarshalJSON() ([]byte, error) { return json.Marshal(s.Names()) }

func (s *Scopes) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	return s.UnmarshalText([]byte(strings.Join(names, " ")))
}

func (s *Scopes) UnmarshalText(text []byte) (err error) {
	*s, err = ParseScopes(string(text))
	return err
}

// Scan reads the names that String gave a database.
func (s *Scopes) Scan(src any) error { return s.UnmarshalText(fmt.Appendf(nil, "%s", src)) }

func (Scopes) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string", Enum: enumValues(scopeNames)}}
}

// Role bounds a member's scopes, and those of the member's keys.
type Role string

const (
	Viewer Role = "viewer"
	Member Role = "member"
	Admin  Role = "admin"
	Owner  Role = "owner"
)

// Scopes gives the role's own scopes and those of the roles below it.
func (r Role) Scopes() Scopes {
	switch r {
	case Viewer:
		return viewerScopes
	case Member:
		return memberScopes
	case Admin:
		return adminScopes
	case Owner:
		return ownerScopes
	}
	return 0
}
