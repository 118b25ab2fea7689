package request

import (
	"encoding/json"
	"slices"
)

// addedFields had no meaning in data format 1, which kept any unknown field, and masked one called credential.
var addedFields = []string{"credential", "response_headers"}

// RenameAddedFields takes a Set as format 1 stored it, and puts unused_ before each of its fields that has since got a
// meaning. So they go on having no effect, and a secret among them stays masked.
func RenameAddedFields(stored json.RawMessage) (_ json.RawMessage, changed bool) {
	set := Members(stored)
	requests := Members(set.Get("tools_params"))
	for i, r := range requests {
		fields := Members(r.Value)
		for j, field := range fields {
			if slices.Contains(addedFields, field.Name) {
				fields[j].Name, changed = "unused_"+field.Name, true
			}
		}
		requests[i].Value = fields.JSON()
	}
	set.Set("tools_params", requests.JSON())
	return set.JSON(), changed
}
