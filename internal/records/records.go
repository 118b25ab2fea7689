// Package records stores companies, contacts, opportunities and activities, and lets agents
// read them exactly: every list has a true total, and every cut is stated.
// Agents only propose changes; code that holds records.write makes them directly.
//
// An import is all or nothing, yet never holds the database for long: it writes
// the next generation of a space's records in short transactions, and then makes
// that generation the current one with a single update. See staging.go.
//
// Start with Ops here. Every write goes through editor.go, which keeps the history that undo.go
// reverses. Every search goes through search.go, to the database or to columns kept in memory.
package records

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"errand/internal/base/fair"
	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// Service serves the records of every space.
type Service struct {
	DB        *store.DB
	Approvals *approval.Service
	// CacheFrom is the number of records from which an object's columns are kept in memory for broad searches.
	CacheFrom int64
	// PackFrom is the number of changes from which the stored blocks of those columns are made anew.
	PackFrom atomic.Int64

	importing *fair.Pool[op.Space]
	// queues holds a writeQueue for each space.
	queues  sync.Map
	columns columnCache
}

// importSlots bounds the imports under way, each of which holds a connection while it waits for its space. One space can have half.
const importSlots = 4

// New also registers the kind of card that changes records.
func New(db *store.DB, approvals *approval.Service) *Service {
	s := &Service{DB: db, Approvals: approvals, CacheFrom: defaultCacheFrom, importing: fair.New[op.Space](importSlots)}
	s.PackFrom.Store(defaultPackFrom)
	s.columns.sets = map[columnOwner]*columnSet{}
	approvals.Register(approval.Kind{Name: cardKind, Apply: s.applyCard, Review: s.reviewCard, Undo: s.undoCard})
	return s
}

// Ops declares the operations on records.
func (s *Service) Ops() []*op.Op {
	var ops []*op.Op
	for _, o := range record.Objects {
		ops = append(ops, s.objectOps(o)...)
	}
	fields := readTool("GET /fields", 0,
		"List the fields, custom ones too, that records can be filtered on, sorted by and given: types, operators and usual values.")

	duplicates := readTool("GET /duplicates/{object}", 0, "List likely duplicates, which share a domain, an email or a name, to propose merging them.")
	undo := func(route, what string) op.Spec {
		return op.Spec{
			Route: route, Scopes: op.ChangesApprove, Destructive: true,
			Description: "Undo " + what + " of the last 30 days. What has changed since is left alone, and listed. Only a signed-in person may.",
		}
	}

	return append(ops,
		op.Declare(ListDuplicatesOp, duplicates, s.duplicates),
		op.Declare(UndoChangeOp, undo("POST /history/{change_id}/undo", "one change in a record's history"), s.undoChange),
		op.Declare(UndoImportOp, undo("POST /imports/{import_id}/undo", "an import"), s.undoImport),
		op.Declare(ListImportsOp, op.Spec{
			Route: "GET /imports", Scopes: op.RecordsWrite, ReadOnly: true, Idempotent: true, Description: "List the imports, newest first.",
		}, s.listImports),

		op.Declare(ListSegmentsOp, readTool("GET /segments", op.SegmentsView, "List the segments: saved searches."), s.listSegments),
		op.Declare(GetSegmentOp, readTool("GET /segments/{segment_id}", op.SegmentsView, "Get a segment and the records now in it."), s.getSegment),
		op.Declare(CreateSegmentOp, writeRoute("POST /segments", "Save a search as a segment."), s.createSegment),
		op.Declare(UpdateSegmentOp, writeRoute("PATCH /segments/{segment_id}", "Change a segment."), s.updateSegment),
		op.Declare(DeleteSegmentOp, writeRoute("DELETE /segments/{segment_id}", "Delete a segment, but not its records."), s.deleteSegment),

		op.Declare(GetFieldsSchemaOp, fields, s.fieldsSchema),
		op.Declare(CreateFieldOp, writeRoute("POST /fields", "Add a custom field to an object."), s.createField),
		op.Declare(DeleteFieldOp, writeRoute("DELETE /fields/{object}/{name}", "Delete a custom field. Segments that use it are a conflict."), s.deleteField),

		op.Declare(ImportRecordsOp, op.Spec{
			Route: "POST /imports/{object}", MaxBody: MaxUpload, Scopes: op.RecordsWrite, Destructive: true, Idempotent: true,
			Description: "Import the CSV, XLSX, JSON or JSONL file in the body, as a whole or not at all. Importing again updates.",
		}, s.importFile),
		op.Declare(ExportRecordsOp, op.Spec{
			Route: "GET /exports/{object}", AnyOf: anyView, ReadOnly: true, Idempotent: true,
			Description: "Download records with all their fields, in a form that imports again. Needs the object's view scope.",
		}, s.export),

		op.Declare(ProposeChangeOp, op.Spec{
			Route: "POST /approvals", Status: http.StatusCreated, MaxBody: bulkBody, Tool: true,
			Description: "Propose to create, update, delete or merge (id goes, into stays) records. Nothing changes until a person approves the card at approval_url; " +
				"follow it with get_approval. fields maps names to values, and null clears one. Warns of likely duplicates.",
			Scopes: op.ChangesPropose, Provenance: op.CRMRecord,
		}, s.propose),
	)
}

