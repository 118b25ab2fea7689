package value

import "strings"

// A clock is a time of day.
type clock struct {
	set, zoned      bool
	seconds, offset int
}

// clockAfter reads the time, if any, that follows a date ending at s[i].
func clockAfter(s string, i int) (clock, int) {
	at := skip(s, i, ",-–—|@·•")
	if word := skipWord(s, at, "T at um à a às alle om kl o в"); word > at {
		at = skip(s, word, ".")
		at = skip(s, skipWord(s, at, "las"), "")
	}
	if c, end := clockAt(s, at); end > 0 {
		return c, end
	}
	return clock{}, i
}

// clockAt reads "14:30", "2:30:15 p.m. EST", "2pm" or "14h30". The end is 0 if there is none.
func clockAt(s string, i int) (c clock, end int) {
	hour := digitsAt(s, i)
	if hour.count == 0 || hour.count > 2 {
		return clock{}, 0
	}
	var minute, second digitRun
	end = hour.end
	if at := skipRune(s, end, ":h"); at > end && digitsAt(s, at).count == 2 {
		minute = digitsAt(s, at)
		end = minute.end
		if at := skipRune(s, end, ":"); at > end && digitsAt(s, at).count == 2 {
			second = digitsAt(s, at)
			end = second.end
			if at := skipRune(s, end, ".,"); at > end && isDigitAt(s, at) {
				end = digitsAt(s, at).end
			}
		}
	}
	if afternoon, after := meridiemAt(s, skip(s, end, "")); after > 0 && hour.value <= 12 {
		hour.value, end = hour.value%12, after
		if afternoon {
			hour.value += 12
		}
	} else if minute.count == 0 || opensRangeWithMeridiem(s, end) {
		return clock{}, 0
	}
	if hour.value > 23 || minute.value > 59 || second.value > 59 {
		return clock{}, 0
	}
	c = clock{set: true, seconds: hour.value*3600 + minute.value*60 + second.value}
	if offset, after := zoneAt(s, end, second.count > 0); after > 0 {
		c.zoned, c.offset, end = true, offset, after
	} else if at := skip(s, end, ""); skipWord(s, at, "uhr uur h ET CT MT PT CST BST IST") > at {
		end = wordEnd(s, at) // these name no single offset
	}
	return c, end
}

// opensRangeWithMeridiem spots "6:00 - 8:00 pm", whose first time is not six in the morning.
func opensRangeWithMeridiem(s string, i int) bool {
	at := skip(s, i, "-–—")
	at = skip(s, skipWord(s, at, "to"), "")
	hour := digitsAt(s, at)
	_, end := meridiemAt(s, skip(s, digitsAt(s, skipRune(s, hour.end, ":")).end, ""))
	return at > i && hour.count > 0 && end > 0
}

func meridiemAt(s string, i int) (afternoon bool, end int) {
	end = skipRune(s, i, "aApP")
	if end == i {
		return false, 0
	}
	m := skipRune(s, end, ".")
	if m > end {
		m = skip(s, m, "") // Spanish writes "p. m."
	}
	end = skipWord(s, m, "m")
	if end == m {
		return false, 0
	}
	if m > i+1 {
		end = skipRune(s, end, ".")
	}
	return s[i]|0x20 == 'p', end
}

// zoneAt reads a zone's offset in seconds. The end is 0 if there is none.
func zoneAt(s string, i int, afterSeconds bool) (offset, end int) {
	at := skip(s, i, "")
	name := s[at:wordEnd(s, at)]
	for _, zone := range [...]struct {
		names string
		hours int
	}{{"Z UT UTC GMT", 0}, {"CET", 1}, {"CEST", 2}, {"JST KST", 9}, {"EDT", -4}, {"EST CDT", -5}, {"MDT", -6}, {"MST PDT", -7}, {"PST", -8}} {
		if listed(zone.names, name) {
			offset, end = zone.hours*3600, at+len(name)
			at = end
		}
	}
	// Without seconds or a zone's name before it, the "-11:00" of "10:00-11:00" ends a range.
	if !strings.HasPrefix(s[at:], "+") && (!strings.HasPrefix(s[at:], "-") || end == 0 && !afterSeconds) {
		return offset, end
	}
	hours, minutes := digitsAt(s, at+1), digitRun{}
	after := hours.end
	if hours.count == 4 {
		hours.value, minutes.value = hours.value/100, hours.value%100
	} else if colon := skipRune(s, after, ":"); colon > after {
		minutes = digitsAt(s, colon)
		after = minutes.end
	}
	// Without a name, "+2" is as likely "+2 more".
	if hours.count == 0 || hours.count == 1 && end == 0 && minutes.count == 0 || hours.count > 4 || hours.value > 14 || minutes.count > 2 || minutes.value > 59 || offset != 0 {
		return offset, end
	}
	offset = hours.value*3600 + minutes.value*60
	if s[at] == '-' {
		offset = -offset
	}
	return offset, after
}
