package records

import (
	"errand/internal/core/op"
	"errand/internal/records/record"
)

// The operations that each object has.

func SearchOp(o *record.Object) op.Handle[Page] {
	return op.Handle[Page]("search_" + o.Plural)
}

func GetOp(o *record.Object) op.Handle[Record] {
	return op.Handle[Record]("get_" + o.Name)
}

func HistoryOp(o *record.Object) op.Handle[History] {
	return op.Handle[History]("get_" + o.Name + "_history")
}

func CreateOp(o *record.Object) op.Handle[Record] {
	return op.Handle[Record]("create_" + o.Name)
}

func UpdateOp(o *record.Object) op.Handle[Record] {
	return op.Handle[Record]("update_" + o.Name)
}

func DeleteOp(o *record.Object) op.Handle[Deleted] {
	return op.Handle[Deleted]("delete_" + o.Name)
}

func MergeOp(o *record.Object) op.Handle[Record] {
	return op.Handle[Record]("merge_" + o.Name)
}

func upsertOp(o *record.Object) op.Handle[Upserted] {
	return op.Handle[Upserted]("upsert_" + o.Plural)
}
