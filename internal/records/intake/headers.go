package intake

import (
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/records/record"
)

// Targets that are no field. The first two give an opportunity its status.
const (
	isWon     = "is_won"
	isClosed  = "is_closed"
	isDeleted = "is_deleted"
	// Skip is the target of a column that is not imported.
	Skip = "skip"
)

// A dialect is what exports call one object and its fields. Spellings are in
// lower case without accents, spaces or punctuation, and the best comes first.
type dialect struct {
	nouns  string
	fields map[string]string
}

const (
	ids       = "sourceid recordid id idrecordid hsobjectid externalid crmid uuid iddoregistro idderegistro idrecord datensatzid iddelenregistrement iddefichedinformations"
	names     = "name nome nombre nom naam"
	owners    = "owner ownername ownerfullname proprietario propietario proprietaire"
	phones    = "phone phonenumber phonenumbers phonework workphone businessphone mainphone telephone tel telefon telefone telefono telefonnummer telefonetrabalho numerodetelefono numerodetelephone"
	cities    = "city billingcity mailingcity primarylocationcity citytownvillagelocalityofaddress addresscity addresslocality businesscity town stadt ort cidade ciudad ville"
	states    = "state stateregion stateprovince billingstate billingstateprovince mailingstate mailingstateprovince primarylocationstate statecountyofaddress addressstate province"
	countries = "country countryregion billingcountry mailingcountry primarylocationcountry countryofaddress addresscountry hqcountry countryname countrycode land landregion pais paisregion pays paysregion paese"
	linkedin  = "linkedinurl linkedin linkedincompanypage linkedinprofile"
	about     = "description about beschreibung descricao descripcion" //nolint:misspell // Spanish
	deleted   = "isdeleted"
)

func dialectOf(o *record.Object) dialect {
	switch o {
	case record.Company:
		return dialect{
			"company organization organisation org account business employer firm firma unternehmen unternehmens empresa delaempresa daempresa organizacao organizacion entreprise delentreprise societe azienda", //nolint:misspell // Spanish
			map[string]string{
				record.Name: names + " record legalname displayname institution security issuer customername clientname", record.SourceID: ids,
				"domain":   "domain domains domainname domainnames primarydomain emaildomain dominio nombrededominio nomdedomaine domaine",
				"website":  "website websiteurl web webpage webpages homepage url site webaddress webseite sitioweb siteweb",
				"industry": "industry sector gicssector branche setor secteur industria categories category", "country": countries,
				"prospecting_stage": "prospectingstage lifecyclestage stage leadstatus", "description": about, "owner": owners,
				"phone": phones, "city": cities, "state": states, "linkedin_url": linkedin, isDeleted: deleted,
				"address":        "address streetaddress billingstreet street adresse endereco direccion",
				"postal_code":    "postalcode zip zipcode postcode billingpostalcode billingzippostalcode zippostalcodeofaddress plz",
				"employees":      "employees numberofemployees employeecount headcount mitarbeiter",
				"annual_revenue": "annualrevenue revenue jahresumsatz umsatz",
			},
		}
	case record.Contact:
		return dialect{
			"contact contacts person people contactperson pessoa pessoadecontato persona personne kontakt contacto",
			map[string]string{
				record.Name: "fullname " + names + " record customername clientname", record.SourceID: ids,
				"first_name": "firstname givenname namefirst first vorname primeironome prenom", "last_name": "lastname surname familyname namelast last nachname sobrenome apellido apellidos nomdefamille",
				"email": "email emailaddress emailaddresses emails primaryemail workemail emailwork emailtrabalho emailtrabajo emailarbeit mail correo correoelectronico " +
					"emailadresse adresseemail emailhome emailother",
				"title": "title jobtitle position role cargo poste", "phone": phones, "mobile_phone": "mobilephone mobile mobilephonenumber phonemobile cell cellphone celular",
				"city": cities, "state": states, "country": countries, "lifecycle_stage": "lifecyclestage", "linkedin_url": linkedin,
				"description": about, "owner": owners, isDeleted: deleted,
			},
		}
	}
	return dialect{
		"deal opportunity negocio delnegocio donegocio affaire transaction",
		map[string]string{
			record.Name: names + " title record titulo titel titre topic projectname project", record.SourceID: ids,
			"stage": "stage stagename salesstage pipelinestage etapa phase etape", "status": "status estado statut",
			"amount":     "amount value valor betrag wert montant importe valeur dealsize contractvalue estimatedvalue estvalue",
			"currency":   "currency currencyisocode currencycode currencyofvalue amountcurrency moeda moedadevalor moneda wahrung devise",
			"close_date": "closedate expectedclosedate closingdate datadefechamentoesperada fechadecierre abschlussdatum expectedclose estimatedclosedate estclosedate",
			"pipeline":   "pipeline funil", "probability": "probability hsdealstageprobability", "description": about, "owner": owners,
			isWon: "iswon isclosedwon hsisclosedwon won", isClosed: "isclosed isdealclosed hsisclosed closed", isDeleted: deleted,
		},
	}
}

// spelling reduces a header to the form that dialects use.
func spelling(header string) string {
	return strings.TrimPrefix(strings.Join(record.Words(header), ""), "parentrecord")
}

