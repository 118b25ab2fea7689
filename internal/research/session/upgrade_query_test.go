package session

import (
	"encoding/json"
	"testing"

	"github.com/tidwall/gjson"
)

func TestQuestionsOfFormat1BecomeTypedQueries(t *testing.T) {
	for old, want := range map[string]string{
		`{"text":"kettles","kind":"entity","words":"kettles"}`:                                     `{"text":"kettles","means":"kettles","words":"kettles","as":"kind"}`,
		`{"text":"a","kind":"name","field":"origin","words":"Bosch","not":true}`:                   `{"text":"a","means":"Bosch","words":"Bosch","as":"name","not":true}`,
		`{"text":"a","kind":"number","lt":30,"unit":"USD","per":"month"}`:                          `{"text":"a","op":"lt","value":"USD 30 per month"}`,
		`{"text":"a","kind":"number","field":"ram","gte":8,"lte":16,"unit":"gb"}`:                  `{"text":"a","field":"ram","op":"between","value":["8 GB","16 GB"]}`,
		`{"text":"a","kind":"number","field":"time of day","gt":18.5,"not":true}`:                  `{"text":"a","field":"time","op":"lte","value":"18:30"}`,
		`{"text":"next week","kind":"date","from":"2026-03-16","to":"2026-03-22"}`:                 `{"text":"next week","field":"date","op":"eq","value":"week+1"}`,
		`{"text":"in May","kind":"date","from":"--05-01","to":"--05-31"}`:                          `{"text":"in May","field":"date","op":"between","value":["--05-01","--05-31"]}`,
		`{"text":"on weekends","kind":"date","weekdays":[6,0]}`:                                    `{"text":"on weekends","field":"date","op":"in","value":["saturday","sunday"]}`,
		`{"text":"a","kind":"exact","condition":{"field":"title","op":"starts_with","value":"B"}}`: `{"text":"a","field":"title","op":"starts_with","value":"B"}`,
		`{"text":"a","kind":"any","parts":[{"text":"b","kind":"mention","words":"c"}]}`:            `{"text":"a","any":[{"text":"b","op":"contains","value":"c"}]}`,
		`{"text":"for my aunt","kind":"unclear"}`:                                                  `{"text":"for my aunt","means":"for my aunt"}`,
		`{"text":"a","kind":"number"}`:                                                             `{"text":"a","means":"a"}`,
	} {
		typed, err := typeAims(`{"spent":0.5,"aims":[{"entity":"job"},{"asked":{"Text":"x"},"question":{"entity":"kettle","limit":3,"order":{"field":"price","desc":true},"criteria":[` + old + `]}}]}`)
		if err == nil {
			err = json.Unmarshal([]byte(typed), new(Progress))
		}
		rest := gjson.Get(typed, "[spent,aims.0,aims.1.asked,aims.1.question.[version,entity,sort,limit]]").Raw
		if got := gjson.Get(typed, "aims.1.question.criteria.0").Raw; err != nil || got != want || rest != `[0.5,{"entity":"job"},[1,"kettle","-price",3]]` {
			t.Errorf("%s became %s (%v)", old, typed, err)
		}
	}
}
