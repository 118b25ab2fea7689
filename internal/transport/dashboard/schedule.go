package dashboard

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/internal/core/op"
)

// A schedule is a monitor's schedule as its form shows it.
type schedule struct {
	// Every is one of the repeats, or "custom" for a Line that the form has no controls for.
	Every, Line string
	// At is a time of day in Zone, and Day a day of the week from 0 for Sunday.
	At, Zone, Day string
}

// A repeat is an interval, spelt as monitors take it, or one of the three that have a time of day.
type repeat struct{ Value, Words string }

var repeats = []repeat{
	{"@every 15m", "Every 15 minutes"}, {"@hourly", "Every hour"}, {"@every 6h", "Every 6 hours"},
	{"day", "Every day"}, {"weekday", "Every weekday"}, {"week", "Every week"},
}

func (schedule) Repeats() []repeat { return repeats }

// Weekdays starts on Monday.
func (schedule) Weekdays() (days []repeat) {
	for i := range 7 {
		day := time.Weekday((i + 1) % 7)
		days = append(days, repeat{strconv.Itoa(int(day)), day.String()})
	}
	return days
}

// timeOfDay matches the cron lines that the form writes.
var timeOfDay = regexp.MustCompile(`^(?:CRON_TZ=(\S+) )?(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$`)

// Schedule reads a stored schedule into the form's controls. With none, it gives those of a new monitor.
func (*visit) Schedule(line string) schedule {
	s := schedule{Every: "custom", Line: line, At: "08:00", Day: "1"}
	spelt := strings.NewReplacer("@daily", "0 0 * * *", "@weekly", "0 0 * * 0").Replace(line)
	match := timeOfDay.FindStringSubmatch(spelt)
	switch {
	case line == "":
		s.Every = "day"
	case slices.ContainsFunc(repeats, func(r repeat) bool { return r.Value == line }):
		s.Every = line
	case match != nil:
		s.Zone, s.At = cmp.Or(match[1], "UTC"), fmt.Sprintf("%02s:%02s", match[3], match[2])
		switch days := match[4]; days {
		case "*":
			s.Every = "day"
		case "1-5":
			s.Every = "weekday"
		default:
			s.Every, s.Day = "week", days
		}
	}
	return s
}

var intervalUnits = strings.NewReplacer("s", " s ", "m", " min ", "h", " h ", "d", " d ")

// Words says when the checks are.
func (s schedule) Words() string {
	if interval, isInterval := strings.CutPrefix(s.Line, "@every "); isInterval && s.Every == "custom" {
		return "Every " + strings.TrimSpace(intervalUnits.Replace(interval))
	}
	index := slices.IndexFunc(repeats, func(r repeat) bool { return r.Value == s.Every })
	if index < 0 {
		return "Custom: " + s.Line
	}
	words := repeats[index].Words
	if day, _ := strconv.Atoi(s.Day); s.Every == "week" { // it is a digit
		words = "Every " + time.Weekday(day).String()
	}
	if s.Zone == "" {
		return words
	}
	return fmt.Sprintf("%s at %s (%s)", words, s.At, strings.ReplaceAll(s.Zone, "_", " "))
}

// postedSchedule spells the form's controls as monitors take them.
func (v *visit) postedSchedule() (string, error) {
	every := v.Value("every")
	days, hasTime := map[string]string{"day": "*", "weekday": "1-5", "week": v.Value("day")}[every]
	if every == "custom" && v.Value("schedule") == "" {
		return "", op.Invalid("Write a schedule, or choose one from the list.").With("field", "schedule")
	}
	if every == "custom" {
		return v.Value("schedule"), nil
	}
	if !hasTime {
		return every, nil
	}
	at, err := time.Parse("15:04", v.Value("at"))
	if err != nil {
		return "", op.Invalid("Choose a time of day.").With("field", "at")
	}
	zone, err := time.LoadLocation(strings.ReplaceAll(v.Value("zone"), " ", "_"))
	if err != nil {
		return "", op.Invalid("There is no such time zone. Name one such as Europe/Berlin.").With("field", "zone")
	}
	return fmt.Sprintf("CRON_TZ=%s %d %d * * %s", zone, at.Minute(), at.Hour(), days), nil
}
