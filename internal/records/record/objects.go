package record

import (
	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/core/op"
)

// Objects lists every object, each after those that it links to. Routes, tools, commands,
// search, history, import and export all follow from this list.
var Objects = []*Object{Company, Contact, Opportunity, Activity}

// Headers that several objects share.
const (
	nameHeaders     = "name nome nombre nom naam"
	phoneHeaders    = "phone phones phonenumber phonenumbers phonework workphone businessphone mainphone telephone tel telefon telefone telefono telefonnummer telefonetrabalho numerodetelefono numerodetelephone"
	mobileHeaders   = "mobilephone mobile mobilephonenumber phonemobile cell cellphone celular movil mobil mobiltelefon handy portable telmobile"
	cityHeaders     = "city billingcity mailingcity primarylocationcity citytownvillagelocalityofaddress addresscity addresslocality businesscity town stadt ort cidade ciudad ville"
	stateHeaders    = "state stateregion stateprovince billingstate billingstateprovince mailingstate mailingstateprovince primarylocationstate statecountyofaddress addressstate province"
	countryHeaders  = "country countryregion billingcountry mailingcountry primarylocationcountry countryofaddress addresscountry hqcountry countryname countrycode land landregion pais paisregion pays paysregion paese"
	linkedinHeaders = "linkedinurl linkedin linkedincompanypage linkedinprofile"
	aboutHeaders    = "description about beschreibung descricao descripcion" //nolint:misspell // Spanish
)

// Company is an organisation.
var Company = &Object{
	Name: "company", Plural: "companies", Code: 1, View: op.CompaniesView,
	Finds: "Find companies by any fragment of their name or domain, or by a URL, email address or phone number. An exact match comes first. With no query or filter, lists all.",
	Nouns: "company organization organisation org account business employer firm firma unternehmen unternehmens empresa delaempresa daempresa organizacao organizacion entreprise delentreprise societe azienda", //nolint:misspell // Spanish

	Identity: "domain", Aliases: "other_domains", derive: deriveCompany, contradicts: otherBranch,
	Fields: standard(
		Field{
			Headers: nameHeaders + " record legalname displayname institution security issuer customername clientname",
			Hints:   "customer client vendor supplier partner merchant brand kunde lieferant cliente fournisseur bedrijf",
		},
		Field{Name: "domain", Listed: true, clean: cleanDomain, Headers: "domain domains domainname domainnames primarydomain emaildomain dominio nombrededominio nomdedomaine domaine"},
		Field{Name: "industry", Indexed: true, Listed: true, Headers: "industry sector gicssector branche setor secteur industria categories category"},
		Field{Name: "country", Indexed: true, Listed: true, locates: region, Headers: countryHeaders},
		Field{Name: "prospecting_stage", Indexed: true, Listed: true, Stage: true, Headers: "prospectingstage lifecyclestage stage leadstatus"},
		Field{Name: "description", Headers: aboutHeaders},
		Field{Name: "website", Headers: "website websiteurl web webpage webpages homepage url site webaddress webseite sitioweb siteweb"},
		Field{Name: "other_domains", clean: listOf(cleanDomain)},
		Field{Name: "phone", locates: phone, Headers: phoneHeaders},
		Field{Name: "address", locates: street, Headers: "address streetaddress billingstreet street strasse adresse endereco direccion"},
		Field{Name: "city", Indexed: true, locates: town, Headers: cityHeaders},
		Field{Name: "state", Indexed: true, locates: region, Headers: stateHeaders},
		Field{Name: "postal_code", locates: street, Headers: "postalcode zip zipcode postcode billingpostalcode billingzippostalcode zippostalcodeofaddress plz"},
		Field{Name: "employees", Kind: filter.Number, Headers: "employees numberofemployees employeecount headcount mitarbeiter"},
		Field{Name: "annual_revenue", Kind: filter.Number, Headers: "annualrevenue revenue jahresumsatz umsatz"},
		Field{Name: "linkedin_url", locates: exact, Headers: linkedinHeaders},
	),
}

