package telephony

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nyaruka/phonenumbers"
)

func TestTheZoneTableAgreesWithItsSource(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for prefix := range zonesByPrefix() {
		for range 20 {
			number := fmt.Sprint(prefix, random.IntN(1e6))
			if want, err := phonenumbers.GetTimezonesForPrefix(number); err != nil || !slices.Equal(zonesOf(number), want) {
				t.Fatalf("%s: got %v, want %v (%v); run go generate", number, zonesOf(number), want, err)
			}
		}
	}
}

func TestEveryZoneLoads(t *testing.T) {
	for line := range strings.Lines(zoneTable) {
		if zones, _, isEntry := strings.Cut(line, "\t"); isEntry {
			for zone := range strings.FieldsSeq(zones) {
				if _, err := time.LoadLocation(zone); err != nil {
					t.Error(err)
				}
			}
		}
	}
}
