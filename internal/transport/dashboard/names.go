package dashboard

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"errand/internal/core/access"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/functions/credential"
	"errand/internal/records"
	"errand/internal/records/record"
	"errand/internal/research"
	"errand/internal/research/monitor"
)

// A reference is something that a log or a message mentions by its id. Path is empty if it is gone, or has no page.
type reference struct{ Name, Path string }

// A thing is what an id stands for. Its kind is the word for it, such as "run" or "company".
type thing struct{ kind, id string }

// names looks up the things that one page mentions, each once.
type names struct {
	v     *visit
	known map[thing]reference
	keys  []access.Key
}

// Names gives the visit's names.
func (v *visit) Names() *names {
	if v.names == nil {
		v.names = &names{v: v, known: map[thing]reference{}}
	}
	return v.names
}

// mostKeys is one whole page of them. An older key goes by its number.
const mostKeys = 1000

// Keys lists the keys of this mode that the person may see.
func (n *names) Keys() []access.Key {
	if n.keys == nil {
		n.keys = append([]access.Key{}, loadIfAllowed(n.v, access.ListKeysOp, op.Paging{Limit: mostKeys}).Keys...)
	}
	return n.keys
}

// Key names a key by its id.
func (n *names) Key(id int64) string {
	if i := slices.IndexFunc(n.Keys(), func(key access.Key) bool { return key.ID == id }); i >= 0 {
		return n.keys[i].Name
	}
	return "Key " + strconv.FormatInt(id, 10)
}

// Of names the subject of an operation. It has no name if it is an id that would tell a person nothing.
func (n *names) Of(operation, id string) reference {
	if kind := n.kindOf(operation, id); kind != "" && id != "" {
		return n.lookUp(thing{kind, id})
	}
	if strings.Contains(id, "@") {
		return reference{Name: id}
	}
	return reference{}
}

// kindOf reads an id's prefix. One that has none says what it is only through the operation that used it.
func (n *names) kindOf(operation, id string) string {
	var collection string
	if o := n.v.Gate.Find(operation); o != nil {
		_, route := o.Endpoint()
		collection, _, _ = strings.Cut(strings.TrimPrefix(route, "/"), "/")
	}
	switch prefix, _, _ := strings.Cut(id, "_"); {
	case collection == "credentials":
		return "credential"
	case prefix == "sess", prefix == "ext":
		return "run"
	case prefix == "mon":
		return "monitor"
	case uuid.Validate(id) == nil:
		return "agent"
	}
	if o, err := record.Find(collection); err == nil {
		return o.Name
	}
	return map[string]string{"keys": "key", "approvals": "card", "segments": "segment"}[collection]
}

func (n *names) lookUp(t thing) reference {
	found, known := n.known[t]
	if known {
		return found
	}
	found, err := n.read(t)
	switch {
	case op.CodeOf(err) == op.CodeNotFound:
		found = reference{Name: label(t.kind) + " that is gone"}
	case err != nil:
		found = reference{Name: label(t.kind)}
	}
	n.known[t] = found
	return found
}

func (n *names) read(t thing) (reference, error) {
	switch t.kind {
	case "key":
		id, err := strconv.ParseInt(t.id, 10, 64)
		return reference{n.Key(id), "/connect"}, err
	case "run": // a list spares reading its rows
		related, err := callIfAllowed(n.v, research.ListSessionsOp, research.SessionQuery{RelatedTo: t.id, Limit: 1})
		if len(related.Sessions) == 0 {
			return reference{}, cmp.Or(err, errNoPage())
		}
		return reference{related.Sessions[0].Query, "/research/" + t.id}, nil
	case "monitor":
		m, err := callIfAllowed(n.v, monitor.GetMonitorOp, monitor.Ref{ID: t.id})
		return reference{m.Name, "/monitors/" + t.id}, err
	case "agent":
		a, err := callIfAllowed(n.v, agent.GetAgentOp, agent.Ref{ID: t.id})
		return reference{a.Name, "/functions/" + t.id}, err
	case "credential":
		c, err := callIfAllowed(n.v, credential.GetCredentialOp, url.Values{"credential_id": {t.id}})
		return reference{c.Name, credentialsPath + "/" + c.ID}, err
	case "card":
		card, err := callIfAllowed(n.v, approval.GetApprovalOp, url.Values{"approval_id": {t.id}})
		return reference{cardTitle(card), "/approvals/" + t.id}, err
	case "segment":
		segment, err := callIfAllowed(n.v, records.GetSegmentOp, url.Values{"segment_id": {t.id}, "limit": {"1"}})
		return reference{segment.Name, segmentPath(t.id)}, err
	}
	o, err := record.Find(t.kind)
	if err != nil {
		return reference{}, err
	}
	r, err := callIfAllowed(n.v, records.GetOp(o), url.Values{o.Name + "_id": {t.id}})
	return reference{recordName(r), recordPath(o.Name, t.id)}, err
}
