package intake_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"errand/internal/records/intake"
	"errand/internal/records/record"
)

func survey(ctx context.Context, o *record.Object, file string) (*intake.Plan, error) {
	return intake.Survey(ctx, io.NewSectionReader(strings.NewReader(file), 0, int64(len(file))), o.Schema(), intake.Options{})
}

// read gives each row of a file as its line and its values, or the file's fault.
func read(ctx context.Context, o *record.Object, file string) string {
	plan, err := survey(ctx, o, file)
	if err != nil {
		return err.Error()
	}
	var rows []string
	err = plan.Each(ctx, func(e intake.Entry) error {
		if e.Problem != nil {
			rows = append(rows, fmt.Sprint(e.Line, " ", e.Problem))
		} else {
			rows = append(rows, fmt.Sprintf("%d %#v", e.Line, map[string]any(e.Patch)))
		}
		return nil
	})
	if err != nil || len(rows) != plan.Rows {
		return fmt.Sprintf("the passes disagree: %d rows, then %d (%v)", plan.Rows, len(rows), err)
	}
	return strings.NewReplacer("map[string]interface {}", "", "new ", "").Replace(strings.Join(rows, "; "))
}

func TestHeaders(t *testing.T) {
	for _, c := range []struct {
		object           *record.Object
		headers, targets string
	}{
		{record.Company, "Name,Company,E-mail,Web site", "Name (2),name,E-mail,website"},
		{record.Company, "ID de registro,Nombre de la empresa,País/región", "source_id,name,country"},
		{record.Company, "Account ID,Account Name,Account Owner,Billing State/Province,ParentId", "source_id,name,owner,state,ParentId"},
		{record.Company, "Organization - ID,Organization - Name,Organization - Country of Address", "source_id,name,country"},
		{record.Contact, "Record ID - Contact,Record ID - Company,Email,Company owner", "source_id,company.source_id,email,Company owner"},
		{record.Contact, "Email,Associated Company IDs,Primary Associated Company ID", "email,Associated Company IDs,company.source_id"},
		{record.Contact, "Id,AccountId,FirstName,Title,MobilePhone,MailingCity", "source_id,company.source_id,first_name,title,mobile_phone,city"},
		{record.Contact, "Name,E-mail 1 - Label,E-mail 1 - Value,E-mail 2 Address,Phone 2,Phone 1", "name,E-mail 1 - Label,email,email,Phone 2,phone"},
		{record.Contact, "Pessoa - Nome,Pessoa - E-mail - Trabalho,Pessoa - Organização", "name,email,company.name"},
		{record.Contact, "Record,Email addresses,Job title,Company > Name,Company > Domains", "name,email,title,company.name,company.domain"},
		{record.Activity, "Subject,Company / Account", "name,company.name"},
		{record.Opportunity, "Topic,Potential Customer", "name,company.name"},
		{record.Company, "Firma,Straße,PLZ", "name,address,postal_code"},
		{record.Contact, "Nachname,Telefon geschäftlich,Mobiltelefon,Ort geschäftlich", "last_name,phone,mobile_phone,city"},
		{record.Contact, "Nom,Adresse de messagerie,Téléphone (bureau),Tél. mobile", "name,email,phone,mobile_phone"},
		{record.Opportunity, "Nom de l'affaire,Société,Date de clôture", "name,company.name,close_date"},
		{record.Opportunity, "Record,Deal stage,Deal stage Changed At,Associated company > Name", "name,stage,Deal stage Changed At,company.name"},
		{record.Opportunity, "Name,StageName,CurrencyIsoCode,Deal - Organization ID", "name,stage,currency,company.source_id"},
	} {
		plan, err := survey(t.Context(), c.object, c.headers+"\n"+strings.Repeat("x,", strings.Count(c.headers, ","))+"x\n")
		if err != nil {
			t.Fatal(err)
		}
		var targets []string
		for _, column := range plan.Columns {
			if !strings.HasSuffix(column.Target, " (text)") { // for the made-up cells, which are no addresses
				targets = append(targets, column.Target)
			}
		}
		if got := strings.Join(targets, ","); got != c.targets {
			t.Errorf("%s maps to %s, want %s", c.headers, got, c.targets)
		}
	}
}