// Contact is a person.
var Contact = &Object{
	Name: "contact", Plural: "contacts", Code: 2, View: op.ContactsView,
	Finds: "Find people by any fragment of their name or email, or by phone number. Filter on company_id for those at a company.",
	Nouns: "contact contacts person people contactperson pessoa pessoadecontato persona personne kontakt contacto",

	Identity: "email", Aliases: "other_emails", derive: deriveContact, contradicts: otherPerson,
	Fields: standard(
		Field{Headers: "fullname " + nameHeaders + " record customername clientname", Hints: "customer client lead member attendee kunde ansprechpartner"},
		Field{Name: "email", Listed: true, clean: cleanEmail, Headers: "email emailaddress emailaddresses emails primaryemail workemail emailwork emailtrabalho " +
			"emailtrabajo emailarbeit mail correo correoelectronico emailadresse adresseemail adressedemessagerie emailhome emailother"},
		Field{Name: "title", Listed: true, Headers: "title jobtitle position role cargo poste"},
		Field{Name: "phone", Listed: true, locates: phone, Headers: phoneHeaders},
		Field{Name: CompanyID, Kind: filter.Number, Listed: true, Link: Company},
		Field{Name: "first_name", Headers: "firstname givenname namefirst first vorname primeironome prenom"},
		Field{Name: "last_name", Headers: "lastname surname familyname namelast last nachname sobrenome apellido apellidos nomdefamille"},
		Field{Name: "other_emails", clean: listOf(cleanEmail)},
		Field{Name: "mobile_phone", locates: phone, Headers: mobileHeaders},
		Field{Name: "city", Indexed: true, locates: town, Headers: cityHeaders},
		Field{Name: "state", Indexed: true, locates: region, Headers: stateHeaders},
		Field{Name: "country", Indexed: true, locates: region, Headers: countryHeaders},
		Field{Name: "lifecycle_stage", Indexed: true, Stage: true},
		Field{Name: "linkedin_url", locates: exact, Headers: linkedinHeaders},
		Field{Name: "description", Headers: aboutHeaders},
	),
}

// Opportunity is a deal.
var Opportunity = &Object{
	Name: "opportunity", Plural: "opportunities", Code: 3, View: op.OpportunitiesView,
	Finds: "Find deals by any fragment of their own name, and sum their amounts. " +
		"Includes closed ones unless you filter on status (open, won, lost). For a company's, find it first, then filter on company_id.",
	Nouns: "deal opportunity potential negocio delnegocio donegocio affaire delaffaire transaction",

	derive: deriveOpportunity, contradicts: otherDeal,
	Fields: standard(
		Field{Headers: nameHeaders + " title record titulo titel titre topic projectname project projet projekt bezeichnung"},
		Field{Name: "stage", Indexed: true, Listed: true, Stage: true, Partner: "status", Headers: "stage stagename salesstage pipelinestage etapa phase etape"},
		Field{Name: "status", Indexed: true, Listed: true, Partner: "stage", Choices: []string{Open, Won, Lost}, Headers: "status estado statut"},
		Field{
			Name: Amount, Kind: filter.Number, Listed: true, Partner: Currency, locates: exact, Hints: "revenue price budget worth umsatz volumen",
			Headers: "amount value valor betrag wert montant importe valeur dealsize contractvalue estimatedvalue estvalue",
		},
		Field{Name: Currency, Listed: true, Partner: Amount, clean: cleanCurrency, Headers: "currency currencyisocode currencycode currencyofvalue amountcurrency moeda moedadevalor moneda wahrung devise"},
		Field{
			Name: "close_date", Kind: filter.Date, Listed: true, locates: exact, Hints: "close closing closed abschluss",
			Headers: "closedate expectedclosedate closingdate datadefechamentoesperada fechadecierre abschlussdatum datedecloture expectedclose estimatedclosedate estclosedate",
		},
		Field{Name: CompanyID, Kind: filter.Number, Listed: true, Link: Company},
		Field{Name: ContactID, Kind: filter.Number, Link: Contact, locates: exact},
		Field{Name: "pipeline", Stage: true, locates: exact, Headers: "pipeline funil"},
		Field{Name: "probability", Kind: filter.Number, Percent: true, Headers: "probability hsdealstageprobability wahrscheinlichkeit probabilite probabilidad"}, //nolint:misspell // French
		Field{Name: "description", Headers: aboutHeaders},
	),
}

// Activity is a note, a task, a call, an email or a meeting.
var Activity = &Object{
	Name: "activity", Plural: "activities", Code: 4,
	Finds: "Find notes, tasks, calls, emails and meetings by name. Filter on company_id, contact_id, opportunity_id, kind, done or due_at.",
	Nouns: "activity task note call meeting event engagement",

	Timeline: true, derive: deriveActivity, contradicts: anyDifference,
	Fields: standard(
		Field{Headers: "subject " + nameHeaders + " title summary betreff"},
		Field{Name: "kind", Listed: true, Choices: []string{Note, Task, "call", "email", "meeting"}, Headers: "kind type"},
		Field{Name: "body", Listed: true, Headers: "body content text comments comment notes " + aboutHeaders},
		Field{Name: "due_at", Kind: filter.Date, Listed: true, Headers: "duedate due date", Hints: "due start"},
		Field{Name: "done", Kind: filter.Bool, Listed: true, Headers: "done completed iscompleted isclosed status"},
		Field{Name: CompanyID, Kind: filter.Number, Listed: true, Link: Company},
		Field{Name: ContactID, Kind: filter.Number, Listed: true, Link: Contact, locates: exact},
		Field{Name: OpportunityID, Kind: filter.Number, Listed: true, Link: Opportunity, locates: exact},
		Field{Name: DeletedLinks, clean: func(text string) (string, error) { return value.Fold(text), nil }},
	),
}