// bulkBody is the largest request that holds a batch of records.
const bulkBody = 16 << 20

// anyView admits a caller to an operation that then checks the scope of the object named.
const anyView = op.CompaniesView | op.ContactsView | op.OpportunitiesView

// Key names a record. On the wire it is company_id, contact_id and so on.
type Key struct {
	ID int64 `json:"id"`
}

// objectOps declares what every object has.
func (s *Service) objectOps(o *record.Object) []*op.Op {
	all, id := "/"+o.Plural, o.Name+"_id"
	one := all + "/{" + id + "}"
	keyed := func(spec op.Spec) op.Spec {
		spec.IDName = id
		return spec
	}
	get := readTool("GET "+one, o.View, "Get one "+o.Name+" by its id, with its latest activities. Long text and custom fields past 20 are cut; the reply says so.")
	if o.Timeline { // its search shows all that a model needs
		get.Tool, get.Description = false, "Get one "+o.Name+" by its id."
	}
	history := readTool("GET "+one+"/history", o.View, "List the changes to one "+o.Name+", newest first.")
	history.Tool = false
	bulk := writeRoute("POST "+all+"/bulk", "Create or update up to 1,000 "+o.Plural+", all or none.")
	bulk.MaxBody, bulk.Status, bulk.Idempotent = bulkBody, 0, true

	ops := []*op.Op{
		declare(SearchOp(o), readTool("GET "+all, o.View, o.Finds), o, s.search),
		declare(GetOp(o), keyed(get), o, s.get),
		declare(HistoryOp(o), keyed(history), o, s.history),
		declare(CreateOp(o), writeRoute("POST "+all, "Create one "+o.Name+". A duplicate is a conflict."), o, s.create),
		declare(UpdateOp(o), keyed(writeRoute("PATCH "+one, "Set some fields of one "+o.Name+".")), o, s.update),
		declare(DeleteOp(o), keyed(writeRoute("DELETE "+one, "Delete one "+o.Name+", and the links to it. Its history stays.")), o, s.delete),
		declare(upsertOp(o), bulk, o, s.upsert),
	}
	if o.Identity != "" {
		merge := writeRoute("POST "+one+"/merge", "Merge one "+o.Name+" into another. Its id then leads to that one.")
		merge.Status, merge.Destructive = 0, true
		ops = append(ops, declare(MergeOp(o), keyed(merge), o, s.merge))
	}
	return ops
}

// declare makes one object's operation of a handler that serves them all.
func declare[In, Out any](name op.Handle[Out], spec op.Spec, o *record.Object, handler func(context.Context, *op.Caller, *record.Object, In) (Out, error)) *op.Op {
	return op.Declare(name, spec, func(ctx context.Context, c *op.Caller, in In) (Out, error) { return handler(ctx, c, o, in) })
}

func readTool(route string, scopes op.Scopes, description string) op.Spec {
	spec := op.Spec{
		Route: route, Description: description, Scopes: scopes,
		Tool: true, Provenance: op.CRMRecord, ReadOnly: true, Idempotent: true,
	}
	if scopes == 0 {
		spec.AnyOf = anyView
	}
	return spec
}

func writeRoute(route, description string) op.Spec {
	spec := op.Spec{Route: route, Description: description, Scopes: op.RecordsWrite, Destructive: true, Idempotent: true}
	if strings.HasPrefix(route, http.MethodPost) {
		spec.Status, spec.Destructive, spec.Idempotent = http.StatusCreated, false, false
	}
	return spec
}