func TestColumnsDecideTheirCells(t *testing.T) {
	for file, want := range map[string]string{
		"name;amount\nA;1.234\nB;2,5":                 `2 {"amount":1234, "name":"A"}; 3 {"amount":2.5, "name":"B"}`,
		"name;amount;Fee\nA;1.234;0,5":                `2 {"amount":1234, "name":"A", "Fee":0.5}`,
		"name;amount\nA;1.234":                        `the column "amount": "1.234" on line 2 may have a decimal mark or a thousands mark; set decimal to point or comma`,
		"name,amount\nA,\"1,234\"":                    `2 {"amount":1234, "name":"A"}`,
		"name,close date,Seen\nA,1/2/2026,13/2/26":    `2 {"close_date":"2026-02-01", "name":"A", "Seen":"2026-02-13"}`,
		"name,close date\nA,46106":                    `2 {"close_date":"2026-03-25", "name":"A"}`,
		"name,close date\nA,20260701":                 `2 {"close_date":"2026-07-01", "name":"A"}`,
		"name,Seen\nA,1/2/2026":                       `2 {"name":"A", "Seen":"1/2/2026"}`,
		"name,Zip,Ref,Dial\nA,10115,007,+4930":        `2 {"name":"A", "Dial":"+4930", "Ref":"007", "Zip":"10115"}`,
		"name,Fee\nA,$5\nB,€5":                        `2 {"name":"A", "Fee":"$5"}; 3 {"name":"B", "Fee":"€5"}`,
		"name,Seats\nA,5\nB,n/a":                      `2 {"name":"A", "Seats":5}; 3 {"name":"B"}`,
		"name,currency,amount\nA,cad,$5":              `2 {"amount":5, "currency":"CAD", "name":"A"}`,
		"id,name\n9.0072E+15,A":                       `2 the id "9.0072E+15" was rounded by a spreadsheet; export the file again`,
		"name,amount\nA,1.5E7":                        `2 {"amount":1.5e+07, "name":"A"}`,
		"name,amount,Screen\nA,1.2k,4K":               `2 {"amount":1200, "name":"A", "Screen":"4K"}`,
		"name,amount\nA,5000-10000":                   `2 amount takes a number, not "5000-10000"`,
		"name,amount,currency\nA,USD 5,EUR\nB,¥5,CNY": `2 {"amount":5, "currency":"USD", "name":"A"}; 3 {"amount":5, "currency":"CNY", "name":"B"}`,
		"name,Status\nA,Proposal\nB,Won":              `2 {"name":"A", "stage":"Proposal"}; 3 {"name":"B", "stage":"Won"}`,
		"name,Stage,Status\nA,Demo,In progress":       `2 {"name":"A", "stage":"Demo", "status":"open"}`,
		"name,Part\nA,5E3":                            `2 {"name":"A", "Part":"5E3"}`,
		"name,Value (EUR)\nA,5\nB,£6":                 `2 {"amount":5, "currency":"EUR", "name":"A"}; 3 {"amount":6, "currency":"GBP", "name":"B"}`,
		"name,Amount in CAD\nA,$5":                    `2 {"amount":5, "currency":"CAD", "name":"A"}`,
		"name,Amount (USD),Currency\nA,5,EUR":         `2 {"currency":"EUR", "name":"A", "Amount (USD)":5}`,
		"name,probability\nA,0.07\nB,1\nC,50%":        `2 {"name":"A", "probability":7}; 3 {"name":"B", "probability":100}; 4 {"name":"C", "probability":50}`,
		"name,probability\nA,0.5\nB,20":               `2 {"name":"A", "probability":0.5}; 3 {"name":"B", "probability":20}`,
		"name,probability\nA,1":                       `2 {"name":"A", "probability":1}`,
		"Deal Name,Record ID,Deal probability\nA,,0.90000000000000002220446049250313080847263336181640625": `2 {"name":"A", "probability":90}`,
		"name,RenewalDate,Signed on\nA,46115,46115.5\nB,2026-12-14,":                                       `2 {"name":"A", "RenewalDate":"2026-04-03", "Signed on":"2026-04-03T12:00:00Z"}; 3 {"name":"B", "RenewalDate":"2026-12-14"}`,
		"name,Sales to date,Add on\nA,46115,46115":                                                         `2 {"name":"A", "Add on":46115, "Sales to date":46115}`,
		"name,owner,stage,Next\nA,-,TBD,-\nNan,n/a,,":                                                      `2 {"name":"A", "Next":"-", "stage":"TBD"}; 3 {"name":"Nan"}`,
		"name,status\nA,Won\nB,Lost\nC,Deleted":                                                            `2 {"name":"A", "status":"won"}; 3 {"name":"B", "status":"lost"}; 4 the row is marked as deleted`,
		"Client,Deal size\nAcme,5":                                                                         `2 {"amount":5, "name":"Acme"}`,
		"Company,City\nAcme,Oslo":                                                                          `no column holds the opportunity's name; map one to name. The columns are: Company, City`,
		`{"name":"A","amount":1.234,"Fee":"2,5"}`:                                                          `1 {"amount":1.234, "name":"A", "Fee":2.5}`,
		"name,stage\nA,Demo\nB, Inc,Demo":                                                                  `2 {"name":"A", "stage":"Demo"}; 3 the row has 3 cells, but the header has 2; is a separator left unquoted?`,
	} {
		if got := read(t.Context(), record.Opportunity, file); got != want {
			t.Errorf("%q\n got %s\nwant %s", file, got, want)
		}
	}
}

