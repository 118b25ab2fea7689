package dashboard

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/records/record"
)

// A reference is something that a log mentions by its id. Path is empty if it is gone, or has no page.
type reference struct{ Name, Path string }

// names looks up the references of one page, each once.
type names struct {
	v     *visit
	known map[[2]string]reference
	keys  []access.Key
}

// mostKeys is one whole page of them. An older key goes by its number.
const mostKeys = 1000

func namesFor(v *visit) *names {
	return &names{v, map[[2]string]reference{}, loadIfAllowed(v, access.ListKeysOp, op.Paging{Limit: mostKeys}).Keys}
}

// Keys lists the keys of this mode, for a filter.
func (n *names) Keys() []access.Key { return n.keys }

// Key names a key by its id.
func (n *names) Key(id int64) string {
	for _, key := range n.keys {
		if key.ID == id {
			return key.Name
		}
	}
	return "Key " + strconv.FormatInt(id, 10)
}

// Of names what an id stands for. A bare number says what it is only through the operation that used it.
func (n *names) Of(operation, id string) reference {
	found, known := n.known[[2]string{operation, id}]
	if !known {
		found = n.find(operation, id)
		n.known[[2]string{operation, id}] = found
	}
	return found
}

func (n *names) find(operation, id string) reference {
	prefix, _, _ := strings.Cut(id, "_")
	number, notNumber := strconv.ParseInt(id, 10, 64)
	var route string
	if o := n.v.Gate.Find(operation); o != nil {
		_, route = o.Endpoint()
	}
	switch {
	case prefix == "sess" || prefix == "ext":
		return n.fetch("get_session", "session_id", id, "/research/"+id, "A run")
	case prefix == "mon":
		return n.fetch("get_monitor", "monitor_id", id, "/monitors/"+id, "A monitor")
	case uuid.Validate(id) == nil:
		return n.fetch("get_agent", "agent_id", id, "/functions/"+id, "An agent")
	case notNumber != nil:
		return reference{Name: id}
	case strings.HasPrefix(route, "/keys"):
		return reference{n.Key(number), "/connect"}
	case strings.HasPrefix(route, "/approvals"):
		return n.fetch("get_approval", "approval_id", id, "/approvals/"+id, "Card "+id)
	case strings.HasPrefix(route, "/segments"):
		return n.fetch("get_segment", "segment_id", id, segmentPath(id), "Segment "+id)
	}
	for _, o := range record.Objects {
		if strings.HasPrefix(route, "/"+o.Plural) {
			return n.fetch("get_"+o.Name, o.Name+"_id", id, recordPath(o.Name, id), label(o.Name)+" "+id)
		}
	}
	return reference{Name: id}
}

// fetch reads a thing as the person, and takes whichever of its members names it.
func (n *names) fetch(operation, argument, id, path, unnamed string) reference {
	if !n.v.May(operation) {
		return reference{Name: unnamed}
	}
	thing, err := call(n.v, op.Handle[any](operation), url.Values{argument: {id}})
	if err != nil {
		return reference{Name: unnamed + " that is gone"}
	}
	encoded, _ := op.Marshal(thing) // it is an operation's result
	for _, name := range gjson.GetManyBytes(encoded, "name", "title", "query", "summary", "url") {
		if name.Str != "" {
			return reference{name.Str, path}
		}
	}
	return reference{unnamed, path}
}
