// Package record describes companies, contacts, opportunities and activities as data, so that one
// implementation stores, searches and imports them all. It decides what a value means and which
// records are the same, and stores nothing. Start with objects.go; match.go finds the record that a row describes.
package record

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
)

// Names of the fields that the code itself reads.
const (
	ID            = "id"
	Name          = "name"
	CompanyID     = "company_id"
	ContactID     = "contact_id"
	OpportunityID = "opportunity_id"
	Amount        = "amount"
	Currency      = "currency"
	DeletedLinks  = "deleted_links"
	SourceID      = "source_id"
	SourceSystem  = "source_system"
	CreatedAt     = "created_at"
	UpdatedAt     = "updated_at"
)

// An Object is a kind of record.
type Object struct {
	Name, Plural string
	// Code is the object's number in storage.
	Code int
	// View is the scope that reads these records.
	View op.Scopes
	// Finds describes the object's search tool.
	Finds string
	// Nouns are what files call the object, spelt as Field.Headers are.
	Nouns string
	// Timeline marks what happens to other records. It is shown with them, and only to those who may view
	// them all. Two such records may well say the same, so neither is a duplicate.
	Timeline bool
	// Fields are the standard fields, in the order shown.
	Fields []Field
	// Identity is the field that tells two records apart better than a name
	// does, if there is one. Aliases holds the record's further identities.
	Identity, Aliases string

	// derive fills in what follows from a patch, such as a domain from a website.
	derive func(before, patch, after Values)
	// contradicts tells whether a row with a record's name differs from it by more than an update explains.
	contradicts func(r *Record, row *Probe) bool
}

// standard puts an object's own fields among those that all objects have.
func standard(name Field, own ...Field) []Field {
	name.Name, name.Listed, name.clean = Name, true, cleanLabel
	fields := slices.Concat(
		[]Field{{Name: ID, Kind: filter.Number, Listed: true, ReadOnly: true}, name},
		own,
		[]Field{
			{Name: "owner", Indexed: true, Headers: "owner ownername ownerfullname assignedto proprietario propietario proprietaire"},
			{Name: SourceSystem, clean: cleanLabel},
			{Name: SourceID, clean: cleanLabel, Headers: "sourceid recordid id idrecordid hsobjectid externalid crmid uuid iddoregistro idderegistro " +
				"idrecord datensatzid iddelenregistrement iddefichedinformations"},
			{Name: CreatedAt, Kind: filter.Date, ReadOnly: true}, {Name: UpdatedAt, Kind: filter.Date, ReadOnly: true},
		},
	)
	for i := range fields {
		fields[i].Key, fields[i].slug = fields[i].Name, fields[i].Name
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
	return nil, op.Invalid("Unknown object %.40q; the objects are %s", name, strings.Join(Names(), ", "))
}

// Names lists the objects' singular names.
func Names() []string {
	names := make([]string, len(Objects))
	for i, o := range Objects {
		names[i] = o.Name
	}
	return names
}

// Counted is "1 company" or "2 companies".
func (o *Object) Counted(n int) string {
	if n == 1 {
		return "1 " + o.Name
	}
	return strconv.Itoa(n) + " " + o.Plural
}

// Has tells whether the object has a standard field of that name.
func (o *Object) Has(field string) bool {
	_, ok := o.Field(field)
	return ok
}

// Links yields the fields that link to other records.
func (o *Object) Links() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for i := range o.Fields {
			if o.Fields[i].Link != nil && !yield(o.Fields[i]) {
				return
			}
		}
	}
}

// Linkers yields the objects that can link to this one, each with the key of its link.
func (o *Object) Linkers() iter.Seq2[*Object, string] {
	return func(yield func(*Object, string) bool) {
		for _, from := range Objects {
			for f := range from.Links() {
				if f.Link == o && !yield(from, f.Key) {
					return
				}
			}
		}
	}
}

// Scopes are those needed to view a record with these values.
func (o *Object) Scopes(v Values) op.Scopes {
	scopes := o.View
	for f := range o.Links() {
		if o.Timeline && (v[f.Key] != nil || strings.Contains(v.Text(DeletedLinks), f.Link.Name)) {
			scopes |= f.Link.View
		}
	}
	return scopes
}

// Unlinked is the patch for a record whose linked one is deleted. An activity notes what it
// was about, or a note on a deleted deal would be shown to those who may not view deals.
func (o *Object) Unlinked(v Values, link string, deleted *Object) Values {
	patch, noted := Values{link: nil}, Split(v.Text(DeletedLinks))
	if o.Timeline && !slices.Contains(noted, deleted.Name) {
		patch[DeletedLinks] = strings.Join(append(noted, deleted.Name), ", ")
	}
	return patch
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
func (o *Object) LinkKeys() []string {
	if o.Identity == "" {
		return []string{Name, SourceID}
	}
	return []string{Name, o.Identity, SourceID}
}