func TestCompanyFiles(t *testing.T) {
	for file, want := range map[string]string{
		"name,revenue\nA,1.39E8":                                    `2 {"annual_revenue":1.39e+08, "name":"A"}`,
		"name,revenue\nA,$5\nB,€5":                                  `2 {"name":"A", "revenue":"$5"}; 3 {"name":"B", "revenue":"€5"}`,
		"name,phone,website\nA,4.15555E+09,N/A":                     `2 {"name":"A"}`,
		"Company,First Name,Email\nA,Ann,a@a.test":                  `2 {"name":"A", "Email":"a@a.test", "First Name":"Ann"}`,
		"Record ID,First Name,Email,Company Name\n1,Ann,a@a.test,A": `the columns are those of contacts, not of companies; import it as that, or map "Record ID" to skip or source_id`,
		"Id,Name,StageName\n1,A,Won":                                `the columns are those of opportunities, not of companies; import it as that, or map "Id" to skip or source_id`,
	} {
		if got := read(t.Context(), record.Company, file); got != want {
			t.Errorf("%q\n got %s\nwant %s", file, got, want)
		}
	}
}

var jsonFiles = map[string]string{
	"\ufeff[\n{\"name\":\"A\"},\n\n {\"name\":\"B\",\n\"city\":null}]":                           `2 {"name":"A"}; 4 {"name":"B"}`,
	"{\"name\":\"A\"}\r\n{\"name\":\"B\",\"Tags\":[1,\"x\"]}\r\n":                                `1 {"name":"A"}; 2 {"name":"B", "Tags":"1, x"}`,
	"{\n\"name\":\"A\",\n\"address\":{\"city\":\"Oslo\"}\n}":                                     `1 {"city":"Oslo", "name":"A"}`,
	"{\"results\":[\n{\"id\":\"5\",\"properties\":{\"name\":\"A\"}}\n]}":                         `2 {"name":"A", "source_id":"5"}`,
	`{"data":[{"values":{"name":[{"value":"A"}],"domains":[{"domain":"a.test"}]}}],"next":null}`: `1 {"domain":"a.test", "name":"A"}`,
	"{\"name\":\"A\",\"contacts\":[{\"name\":\"Ann\"}]}":                                         `1 {"name":"A", "contacts":"{\"name\":\"Ann\"}"}`,
	"{\"name\":\"A\",\n{\"name\":\"B\"}":                                                         `1 the line is not valid JSON; 2 {"name":"B"}`,
	`{"contacts":[{"name":"Ann"}],"firms":[{"name":"A"}]}`:                                       `1 {"name":"A"}`,
	`[{"name":"A"},7]`: `1 {"name":"A"}; 1 the record is not a JSON object`,
	`[]`:               `the JSON holds no records: they must be objects, in a list or one on each line`,
}

func TestJSON(t *testing.T) {
	for file, want := range jsonFiles {
		if got := read(t.Context(), record.Company, file); got != want {
			t.Errorf("%q\n got %s\nwant %s", file, got, want)
		}
	}
	if got := read(t.Context(), record.Company, `[{"name":"`+strings.Repeat("x", 9<<20)+`"}]`); got != "a record is larger than 8 MB" {
		t.Errorf("a huge record gave %.100s", got)
	}
}

func FuzzFile(f *testing.F) {
	for file := range jsonFiles {
		f.Add(file)
	}
	f.Add("name,amount,company id,contact,closed\nA,$5,1;2,Ann (a@b.test),1\n")
	f.Fuzz(func(t *testing.T, file string) {
		for _, o := range record.Objects {
			if got := read(t.Context(), o, file); strings.HasPrefix(got, "the passes disagree") {
				t.Fatal(got)
			}
		}
	})
}

