package schema

import (
	"strconv"
	"time"
)

// MicrosPerSecond is the resolution of timestamps.
const MicrosPerSecond = 1_000_000

// MaxDays bounds dates and timestamps to about 270,000 years either side of 1970, so that every date's midnight is a
// timestamp in every time zone.
const MaxDays = 100_000_000

// The calendar repeats every 400 years. Counting from a 1 March puts each leap day last in its year.
const (
	daysPerCycle   = 146_097
	daysBefore1970 = 719_468 // since 0000-03-01
	cyclesBefore0  = 1 << 20 // keeps the arithmetic on positive numbers
)

// DaysOf returns the date of a day of the proleptic Gregorian calendar. month is from 1 to 12.
func DaysOf(year, month, day int) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	y := uint64(int64(year) + 400*cyclesBefore0)
	return int64(y*365+y/4-y/100+y/400) + int64((153*(month-3)+2)/5+day-1) - daysBefore1970 - daysPerCycle*cyclesBefore0
}

// CivilOf is the inverse of DaysOf.
func CivilOf(days int64) (year, month, day int) {
	quarterDays := 4*uint64(days+daysBefore1970+daysPerCycle*cyclesBefore0) + 3
	century, inCentury := quarterDays/daysPerCycle, uint32(quarterDays%daysPerCycle)|3
	inYear := inCentury % 1461 / 4
	sinceMarch := (5*inYear + 2) / 153
	year = int(int64(century*100) + int64(inCentury/1461) - 400*cyclesBefore0)
	month, day = int(sinceMarch)+3, int(inYear-(153*sinceMarch+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// SplitTimestamp returns a timestamp's date, and the microseconds since its midnight.
func SplitTimestamp(micros int64) (days, clock int64) {
	days, clock = micros/MicrosPerDay, micros%MicrosPerDay
	if clock < 0 {
		return days - 1, clock + MicrosPerDay
	}
	return days, clock
}

// AppendDate appends a date as YYYY-MM-DD. Years outside 0 to 9999 get a sign or more digits.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := CivilOf(days)
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	if year > 9999 {
		dst, year = strconv.AppendInt(dst, int64(year/10000), 10), year%10000
	}
	dst = append(dst, byte('0'+year/1000), byte('0'+year/100%10), byte('0'+year/10%10), byte('0'+year%10))
	return appendField(appendField(dst, '-', month), '-', day)
}

func appendField(dst []byte, separator byte, v int) []byte {
	return append(dst, separator, byte('0'+v/10), byte('0'+v%10))
}

// AppendTimestamp appends a time in RFC 3339 form, with a fraction only if it is not zero. With a nil zone, micros is
// a wall clock and has no offset. RFC 3339 has no seconds in offsets, so the local mean times of old are cut to the
// minute, and the clock is shown to match.
func AppendTimestamp(dst []byte, micros int64, zone *time.Location) []byte {
	minutes := 0
	if zone != nil && zone != time.UTC {
		_, offset := time.UnixMicro(micros).In(zone).Zone()
		minutes = offset / 60
	}
	days, clock := SplitTimestamp(micros + int64(minutes)*60*MicrosPerSecond)
	seconds := int(clock / MicrosPerSecond)
	dst = appendField(AppendDate(dst, days), 'T', seconds/3600)
	dst = appendField(appendField(dst, ':', seconds/60%60), ':', seconds%60)
	if fraction := clock % MicrosPerSecond; fraction != 0 {
		dst = appendPadded(append(dst, '.'), uint64(fraction), 6)
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	sign := byte('+')
	switch {
	case zone == nil:
		return dst
	case minutes == 0:
		return append(dst, 'Z')
	case minutes < 0:
		sign, minutes = '-', -minutes
	}
	return appendField(appendField(dst, sign, minutes/60), ':', minutes%60)
}

// twoDigits reads text[at:at+2], and returns -1 unless that is a number up to limit.
func twoDigits(text string, at, limit int) int {
	if at+2 > len(text) {
		return -1
	}
	tens, ones := text[at]-'0', text[at+1]-'0'
	if v := int(tens)*10 + int(ones); tens <= 9 && ones <= 9 && v <= limit {
		return v
	}
	return -1
}

const dateLength = len("2006-01-02")

// ParseDate reads YYYY-MM-DD.
func ParseDate(text string) (days int64, ok bool) {
	if len(text) != dateLength || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	century, year, month, day := twoDigits(text, 0, 99), twoDigits(text, 2, 99), twoDigits(text, 5, 12), twoDigits(text, 8, 31)
	if century < 0 || year < 0 || month < 1 || day < 1 || day > DaysInMonth(century*100+year, month) {
		return 0, false
	}
	return DaysOf(century*100+year, month, day), true
}

// ParseTimestamp reads a date, then optionally T or a space, HH:MM[:SS[.fraction]] and an offset (Z, UTC, ±HH, ±HHMM
// or ±HH:MM[:SS], which may follow a space). It rounds the fraction to microseconds. The instant is
// wallMicros - offsetSeconds*MicrosPerSecond.
func ParseTimestamp(text string) (wallMicros int64, offsetSeconds int, hasOffset, ok bool) {
	days, ok := ParseDate(text[:min(len(text), dateLength)])
	if !ok || len(text) == dateLength {
		return days * MicrosPerDay, 0, false, ok
	}
	if separator := text[dateLength]; separator != 'T' && separator != ' ' && separator != 't' {
		return 0, 0, false, false
	}
	clock, rest, ok := parseClock(text[dateLength+1:])
	if hasOffset = ok && rest != ""; hasOffset {
		offsetSeconds, ok = parseOffset(rest)
	}
	return days*MicrosPerDay + clock, offsetSeconds, hasOffset, ok
}

func parseClock(text string) (micros int64, rest string, ok bool) {
	hour, minute, second := twoDigits(text, 0, 23), twoDigits(text, 3, 59), 0
	if hour < 0 || minute < 0 || text[2] != ':' {
		return 0, "", false
	}
	at := len("15:04")
	if at < len(text) && text[at] == ':' {
		if second = twoDigits(text, at+1, 59); second < 0 {
			return 0, "", false
		}
		if at += 3; at+1 < len(text) && text[at] == '.' && text[at+1]-'0' <= 9 {
			tenths := int64(0) // of a microsecond
			at++
			for unit := int64(MicrosPerSecond); at < len(text) && text[at]-'0' <= 9; at, unit = at+1, unit/10 {
				tenths += int64(text[at]-'0') * unit
			}
			micros = (tenths + 5) / 10
		}
	}
	return micros + int64(hour*3600+minute*60+second)*MicrosPerSecond, text[at:], true
}

func parseOffset(text string) (seconds int, ok bool) {
	if text[0] == ' ' {
		text = text[1:]
	}
	if text == "Z" || text == "z" || text == "UTC" {
		return 0, true
	}
	hour, minute, second := twoDigits(text, 1, 23), 0, 0
	switch {
	case len(text) == len("+07"):
	case len(text) == len("+0700"):
		minute = twoDigits(text, 3, 59)
	case len(text) == len("+07:00") && text[3] == ':':
		minute = twoDigits(text, 4, 59)
	case len(text) == len("+07:00:00") && text[3] == ':' && text[6] == ':':
		minute, second = twoDigits(text, 4, 59), twoDigits(text, 7, 59)
	default:
		return 0, false
	}
	seconds, ok = hour*3600+minute*60+second, hour >= 0 && minute >= 0 && second >= 0
	if text[0] == '-' {
		return -seconds, ok
	}
	return seconds, ok && text[0] == '+'
}
