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
	if next.IsZero() {
		return refuse("never comes")
	}
	return store.At(next), nil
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
