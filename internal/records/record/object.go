// Package record describes companies, contacts and opportunities as data, so
// that one implementation stores, searches and imports all three. It is pure:
// it decides what a value means and which records are the same, and stores nothing.
package record

import (
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
)

// Names of the fields that the code itself reads.
const (
	ID           = "id"
	Name         = "name"
	CompanyID    = "company_id"
	ContactID    = "contact_id"
	SourceID     = "source_id"
	SourceSystem = "source_system"
	CreatedAt    = "created_at"
	UpdatedAt    = "updated_at"
)

// An Object is a kind of record.
type Object struct {
	Name, Plural string
	// Code is the object's number in storage.
	Code int
	// View is the scope that reads these records.
	View op.Scopes
	// Fields are the standard fields, in the order shown.
	Fields []Field
	// Identity is the field that tells two records apart better than a name
	// does, if there is one. Aliases holds the record's further identities.
	Identity, Aliases string

	// derive fills in what follows from a patch, such as a domain from a website.
	derive func(before, patch, after Values)
}

// Company is an organisation.
var Company = &Object{
	Name: "company", Plural: "companies", Code: 1, View: op.CompaniesView,
	Identity: "domain", Aliases: "other_domains", derive: deriveCompany,
	Fields: standard(
		Field{Name: "domain", Listed: true, clean: cleanDomain},
		Field{Name: "industry", Groups: true, Listed: true},
		Field{Name: "country", Groups: true, Listed: true, locates: region},
		Field{Name: "prospecting_stage", Groups: true, Listed: true, Stage: true},
		Field{Name: "description"},
		Field{Name: "website"},
		Field{Name: "other_domains", clean: listOf(cleanDomain)},
		Field{Name: "phone", locates: phone},
		Field{Name: "address", locates: street},
		Field{Name: "city", Groups: true, locates: street},
		Field{Name: "state", Groups: true, locates: region},
		Field{Name: "postal_code", locates: street},
		Field{Name: "employees", Kind: filter.Number},
		Field{Name: "annual_revenue", Kind: filter.Number},
		Field{Name: "linkedin_url", locates: exact},
	),
}

// Contact is a person.
var Contact = &Object{
	Name: "contact", Plural: "contacts", Code: 2, View: op.ContactsView,
	Identity: "email", Aliases: "other_emails", derive: deriveContact,
	Fields: standard(
		Field{Name: "email", Listed: true, clean: cleanEmail},
		Field{Name: "title", Listed: true},
		Field{Name: "phone", Listed: true, locates: phone},
		Field{Name: CompanyID, Kind: filter.Number, Listed: true, Link: Company},
		Field{Name: "first_name"},
		Field{Name: "last_name"},
		Field{Name: "other_emails", clean: listOf(cleanEmail)},
		Field{Name: "mobile_phone", locates: phone},
		Field{Name: "city", Groups: true, locates: street},
		Field{Name: "state", Groups: true, locates: region},
		Field{Name: "country", Groups: true, locates: region},
		Field{Name: "lifecycle_stage", Groups: true, Stage: true},
		Field{Name: "linkedin_url", locates: exact},
		Field{Name: "description"},
	),
}

// Opportunity is a deal.
var Opportunity = &Object{
	Name: "opportunity", Plural: "opportunities", Code: 3, View: op.OpportunitiesView,
	derive: deriveOpportunity,
	Fields: standard(
		Field{Name: "stage", Groups: true, Listed: true, Stage: true},
		Field{Name: "status", Groups: true, Listed: true, Choices: []string{Open, Won, Lost}},
		Field{Name: "amount", Kind: filter.Number, Listed: true, locates: exact},
		Field{Name: "currency", Listed: true, clean: cleanCurrency},
		Field{Name: "close_date", Kind: filter.Date, Listed: true, locates: exact},
		Field{Name: CompanyID, Kind: filter.Number, Listed: true, Link: Company},
		Field{Name: ContactID, Kind: filter.Number, Link: Contact, locates: exact},
		Field{Name: "pipeline", Stage: true, locates: exact},
		Field{Name: "probability", Kind: filter.Number},
		Field{Name: "description"},
	),
}

// Objects lists every object, each after those that it links to.
var Objects = []*Object{Company, Contact, Opportunity}

// standard puts an object's own fields among those that all objects have.
func standard(own ...Field) []Field {
	fields := slices.Concat(
		[]Field{{Name: ID, Kind: filter.Number, Listed: true, ReadOnly: true}, {Name: Name, Listed: true, clean: cleanLabel}},
		own,
		[]Field{
			{Name: "owner", Groups: true}, {Name: SourceSystem, clean: cleanLabel}, {Name: SourceID, clean: cleanLabel},
			{Name: CreatedAt, Kind: filter.Date, ReadOnly: true}, {Name: UpdatedAt, Kind: filter.Date, ReadOnly: true},
		},
	)
	for i := range fields {
		fields[i].Key = fields[i].Name
		if fields[i].Kind == "" {
			fields[i].Kind = filter.Text
		}
	}
	return fields
}

// Find returns the object of a singular or plural name.
func Find(name string) (*Object, error) {
	for _, o := range Objects {
		if strings.EqualFold(name, o.Name) || strings.EqualFold(name, o.Plural) {
			return o, nil
		}
	}
	return nil, op.Invalid("Unknown object %.40q; the objects are company, contact, opportunity", name)
}

// Field returns the standard field of exactly that name.
func (o *Object) Field(name string) (Field, bool) {
	i := slices.IndexFunc(o.Fields, func(f Field) bool { return f.Name == name })
	if i < 0 {
		return Field{}, false
	}
	return o.Fields[i], true
}

// LinkKeys are the fields by which a file can name one of these records.
func (o *Object) LinkKeys() []string { return []string{Name, o.Identity, SourceID} }
