package dashboard

import (
	"net/http"
	"net/url"
	"testing"
)

func TestAScheduleIsWordedAndSurvivesItsForm(t *testing.T) {
	for line, want := range map[string]struct{ words, saved string }{
		"@hourly":                             {"Every hour", "@hourly"},
		"@every 2d":                           {"Every 2 d", "@every 2d"},
		"@daily":                              {"Every day at 00:00 (UTC)", "CRON_TZ=UTC 0 0 * * *"},
		"0 8 * * 1-5":                         {"Every weekday at 08:00 (UTC)", "CRON_TZ=UTC 0 8 * * 1-5"},
		"CRON_TZ=America/New_York 5 17 * * 0": {"Every Sunday at 17:05 (America/New York)", "CRON_TZ=America/New_York 5 17 * * 0"},
		"CRON_TZ=Europe/Berlin 0 8,20 1 * *":  {"Custom: CRON_TZ=Europe/Berlin 0 8,20 1 * *", "CRON_TZ=Europe/Berlin 0 8,20 1 * *"},
	} {
		v := new(visit)
		s := v.Schedule(line)
		v.r = &http.Request{Form: url.Values{"every": {s.Every}, "schedule": {s.Line}, "at": {s.At}, "zone": {s.Zone}, "day": {s.Day}}}
		if saved, err := v.postedSchedule(); err != nil || saved != want.saved || s.Words() != want.words {
			t.Errorf("%s reads %q, and is saved as %q (%v)", line, s.Words(), saved, err)
		}
	}
}
