// Package records stores companies, contacts and opportunities, and lets agents
// read them exactly: every list has a true total, and every cut is stated.
// Agents only propose changes; code that holds records.write makes them directly.
//
// An import is all or nothing, yet never holds the database for long: it writes
// the next generation of a space's records in short transactions, and then makes
// that generation the current one with a single update. See staging.go.
package records

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// Service serves the records of every space.
type Service struct {
	DB        *store.DB
	Approvals *approval.Service

	importing chan struct{}
}

// New also registers the kind of card that changes records.
func New(db *store.DB, approvals *approval.Service) *Service {
	approvals.Register(approval.Kind{Name: cardKind, Apply: applyCard})
	return &Service{DB: db, Approvals: approvals, importing: make(chan struct{}, 2)}
}

// Ops declares the operations on records.
func (s *Service) Ops() []*op.Op {
	ops := slices.Concat(
		s.objectOps(record.Company, "Find companies by any fragment of their name or domain, or by a URL or an email address. "+
			"An exact match comes first. With no query or filter, lists all."),
		s.objectOps(record.Contact, "Find people by any fragment of their name or email. Filter on company_id for those at a company."),
		s.objectOps(record.Opportunity, "Find deals by any fragment of their own name, and sum their amounts. "+
			"Includes closed ones unless you filter on status (open, won, lost). For a company's, find it first, then filter on company_id."),
	)
	fields := readTool("get_fields_schema", "GET /fields", 0,
		"List the fields, custom ones too, that records can be filtered on, sorted by and given: types, operators and usual values.")
	fields.AnyOf = anyView

	return append(ops,
		op.Declare(readTool("list_segments", "GET /segments", op.SegmentsView, "List the segments: saved searches."), s.listSegments),
		op.Declare(readTool("get_segment", "GET /segments/{segment_id}", op.SegmentsView, "Get a segment and the records now in it."), s.getSegment),
		op.Declare(writeRoute("create_segment", "POST /segments", "Save a search as a segment."), s.createSegment),
		op.Declare(writeRoute("update_segment", "PATCH /segments/{segment_id}", "Change a segment."), s.updateSegment),
		op.Declare(writeRoute("delete_segment", "DELETE /segments/{segment_id}", "Delete a segment, but not its records."), s.deleteSegment),

		op.Declare(fields, s.fieldsSchema),
		op.Declare(writeRoute("create_field", "POST /fields", "Add a custom field to an object."), s.createField),
		op.Declare(writeRoute("delete_field", "DELETE /fields/{object}/{name}", "Delete a custom field."), s.deleteField),

		op.Declare(op.Spec{
			Name: "import_records", Route: "POST /imports/{object}", MaxBody: MaxUpload, Scopes: op.RecordsWrite, Destructive: true, Idempotent: true,
			Description: "Import the CSV, XLSX, JSON or JSONL file in the body, as a whole or not at all. Importing again updates.",
		}, s.importFile),
		op.Declare(op.Spec{
			Name: "export_records", Route: "GET /exports/{object}", AnyOf: anyView, ReadOnly: true, Idempotent: true,
			Description: "Download records with all their fields, in a form that imports again. Needs the object's view scope.",
		}, s.export),

		op.Declare(op.Spec{
			Name: "propose_change", Route: "POST /approvals", Status: http.StatusCreated, MaxBody: bulkBody, Tool: true,
			Description: "Propose to create, update or delete records. Nothing changes until a person approves the card at approval_url; " +
				"follow it with get_approval. fields maps names to values, and null clears one. Warns of likely duplicates.",
			Scopes: op.ChangesPropose, Provenance: op.CRMRecord,
		}, s.propose),
	)
}

// bulkBody is the largest request that holds a batch of records.
const bulkBody = 16 << 20

// anyView admits a caller to an operation that then checks the scope of the object named.
const anyView = op.CompaniesView | op.ContactsView | op.OpportunitiesView

// Key names a record. On the wire it is company_id, contact_id or opportunity_id.
type Key struct {
	ID int64 `json:"id"`
}

// objectOps declares what every object has.
func (s *Service) objectOps(o *record.Object, finds string) []*op.Op {
	all, id := "/"+o.Plural, o.Name+"_id"
	one := all + "/{" + id + "}"
	keyed := func(spec op.Spec) op.Spec {
		spec.IDName = id
		return spec
	}
	get := readTool("get_"+o.Name, "GET "+one, o.View, "Get one "+o.Name+" by its id. Text is cut at 1,500 characters, custom fields at 20; the reply says so.")
	history := readTool("get_"+o.Name+"_history", "GET "+one+"/history", o.View, "List the changes to one "+o.Name+", newest first.")
	history.Tool = false
	bulk := writeRoute("upsert_"+o.Plural, "POST "+all+"/bulk", "Create or update up to 1,000 "+o.Plural+", all or none.")
	bulk.MaxBody, bulk.Status, bulk.Idempotent = bulkBody, 0, true

	return []*op.Op{
		declare(readTool("search_"+o.Plural, "GET "+all, o.View, finds), o, s.search),
		declare(keyed(get), o, s.get),
		declare(keyed(history), o, s.history),
		declare(writeRoute("create_"+o.Name, "POST "+all, "Create one "+o.Name+". A duplicate is a conflict."), o, s.create),
		declare(keyed(writeRoute("update_"+o.Name, "PATCH "+one, "Set some fields of one "+o.Name+".")), o, s.update),
		declare(keyed(writeRoute("delete_"+o.Name, "DELETE "+one, "Delete one "+o.Name+", and the links to it. Its history stays.")), o, s.delete),
		declare(bulk, o, s.upsert),
	}
}

// declare makes one object's operation of a handler that serves them all.
func declare[In, Out any](spec op.Spec, o *record.Object, handler func(context.Context, *op.Caller, *record.Object, In) (Out, error)) *op.Op {
	return op.Declare(spec, func(ctx context.Context, c *op.Caller, in In) (Out, error) { return handler(ctx, c, o, in) })
}

func readTool(name, route string, scopes op.Scopes, description string) op.Spec {
	return op.Spec{
		Name: name, Route: route, Description: description, Scopes: scopes,
		Tool: true, Provenance: op.CRMRecord, ReadOnly: true, Idempotent: true,
	}
}

func writeRoute(name, route, description string) op.Spec {
	spec := op.Spec{Name: name, Route: route, Description: description, Scopes: op.RecordsWrite, Destructive: true, Idempotent: true}
	if strings.HasPrefix(route, http.MethodPost) {
		spec.Status, spec.Destructive, spec.Idempotent = http.StatusCreated, false, false
	}
	return spec
}
