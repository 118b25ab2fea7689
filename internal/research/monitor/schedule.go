package monitor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"errand/internal/core/op"
	"errand/internal/core/store"
)

// nextAfter gives the first time after now that a schedule names.
func nextAfter(schedule string, now time.Time) (store.Time, error) {
	refuse := func(why string) (store.Time, error) {
		return store.Time{}, op.Invalid(`schedule %s; use @hourly, @daily, "@every 6h" or a cron line such as "0 8 * * 1-5"`, why).With("field", "schedule")
	}
	schedule = standard(schedule)
	if strings.Contains(schedule, "TZ=") && !strings.Contains(schedule, " ") {
		return refuse("names only a time zone")
	}
	parsed, err := cron.ParseStandard(schedule)
	if err != nil {
		return refuse("cannot be read: " + err.Error())
	}
	if every, ok := parsed.(cron.ConstantDelaySchedule); ok && every.Delay < time.Minute {
		return refuse("is more often than once a minute")
	}
	next := parsed.Next(now.UTC())
	if spec, ok := parsed.(*cron.SpecSchedule); ok && namesHours(spec) {
		next = nextByWallClock(*spec, now)
	}
	if next.IsZero() {
		return refuse("never comes")
	}
	return store.At(next), nil
}

// namesHours tells whether a schedule goes by a zone's time of day. One that runs every hour goes by elapsed time.
func namesHours(spec *cron.SpecSchedule) bool {
	const everyHour = 1<<24 - 1
	return spec.Location != time.Local && spec.Hour&everyHour != everyHour
}

// nextByWallClock gives each time of day exactly one moment, also on the days when the clocks change. The cron
// library would skip a time that does not exist that day, and repeat one that comes twice.
func nextByWallClock(spec cron.SpecSchedule, now time.Time) time.Time {
	const longestChange = 3 * time.Hour
	zone := spec.Location
	spec.Location = time.UTC
	for wall := spec.Next(wallClock(now.In(zone)).Add(-longestChange)); !wall.IsZero(); wall = spec.Next(wall) {
		moment := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), 0, 0, zone)
		moment = moment.Add(max(wall.Sub(wallClock(moment)), 0)) // a skipped time runs after the change, never before
		if moment.After(now) {
			return moment
		}
	}
	return time.Time{}
}

// wallClock is what a clock in t's zone shows, as a time in UTC.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// following gives the check after the one that was due. It counts from when that was due rather
// than from when it started, so that "@every 24h" keeps its time of day.
func following(schedule string, due, now time.Time) (store.Time, error) {
	if next, err := nextAfter(schedule, due); err != nil || next.After(now) {
		return next, err
	}
	return nextAfter(schedule, now)
}

// standard respells what people write and the parser does not know: "daily", "@every 2d", and 7 for Sunday.
func standard(schedule string) string {
	words := strings.Fields(schedule)
	if len(words) == 0 {
		return ""
	}
	switch last := &words[len(words)-1]; {
	case slices.Contains([]string{"hourly", "daily", "weekly", "monthly"}, strings.ToLower(*last)):
		*last = "@" + strings.ToLower(*last)
	case slices.Contains(words, "@every") && strings.HasSuffix(*last, "d"):
		if days, err := strconv.ParseUint(strings.TrimSuffix(*last, "d"), 10, 16); err == nil {
			*last = fmt.Sprint(24*days, "h")
		}
	case len(words) >= 5:
		days := strings.Split(*last, ",")
		for i, day := range days {
			if from, toSunday := strings.CutSuffix(day, "-7"); toSunday {
				days[i] = from + "-6,0"
			} else if day == "7" {
				days[i] = "0"
			}
		}
		*last = strings.Join(days, ",")
	}
	return strings.Join(words, " ")
}
