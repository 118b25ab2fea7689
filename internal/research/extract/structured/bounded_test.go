package structured

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestCutOfAnEmbeddedListIsStated(t *testing.T) {
	if kept, note := bounded(make([]gjson.Result, MaxRecords)); len(kept) != MaxRecords || note != "" {
		t.Errorf("at the limit: %d kept, %q", len(kept), note)
	}
	if kept, note := bounded(make([]gjson.Result, MaxRecords+1)); len(kept) != MaxRecords || !strings.Contains(note, "200000 of the page's 200001") {
		t.Errorf("past it: %d kept, %q", len(kept), note)
	}
}
