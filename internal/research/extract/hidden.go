package extract

// hiddenValues are the readings on one page that a reader does not see, by the index of their field.
type hiddenValues map[int][]hiddenValue

type hiddenValue struct {
	row  int
	text string
}

func (h hiddenValues) note(row int, fields []Field, readings []reading) {
	for i, r := range readings {
		if r.hidden && !isOwn(fields[i].Name) && fields[i].Name != priceField { // resolvePrice looks after the price
			h[i] = append(h[i], hiddenValue{row, r.text})
		}
	}
}

// dropDefaults removes the hidden values that are only their template's: a badge on every card, which styles show on a few.
// Those that differ from record to record stay, since they are details that a click reveals. Filled counts each field's readings.
func (h hiddenValues) dropDefaults(rows []Row, fields []Field, filled []int) {
	for i, values := range h {
		same := len(values) > 1 || len(values[0].text) <= maxLabel
		for _, v := range values {
			same = same && v.text == values[0].text
		}
		name := fields[i].Name
		isState := hasWord(name, availabilityField, "badge") || fields[i].Type == typePrice && len(values) < filled[i]
		if !same && !isState {
			continue
		}
		for _, v := range values {
			delete(rows[v.row].Fields, name)
			delete(rows[v.row].Raw, name)
		}
	}
}