func TestColumnsByTheirWordsAndValues(t *testing.T) {
	for _, c := range []struct {
		object     *record.Object
		file, want string
	}{
		{record.Contact, "Title,Last Name,Job Title\n,Berg,Buyer", `2 {"last_name":"Berg", "title":"Buyer"}`},
		{record.Contact, "Title,Name\nDr.,Ann Berg", `2 {"name":"Ann Berg", "Salutation":"Dr."}`},
		{record.Contact, "Title,Name\nCEO,Ann Berg", `2 {"name":"Ann Berg", "title":"CEO"}`},
		{record.Contact, "Name / First Name,Emails / Primary Email,Phones / Primary Phone Number,Phones / Primary Phone Calling Code,Created by / Name\nAnn,a@b.test,555,+1,Bo",
			`2 {"email":"a@b.test", "first_name":"Ann", "Created by / Name":"Bo", "Phones / Primary Phone Calling Code":"+1", "phone":"555"}`},
		{record.Contact, "First name,Customer,Owner email\nAnn,Acme,o@b.test", `2 {"first_name":"Ann", "Customer":"Acme", "Owner email":"o@b.test"}`},
		{record.Company, "Name,Domain Name / Link Label,Domain Name / Link URL,Address / Address 1,Address / Post Code\nA,Site,https://a.test,1 Main,0150",
			`2 {"address":"1 Main", "domain":"a.test", "name":"A", "Domain Name / Link Label":"Site", "postal_code":"0150"}`},
		{record.Company, "Firmenname\nA", `2 {"name":"A"}`},
		{record.Company, "Vendor,Order ID\nA,7", `2 {"name":"A", "Order ID":"7"}`},
		{record.Company, "Domain,Customer\na.test,yes", `2 {"domain":"a.test", "Customer":true}`},
		{record.Company, "Name,Founded,Lease end,Last contacted,Units shipped\nA,13/2/45,13/2/45,46115,46115",
			`2 {"name":"A", "Founded":"1945-02-13", "Last contacted":"2026-04-03", "Lease end":"2045-02-13", "Units shipped":46115}`},
		{record.Company, "Name,Size\nA,1\nB,about 12.5\nC,3", `2 {"name":"A", "Size":1}; 3 {"name":"B", "Size (text)":"about 12.5"}; 4 {"name":"C", "Size":3}`},
		{record.Company, "Name,Area\nA,1\nB,02\nC,3", `2 {"name":"A", "Area":"1"}; 3 {"name":"B", "Area":"02"}; 4 {"name":"C", "Area":"3"}`},
		{record.Opportunity, "Topic,Est. Revenue,date_closed\nA,€5,2026-01-02", `2 {"amount":5, "close_date":"2026-01-02", "currency":"EUR", "name":"A"}`},
		{record.Opportunity, "Name,BidAmount,ForecastCloseDate,Weighted value\nA,5,2026-01-02,1", `2 {"amount":5, "close_date":"2026-01-02", "name":"A", "Weighted value":1}`},
		{record.Opportunity, "Name,Amount / Amount,Amount / Currency\nA,-5 €,EUR", `2 {"amount":-5, "currency":"EUR", "name":"A"}`},
		{record.Opportunity, "Name,Budget\nA,approved", `2 {"name":"A", "Budget":"approved"}`},
		{record.Opportunity, "Name,Probability\nA,250", `2 probability is a percentage from 0 to 100, not 250`},
		{record.Opportunity, "Potential Name,Account Name,Amount\nRoof,Acme,5", `2 {"amount":5, "name":"Roof"}`},
		{record.Opportunity, "Name,Amount\nA,#REF!\nB,#N/A", `2 amount takes a number, not "#REF!"; 3 {"name":"B"}`},
		{record.Company, "Name,Last renewal,Last day of contract,Date to be contacted\nA,3/25/45,3/25/45,3/25/45",
			`2 {"name":"A", "Date to be contacted":"2045-03-25", "Last day of contract":"2045-03-25", "Last renewal":"1945-03-25"}`},
		{record.Contact, "Name,Birthday\nA,0/0/00\nB,3/25/1980", `2 {"name":"A"}; 3 {"name":"B", "Birthday":"1980-03-25"}`},
		{record.Activity, "Subject,Status\nA,Completed\nB,Deferred", `2 {"done":true, "name":"A"}; 3 {"name":"B", "Status (text)":"Deferred"}`},
		{record.Activity, "Note,Date\nMet,2026-03-01", `2 {"body":"Met", "due_at":"2026-03-01", "kind":"note"}`},
		{record.Activity, "Note,Due date\nRing,2026-03-01", `2 {"body":"Ring", "due_at":"2026-03-01"}`},
		{record.Activity, "Call title,Activity date\nA,2026-03-01", `2 {"due_at":"2026-03-01", "kind":"call", "name":"A"}`},
		{record.Activity, "Subject,Due date,Due time\nA,2026-03-01,3:00 pm\nA,2026-03-01,", `2 {"due_at":"2026-03-01T15:00:00Z", "name":"A"}; 3 {"due_at":"2026-03-01", "name":"A"}`},
		{record.Activity, "Subject,Type,Due date,Status,Note\nRing,Phone call,2026-01-02,Completed,Went well",
			`2 {"body":"Went well", "done":true, "due_at":"2026-01-02", "kind":"call", "name":"Ring"}`},
	} {
		if got := read(t.Context(), c.object, c.file); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}
