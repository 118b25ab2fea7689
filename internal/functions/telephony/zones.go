package telephony

import (
	_ "embed"
	"strings"
	"sync"
	_ "time/tzdata" // quiet hours must hold on a machine with no zone files
)

//go:generate go run ./zonetable

//go:embed zones.txt
var zoneTable string

var zonesByPrefix = sync.OnceValue(func() map[string]string {
	byPrefix := map[string]string{}
	for line := range strings.Lines(zoneTable) {
		zones, prefixes, _ := strings.Cut(line, "\t")
		for prefix := range strings.FieldsSeq(prefixes) {
			byPrefix["+"+prefix] = zones
		}
	}
	return byPrefix
})

// zonesOf lists the time zones that a number may be in, or none if that is unknown.
func zonesOf(number string) []string {
	for ; number != ""; number = number[:len(number)-1] {
		if zones, ok := zonesByPrefix()[number]; ok {
			return strings.Fields(zones)
		}
	}
	return nil
}
