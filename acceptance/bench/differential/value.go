// Package differential checks joinmap against DuckDB on seeded random models and queries.
//
// Everything is generated twice over: as joinmap's text, and as SQL that spells out the documented rules. The package
// imports nothing of the product, so the two share no mistake.
package differential

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

type kind string

const (
	boolean     kind = "boolean"
	integer     kind = "integer"
	decimal     kind = "decimal"
	double      kind = "double"
	text        kind = "string"
	date        kind = "date"
	timestamp   kind = "timestamp"
	timestampTZ kind = "timestamptz"
)

var (
	exactKinds  = []kind{integer, decimal}
	numberKinds = []kind{integer, decimal, double}
	timeKinds   = []kind{date, timestamp, timestampTZ}
	// allKinds holds the common kinds twice, to draw them more often.
	allKinds = []kind{boolean, integer, integer, decimal, decimal, double, text, text, date, timestamp, timestampTZ}
)

const (
	maxDigits     = 38
	integerDigits = 19 // some values of this many digits do not fit
	null          = `\N`
)

// valueType is a type, with the bounds by which the generator keeps an expression from failing.
type valueType struct {
	kind         kind
	whole, scale int  // a number has at most this many digits before the point; a decimal has scale after it
	extreme      bool // a double may be NaN or infinite; a time may lie in year 1 or 9999
	dyadic       bool // a double is a small multiple of 1/8, so that sums are exact in any order
}

func (t valueType) isExact() bool { return t.kind == integer || t.kind == decimal }

// declared is the type of a column, in both engines.
func (t valueType) declared() string {
	if t.kind == decimal {
		return fmt.Sprintf("decimal(%d,%d)", t.whole+t.scale, t.scale)
	}
	return string(t.kind)
}

// sqlType is the type in which the reference computes: wide enough that DuckDB's own rules of precision play no part.
func (t valueType) sqlType() string {
	switch t.kind {
	case integer:
		return "BIGINT"
	case decimal:
		return fmt.Sprintf("DECIMAL(38,%d)", t.scale)
	}
	return string(t.kind)
}

// dice draws everything that is random.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool   { return d.IntN(100) < percent }
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// valueType draws a type of the kind. Widths lie on both sides of each size in which numbers are stored.
func (d dice) valueType(k kind, extreme bool) valueType {
	switch t := (valueType{kind: k}); {
	case k == integer && extreme:
		return valueType{kind: k, whole: oneOf(d, 18, integerDigits)}
	case k == integer:
		return valueType{kind: k, whole: oneOf(d, 1, 1, 2, 3, 5, 9, 10)}
	case k == decimal && extreme:
		t.scale = oneOf(d, 0, 2, 10)
		t.whole = oneOf(d, 18, 19, 24, maxDigits) - t.scale
		return t
	case k == decimal:
		return valueType{kind: k, whole: oneOf(d, 1, 1, 2, 4, 9), scale: oneOf(d, 0, 1, 2, 2, 4)}
	case k == double:
		return valueType{kind: k, whole: 3, extreme: extreme, dyadic: !extreme}
	default:
		t.extreme = extreme && (k == date || k == timestamp)
		return t
	}
}

var (
	syllables = []string{"a", "A", "b", "ab", "é", "É", "z", "日本", "😀", " ", "%", "_", `\`, "'", ",", "1", "07", "a long shared prefix "}
	// moments lie at the ends of years and months, and at changes of the clocks in the zones that queries use.
	moments = []string{
		"2021-01-01T00:00:00Z", "2020-02-29T23:00:00Z", "2021-01-31T12:00:00Z", "2021-03-28T01:00:00Z", "2021-10-31T01:00:00Z",
		"2021-03-14T07:00:00Z", "2021-11-07T06:00:00Z", "2021-09-05T04:00:00Z", "2021-04-04T03:00:00Z", "1970-01-01T00:00:00Z",
	}
	zones = []string{"UTC", "Europe/Berlin", "America/New_York", "America/Santiago", "Asia/Kolkata"}
)

// value draws a value of the type, as text that both engines read. Values repeat often enough to meet.
func (d dice) value(t valueType) string {
	switch t.kind {
	case boolean:
		return oneOf(d, "true", "false")
	case integer, decimal:
		return d.exact(t)
	case double:
		if t.extreme && d.chance(50) {
			return oneOf(d, "NaN", "Infinity", "-Infinity", "-0.0", "0.0", "0.1", "1.7976931348623157e308", "-1e300", "5e-324")
		}
		return strconv.FormatFloat(float64(d.between(-100, 100)*oneOf(d, 1, 8, 71))/8, 'f', -1, 64)
	case text:
		var word string
		for range d.between(0, 3) {
			word += oneOf(d, syllables...)
		}
		return word
	}
	moment, _ := time.Parse(time.RFC3339, oneOf(d, moments...))
	step := oneOf(d, time.Microsecond, 250*time.Millisecond, 30*time.Minute, 30*time.Minute, 24*time.Hour, 1000*time.Hour)
	moment = moment.Add(step * time.Duration(d.between(-6, 6)))
	if t.extreme && d.chance(30) {
		moment = moment.AddDate(oneOf(d, 1, 1582, 1900, 2262, 9999)-moment.Year(), 0, 0)
	}
	return formatTime(t.kind, moment)
}

func formatTime(k kind, moment time.Time) string {
	layouts := map[kind]string{date: time.DateOnly, timestamp: "2006-01-02 15:04:05.999999", timestampTZ: time.RFC3339Nano}
	return moment.Format(layouts[k])
}

func (d dice) exact(t valueType) string {
	if t.kind == integer && t.whole == integerDigits {
		return oneOf(d, "9223372036854775807", "-9223372036854775808", "9007199254740993", "0", "-1", strconv.FormatInt(d.Int64(), 10))
	}
	digits := make([]byte, t.whole+t.scale)
	nines, round, zeros := d.chance(5), d.chance(40), oneOf(d, 0, 0, t.whole-1)
	for i := range digits {
		switch {
		case nines:
			digits[i] = '9'
		case i < zeros || round && i >= t.whole:
			digits[i] = '0'
		default:
			digits[i] = byte('0' + d.IntN(10))
		}
	}
	number := strings.TrimLeft(string(digits[:t.whole-1]), "0") + string(digits[t.whole-1])
	if t.scale > 0 {
		number += "." + string(digits[t.whole:])
	}
	if d.chance(25) && strings.Trim(number, "0.") != "" {
		return "-" + number
	}
	return number
}

// keyType draws a type for unique keys, and a function that gives distinct keys, ascending with n.
func (d dice) keyType() (valueType, func(n int) string) {
	switch k := oneOf(d, integer, integer, integer, integer, text, text, decimal, date, timestamp, timestampTZ); k {
	case integer:
		first, step := oneOf(d, 0, 1, 1, -100, 65_000), oneOf(d, 1, 1, 1, 3, 1_000_000_000_039)
		return valueType{kind: k, whole: 5 + len(strconv.Itoa(step))}, func(n int) string { return strconv.Itoa(first + n*step) }
	case decimal:
		return valueType{kind: k, whole: oneOf(d, 5, 25), scale: 1}, func(n int) string { return fmt.Sprintf("%d.%d", n/2, n%2*5) }
	case text:
		prefix := oneOf(d, "", "k", "é-", "a rather long key, number ")
		return valueType{kind: k}, func(n int) string { return fmt.Sprintf("%s%04x", prefix, n) }
	default:
		first := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
		return valueType{kind: k}, func(n int) string { return formatTime(k, first.AddDate(0, 0, n)) }
	}
}
