package sample

import (
	"context"
	"fmt"
	"strings"

	"errand/internal/crm"
	"errand/internal/op"
)

// knownMakers is how many of the directory's companies are records already.
const knownMakers = 5

// Seed fills a workspace's test mode, through the operations that anyone would use. Doing so again adds nothing.
func Seed(ctx context.Context, gate *op.Gate, operator *op.Caller) error {
	var companies strings.Builder
	companies.WriteString("name,domain,industry,country,employees\n")
	for _, c := range makers[:knownMakers] {
		fmt.Fprintf(&companies, "%s,%s,%s,%s,%d\n", c.name, c.domain, c.industry, c.country, c.employees)
	}
	input, err := op.Marshal(crm.ImportOptions{Object: "companies", Strict: true, Filename: "sample.csv"})
	if err != nil {
		return err
	}
	_, err = op.Send[any](ctx, gate, "import_records", &op.Request{
		Caller: operator, Via: op.ViaCLI, Input: input, Upload: &op.Upload{Body: strings.NewReader(companies.String())},
	})
	return err
}
