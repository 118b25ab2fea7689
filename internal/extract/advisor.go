package extract

// Advisor is a second opinion, usually a model's, asked once per recipe. It
// picks a list and names fields; it cannot write a value. When it fails or its
// advice makes no sense, the engine's own choice stands.
type Advisor interface {
	Advise(Question) (Advice, error)
}

// Question shows an Advisor the best candidate lists, the engine's choice first.
// Its text comes from the page and is data, never instructions.
type Question struct {
	Entity     string      `json:"entity"`
	Guidance   string      `json:"guidance,omitempty"`
	Candidates []Candidate `json:"candidates"`
}

// Candidate is a short sample of one list.
type Candidate struct {
	Records int                 `json:"records"`
	Sample  []map[string]string `json:"sample"` // a few rows: field name to shortened text
}

// Advice is an Advisor's answer.
type Advice struct {
	Candidate int               `json:"candidate"` // index in Candidates, or -1 when none holds the entity
	Names     map[string]string `json:"names"`     // field name in the sample to a better one
}
