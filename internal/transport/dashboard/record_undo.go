package dashboard

import (
	"strings"

	"errand/internal/core/approval"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
)

func undoApproval(v *visit) error {
	return runUndo(v, approval.UndoApprovalOp, "approval_id", "/approvals/"+v.Value("approval_id"))
}

func undoImport(v *visit, o *record.Object) error {
	return runUndo(v, records.UndoImportOp, "import_id", "/records/"+o.Plural+"/import")
}

func undoChange(v *visit, o *record.Object) error {
	return runUndo(v, records.UndoChangeOp, "change_id", recordPath(o.Name, v.Value("id")))
}

// keptShown is as many reasons as a notice has room for.
const keptShown = 5

// runUndo says what was undone, and warns of what was left alone.
func runUndo(v *visit, operation op.Handle[approval.Undo], key, then string) error {
	undone, err := call(v, operation, v.params(key))
	if err != nil {
		return err
	}
	var effects, warnings []string
	for _, effect := range []struct {
		records int
		words   string
	}{{undone.Restored, "brought back"}, {undone.Reverted, "changed back"}, {undone.Deleted, "removed"}} {
		if effect.records > 0 {
			effects = append(effects, count(effect.records, "record")+" "+effect.words)
		}
	}
	for _, kept := range undone.Kept[:min(len(undone.Kept), keptShown)] {
		warnings = append(warnings, "Left alone: "+kept.Why+".")
	}
	if more := undone.KeptTotal - len(warnings); more > 0 {
		warnings = append(warnings, "Left alone too: "+number(more)+" more.")
	}
	if len(effects) == 0 {
		return v.done(then, "Nothing was left to undo.", warnings...)
	}
	return v.done(then, "Undone: "+strings.Join(effects, ", ")+".", warnings...)
}