// without returns what is left of a header when one of the dialect's nouns is taken off either end.
func (d dialect) without(header string) []string {
	var rests []string
	for noun := range strings.FieldsSeq(d.nouns) {
		if rest, ok := strings.CutPrefix(header, noun); ok {
			rests = append(rests, rest)
		} else if rest, ok := strings.CutSuffix(header, noun); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

// A guess is a target for a column. Of several columns, that with the lowest rank has it.
type guess struct {
	target string
	rank   int
}

func (d dialect) field(header string) (guess, bool) {
	for target, spellings := range d.fields {
		if i := slices.Index(strings.Fields(spellings), header); i >= 0 {
			return guess{target, i + 1}, true
		}
	}
	return guess{}, false
}

// lastResort ranks a guess below all others.
const lastResort = 10_000

// recognise finds the target of a header: a field of the object, with or
// without its noun ("Deal - Value"), or a key of one that it links to.
func recognise(o *record.Object, header string) (guess, bool) {
	const unqualified, aboutLink = 100, 1000
	if f, ok := o.Schema().Lookup(header); ok && !f.ReadOnly && f.Link == nil {
		if f.Name == record.Name { // "Company" beats it, since "Name" is then a person's
			return guess{f.Name, unqualified}, true
		}
		return guess{f.Name, -1}, true
	}
	own, header := dialectOf(o), spelling(header)
	if g, ok := own.field(header); ok {
		return guess{g.target, g.rank + unqualified}, true
	}
	rests := own.without(header)
	for _, rest := range rests {
		if g, ok := own.field(rest); ok {
			return g, true
		}
		if rest == "" {
			return guess{record.Name, unqualified - 1}, true
		}
	}
	for _, f := range o.Fields {
		for _, rest := range append(rests, header) {
			if g, ok := recogniseLink(f.Link, rest); ok {
				if !strings.Contains(rest, "primary") {
					g.rank += aboutLink
				}
				return g, true
			}
		}
	}
	// Address books number them: "Phone 1", "E-mail 2 Address", "E-mail 1 - Value".
	if i := strings.IndexAny(header, "123"); i > 0 {
		if g, _ := own.field(header[:i] + strings.TrimSuffix(header[i+1:], "value")); g.target == "email" || g.target == "phone" {
			return guess{g.target, lastResort + int(header[i]-'0')}, true
		}
	}
	if o == record.Opportunity && among("customername clientname customer client kunde", header) {
		return guess{"company.name", lastResort}, true
	}
	return guess{}, false
}

func recogniseLink(to *record.Object, header string) (guess, bool) {
	if to == nil {
		return guess{}, false
	}
	d := dialectOf(to)
	for _, rest := range d.without(strings.NewReplacer("primary", "", "associated", "").Replace(header)) {
		g, ok := d.field(rest)
		switch {
		case rest == "", rest == "idname": // Pipedrive's API has org_id > name
			g, ok = guess{record.Name, 0}, true
		case rest == "ids", rest == "idvalue":
			g, ok = guess{record.SourceID, 0}, true
		case g.target == "website":
			g = guess{to.Identity, g.rank + 50}
		}
		if ok && slices.Contains(to.LinkKeys(), g.target) {
			return guess{to.Name + "." + g.target, g.rank}, true
		}
	}
	return guess{}, false
}

// isKey tells whether a target says which record a row is, or which it links to.
func isKey(o *record.Object, target string) bool {
	return target != "" && slices.Contains(o.LinkKeys(), target) || strings.HasPrefix(target, "company.") || strings.HasPrefix(target, "contact.")
}

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// cutCurrency takes a currency off the end of a header, as in "Value (EUR)" and "Amount in £".
func cutCurrency(header string) (rest, code string) {
	words := strings.FieldsFunc(header, func(r rune) bool { return strings.ContainsRune(" _()[],", r) })
	if last := len(words) - 1; last > 0 {
		if code, ok := value.Currency(words[last]); ok {
			return strings.TrimSuffix(strings.Join(words[:last], " "), " in"), code
		}
	}
	return header, ""
}

// namesDate tells whether a header promises dates, as "RenewalDate" and "Signed on" do and "Sales to date" does not.
func namesDate(header string) bool {
	words := record.Words(strings.ReplaceAll(header, "Date", " date"))
	for i, word := range words {
		switch {
		case among("date datum fecha timestamp createdate closedate lastmodifieddate", word) && (i == 0 || words[i-1] != "to"):
			return i == 0 || i == len(words)-1
		case among("on at", word) && i > 0 && i == len(words)-1:
			return strings.HasSuffix(words[i-1], "ed")
		}
	}
	return false
}

// namesCode tells whether a header promises a code that no two records share, such as a ticker
// or a customer number. "Owner ID" is another's, and many share a "SIC code".
func namesCode(o *record.Object, header string) bool {
	name := spelling(header)
	for _, suffix := range strings.Fields("number no nr nummer num id code ref reference") {
		if rest, ok := strings.CutSuffix(name, suffix); ok && among(dialectOf(o).nouns+" "+codeOwners[o.Name], rest) {
			return true
		}
	}
	return o == record.Company && slices.ContainsFunc(record.Words(header), func(word string) bool {
		return among("ticker isin cusip cik duns ein lei siren siret abn cnpj kvk", word)
	}) || o == record.Company && among("symbol stocksymbol vat", name)
}

// codeOwners are what else than the object's own noun may stand before "number" in the name of its code.
var codeOwners = map[string]string{
	"company":     "customer client kunden vendor supplier partner member store branch site vat tax ust registration companyregistration",
	"contact":     "customer client kunden member membership employee staff student patient donor",
	"opportunity": "order quote offer contract invoice project",
}
