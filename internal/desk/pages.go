package desk

import (
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
)

const readPage = "read_page"

// continuesPage reports whether a call only asks for the next part of a page. That is free and makes no request,
// so a model that has read the first part may still do it.
func continuesPage(tool *op.Op, arguments json.RawMessage) bool {
	return tool.Name == readPage && gjson.GetBytes(arguments, "cursor").Str != ""
}

// sizeParts asks for a page in parts that the model is shown whole. A part that was cut would leave a hole before the next.
func sizeParts(tool *op.Op, members map[string]json.RawMessage) {
	if tool.Name == readPage {
		members["max_bytes"] = json.RawMessage(strconv.Itoa(maxResult))
	}
}
