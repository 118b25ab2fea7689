package sample

import (
	"context"
	"fmt"
	"strings"

	"errand/internal/core/op"
	"errand/internal/records"
)

// knownMakers is how many of the directory's companies are records already.
const knownMakers = 5

const contacts = `name,email,title,company domain
Maren Oakhill,maren@brackenhall.example,Head of sales,brackenhall.example
Theo Copperline,theo@copperline.example,Founder,copperline.example
Niamh Dunleavy,niamh@dunmore.example,Buyer,dunmore.example
Jonas Eisner,jonas@eisental.example,Purchasing manager,eisental.example
`

const opportunities = `name,stage,probability,amount,currency,close date,company domain,contact email
Stoneware teapots,Proposal,50,18000,GBP,2030-03-31,brackenhall.example,maren@brackenhall.example
Copper kettles,Negotiation,75,42000,USD,2030-02-28,copperline.example,theo@copperline.example
Glass infusers,Closed Won,100,9500,EUR,2025-11-14,dunmore.example,niamh@dunmore.example
Smart kettle pilot,Closed Lost,0,60000,EUR,2025-09-30,eisental.example,jonas@eisental.example
Heating elements,Discovery,20,25000,EUR,2030-06-30,eisental.example,jonas@eisental.example
`

// Seed fills a workspace's test mode, through the operations that anyone would use. Doing so again adds nothing.
func Seed(ctx context.Context, gate *op.Gate, operator *op.Caller) error {
	var companies strings.Builder
	companies.WriteString("name,domain,industry,country,employees\n")
	for _, c := range makers[:knownMakers] {
		fmt.Fprintf(&companies, "%s,%s,%s,%s,%d\n", c.name, c.domain, c.industry, c.country, c.employees)
	}
	for _, file := range []struct{ object, text string }{{"companies", companies.String()}, {"contacts", contacts}, {"opportunities", opportunities}} {
		input, err := op.Marshal(records.ImportOptions{Object: file.object, Strict: true, Filename: "sample.csv"})
		if err != nil {
			return err
		}
		request := &op.Request{Caller: operator, Via: op.ViaCLI, Input: input, Upload: &op.Upload{Body: strings.NewReader(file.text)}}
		if _, err := op.Send[any](ctx, gate, "import_records", request); err != nil {
			return err
		}
	}
	return nil
}
