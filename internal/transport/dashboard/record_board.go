package dashboard

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/records"
	"errand/internal/records/record"
)

// A dealBoard has a column of opportunities for each stage.
type dealBoard struct {
	records.Page
	Object *record.Object
	// Pipelines are offered if there are several.
	Pipelines []string
	Columns   []stageColumn
	// Stages are the columns' names in order, without that of the deals which have none.
	Stages []string
	// Hidden counts the stages that there is no room for.
	Hidden int64
	New    recordForm
}

type stageColumn struct {
	records.Group
	Stage, Status string
	Deals         []dealCard
	// All is the list that has the whole column.
	All string
	// probability is the mean among the deals shown that have one.
	probability float64
}

type dealCard struct {
	ID int64
	// Stage is spelt as the deal has it, which may differ in case from its column.
	Name, Stage                string
	Amount, Company, CloseDate cell
}

// A board costs one search for each stage, and shows the largest deals of each.
const boardStages, boardDeals = 20, 20

func stagesPreference(v *visit) preference { return preference("stages of " + v.Value("pipeline")) }

func pipelineBoard(v *visit) error {
	board := dealBoard{Object: record.Opportunity}
	for _, group := range load(v, records.SearchOp(record.Opportunity), records.SearchInput{GroupBy: "pipeline"}).Groups {
		if group.Value != nil {
			board.Pipelines = append(board.Pipelines, text(group.Value))
		}
	}
	criteria := records.Criteria{Query: v.Value("query")}
	if pipeline := v.Value("pipeline"); pipeline != "" {
		criteria.Filter = filter.Filter{{Field: "pipeline", Op: "eq", Value: pipeline}}
	}
	board.Page = load(v, records.SearchOp(record.Opportunity), records.SearchInput{Criteria: criteria, GroupBy: "stage", Paging: records.Paging{Limit: boardStages}})
	board.Amounts = load(v, records.SearchOp(record.Opportunity), records.SearchInput{Criteria: criteria, Paging: records.Paging{Limit: 1}}).Amounts
	board.Hidden = board.GroupsTotal - int64(len(board.Groups))
	for _, group := range board.Groups {
		board.Columns = append(board.Columns, stageColumnOf(v, criteria, group))
	}
	board.New = recordSchemaOf(v, record.Opportunity).form("new", records.Record{})
	board.arrange(stagesPreference(v).read(v))
	return v.page("pipeline", "Pipeline", board)
}

func stageColumnOf(v *visit, criteria records.Criteria, group records.Group) stageColumn {
	column := stageColumn{Group: group, Stage: text(group.Value)}
	column.Status = record.StatusOf(column.Stage)
	inStage := filter.Condition{Field: "stage", Op: "eq", Value: group.Value}
	switch {
	case group.Value == nil:
		inStage.Op = "missing"
	case group.Cut:
		inStage.Op, inStage.Value = "starts_with", strings.TrimSuffix(column.Stage, "…")
	}
	criteria.Filter, criteria.Sort = append(slices.Clip(criteria.Filter), inStage), "-"+record.Amount
	found := load(v, records.SearchOp(record.Opportunity), records.SearchInput{Criteria: criteria, Fields: []string{"probability"}, Paging: records.Paging{Limit: boardDeals}})
	var sum, rated float64
	for _, r := range found.List {
		show := func(name string) cell { return standardCell(r, record.Opportunity, name) }
		column.Deals = append(column.Deals, dealCard{r.ID, recordName(r), show("stage").Text, show(record.Amount), show(record.CompanyID), show("close_date")})
		if probability, isRated := r.Fields.Get("probability").(float64); isRated {
			sum, rated = sum+probability, rated+1
		}
	}
	column.probability = sum / max(rated, 1)
	if found.Truncated {
		query := url.Values{"query": {criteria.Query}}
		for _, c := range criteria.Filter {
			query.Add("field", c.Field)
			query.Add("op", c.Op)
			query.Add("value", text(c.Value))
		}
		column.All = "/records/opportunities?" + query.Encode()
	}
	return column
}

// arrange puts the columns in the person's order, and keeps those stages even when they are empty. Stages have no order
// of their own, so any others follow from the least likely deals to the closed ones.
func (b *dealBoard) arrange(chosen []string) {
	for _, stage := range chosen {
		if !slices.ContainsFunc(b.Columns, func(c stageColumn) bool { return record.Slug(c.Stage) == record.Slug(stage) }) && b.Hidden <= 0 {
			b.Columns = append(b.Columns, stageColumn{Stage: stage, Status: record.StatusOf(stage)})
		}
	}
	position := func(c stageColumn) int {
		if c.Stage == "" {
			return -1
		}
		if i := slices.IndexFunc(chosen, func(stage string) bool { return record.Slug(c.Stage) == record.Slug(stage) }); i >= 0 {
			return i
		}
		return len(chosen) + slices.Index([]string{record.Open, "", record.Won, record.Lost}, c.Status)
	}
	slices.SortFunc(b.Columns, func(x, y stageColumn) int {
		return cmp.Or(cmp.Compare(position(x), position(y)), cmp.Compare(x.probability, y.probability), cmp.Compare(x.Stage, y.Stage))
	})
	for _, c := range b.Columns {
		if c.Stage != "" && !c.Cut {
			b.Stages = append(b.Stages, c.Stage)
		}
	}
}

func arrangeStages(v *visit) error {
	if err := stagesPreference(v).save(v, filledLines(v.Posted("stages"))); err != nil {
		return err
	}
	return v.done(v.backOr("/records/pipeline"), "")
}

// moveDeal also keeps the board as it stands, so that no column moves or vanishes with the deal.
func moveDeal(v *visit) error {
	_ = stagesPreference(v).save(v, filledLines(v.Posted("stages"))) // the move matters more than the order
	return updateRecord(v, record.Opportunity)
}
