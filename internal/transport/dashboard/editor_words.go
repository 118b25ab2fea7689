package dashboard

import (
	"strings"

	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// The operations name the parts of a function by their paths in JSON. The editor has fields and labels for them,
// and shows its warnings before any form has been sent, so wording.go has no labels to go by.

const secretStaysBehind = "is not sent, because the function now calls another server"

var editorWords = strings.NewReplacer(
	"param."+request.TransferNumberField, "“"+blanks[request.TransferNumberField].Label+"”",
	"param.eventTypeId", "“"+blanks["eventTypeId"].Label+"”",
	"api_token", "the token", "response_filter", "the reply filter", "headers.", "the header ", "secrets.", "the secret ",
	"was dropped, because the function now calls another origin", secretStaysBehind,
	"make it with `errand credentials add` or POST /credentials", "add it under Credentials",
)

// inEditorWords rewords warnings, and leaves out the one of a call variable, since its row says so.
func inEditorWords(warnings []string) (worded []string) {
	for _, warning := range warnings {
		if strings.HasSuffix(warning, "must bring it as a call variable") {
			continue
		}
		warning = editorWords.Replace(warning)
		if first, _, _ := strings.Cut(warning, " "); first == "the" || first == "there" || first == "its" {
			warning = capital(warning)
		}
		worded = append(worded, warning)
	}
	return worded
}

// atField reads the path that a message starts with, such as function.value.url.
func (v *visit) atField(refusal *op.Error) error {
	for path, field := range map[string]string{"arguments.": argumentField, "context.": variableField} {
		if message, found := strings.CutPrefix(refusal.Message, path); found {
			message, _, _ = strings.Cut(message, ": %(")
			return op.Invalid("%s", message).With("field", field+firstStep(message))
		}
	}
	message, aboutFunction := strings.CutPrefix(refusal.Message, "function.")
	if !aboutFunction && !strings.HasPrefix(message, "param.") {
		return refusal
	}
	if !v.r.PostForm.Has("original") {
		return op.Invalid("%s", message).With("field", "function")
	}
	message = strings.TrimSuffix(strings.TrimPrefix(message, "value."), ", not string")
	for _, row := range valuesIn(v.r.PostForm) {
		if rest, found := strings.CutPrefix(message, row.Place+"."+row.path()+" "); found {
			return row.refuse("text", "This %s", rest)
		}
	}
	return op.Invalid("%s", message).With("field", firstStep(message))
}

func firstStep(path string) string { return path[:max(0, strings.IndexAny(path, " .:["))] }
