package monitor

import (
	"testing"
	"time"
)

func TestSchedules(t *testing.T) {
	due := time.Date(2030, time.March, 2, 9, 0, 0, 0, time.UTC) // a Saturday
	for _, c := range []struct {
		schedule string
		late     time.Duration
		want     string
	}{
		{"Daily", 0, "Sun 00:00:00"},
		{"@every 2d", 0, "Mon 09:00:00"},
		{"0 8 * * 7", 0, "Sun 08:00:00"},
		{" 0 8 * * 5-7 ", 0, "Sun 08:00:00"},
		{"CRON_TZ=Europe/Berlin 0 8 * * 1,7", 0, "Sun 07:00:00"},
		{"@every 24h", 4 * time.Second, "Sun 09:00:00"},
		{"@every 1h", 150 * time.Minute, "Sat 12:30:00"},
	} {
		next, err := following(c.schedule, due, due.Add(c.late))
		if got := next.UTC().Format("Mon 15:04:05"); err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	for _, schedule := range []string{"", "TZ=UTC ", "@every 0d", "0 8 * * 8"} {
		if _, err := nextAfter(schedule, due); err == nil {
			t.Errorf("%q was accepted", schedule)
		}
	}
}

func TestADailyCheckRunsOnceOnEveryDayOfTheYear(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, at := range []string{"30 0", "30 1", "0 2", "15 2", "30 23"} {
			now := time.Date(2030, time.January, 1, 0, 0, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				next, err := nextAfter("CRON_TZ="+name+" "+at+" * * *", now)
				if err != nil || next.In(zone).YearDay() != day {
					t.Fatalf("%s in %s: after %v comes %v (%v)", at, name, now.In(zone), next.In(zone), err)
				}
				now = next.Time
			}
		}
	}
}
