package kernel

import (
	"math"
	"time"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

const (
	microsPerMinute = 60 * schema.MicrosPerSecond
	microsPerHour   = 60 * microsPerMinute
)

// sinceMonday counts the days since the start of a date's week. 1970-01-01 was a Thursday.
func sinceMonday(days int64) int64 { return ((days+3)%7 + 7) % 7 }

func yearOf(days int64) int64 {
	year, _, _ := schema.CivilOf(days)
	return int64(year)
}

func monthOf(days int64) int64 {
	_, month, _ := schema.CivilOf(days)
	return int64(month)
}

func dayOf(days int64) int64 {
	_, _, day := schema.CivilOf(days)
	return int64(day)
}

func startOfYear(days int64) int64 { return schema.DaysOf(int(yearOf(days)), 1, 1) }

// thursdayOf returns the day that decides which year an ISO week belongs to.
func thursdayOf(days int64) int64 { return days - sinceMonday(days) + 3 }

var dateFields = map[string]func(days int64) int64{
	"year":    yearOf,
	"isoyear": func(days int64) int64 { return yearOf(thursdayOf(days)) },
	"quarter": func(days int64) int64 { return (monthOf(days) + 2) / 3 },
	"month":   monthOf,
	"week":    func(days int64) int64 { return (thursdayOf(days)-startOfYear(thursdayOf(days)))/7 + 1 },
	"day":     dayOf,
	"dow":     func(days int64) int64 { return (sinceMonday(days) + 1) % 7 },
	"isodow":  func(days int64) int64 { return sinceMonday(days) + 1 },
	"doy":     func(days int64) int64 { return days - startOfYear(days) + 1 },
}

var dateStarts = map[string]func(days int64) int64{
	"year": startOfYear,
	"quarter": func(days int64) int64 {
		year, month, _ := schema.CivilOf(days)
		return schema.DaysOf(year, month-(month-1)%3, 1)
	},
	"month": func(days int64) int64 { return days - dayOf(days) + 1 },
	"week":  func(days int64) int64 { return days - sinceMonday(days) },
	"day":   func(days int64) int64 { return days },
}

var clockUnits = map[string]int64{"hour": microsPerHour, "minute": microsPerMinute, "second": schema.MicrosPerSecond}

func dateOf(wall int64) int64 {
	days, _ := schema.SplitTimestamp(wall)
	return days
}

func sinceMidnight(wall int64) int64 {
	_, clock := schema.SplitTimestamp(wall)
	return clock
}

// clockFor returns the clock on which values of a type are read: a timestamp's is its own, as if in UTC.
func clockFor(t schema.Type, zone *time.Location) *schema.Clock {
	if t.Kind == schema.TimestampTZ {
		return &schema.Clock{Zone: zone}
	}
	return new(schema.Clock)
}

// timeFunction returns nil for a function of another family.
func timeFunction(e *expr.Expr, zone *time.Location) Kernel {
	isDate := e.Args[0].Type.Kind == schema.Date
	if field, ok := dateFields[e.Function]; ok {
		if isDate {
			return total(field)
		}
		return total(func(wall int64) int64 { return field(dateOf(wall)) })
	}
	unit := int64(1)
	if isDate {
		unit = schema.MicrosPerDay
	}
	switch e.Function {
	case "hour":
		return total(func(v int64) int64 { return sinceMidnight(v*unit) / microsPerHour })
	case "minute":
		return total(func(v int64) int64 { return sinceMidnight(v*unit) / microsPerMinute % 60 })
	case "second":
		return total(func(v int64) float64 { return float64(sinceMidnight(v*unit)%microsPerMinute) / schema.MicrosPerSecond })
	case "epoch":
		return total(func(v int64) float64 { return schema.DecimalToDouble(schema.Wide(v*unit), 6) })
	case "date_trunc":
		return onSecond(truncateTimes(e.Args[0].Value.String, e.Type, clockFor(e.Type, zone)))
	case "timezone":
		named, _ := schema.LoadZone(e.Args[0].Value.String) // the binder has loaded it
		return onSecond(Cast(e.Args[1].Type, e.Type, named))
	case "make_date":
		return partial3(makeDate)
	case "add_days":
		return partial2(func(date, days int64) (int64, vector.Mark) {
			return date + days, markUnless(-schema.MaxDays-date <= days && days <= schema.MaxDays-date, vector.Overflow)
		})
	case "elapsed":
		return partial2(func(a, b int64) (int64, vector.Mark) { return a - b, markUnless((a-b < 0) == (a < b), vector.Overflow) })
	case "add_interval":
		return addIntervals(clockFor(e.Type, zone))
	}
	return nil
}

// onSecond runs a kernel on the second argument alone; the first is a constant that chose it.
func onSecond(k Kernel) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) { k(out, args[1:]) }
}

func truncateTimes(unit string, t schema.Type, clock *schema.Clock) Kernel {
	start, wholeDays := dateStarts[unit]
	switch {
	case t.Kind == schema.Date && wholeDays:
		return total(start)
	case t.Kind == schema.Date:
		return total(dateStarts["day"])
	case wholeDays:
		return total(func(v int64) int64 { return clock.StartOfDay(start(dateOf(clock.Wall(v)))) })
	}
	// Going back by the clock's own minutes keeps the two rounds of a repeated hour apart.
	size := clockUnits[unit]
	return total(func(v int64) int64 { return v - sinceMidnight(clock.Wall(v))%size })
}

func makeDate(year, month, day int64) (int64, vector.Mark) {
	if year < 1 || month < 1 || month > 12 || day < 1 || day > int64(schema.DaysInMonth(int(year), int(month))) {
		return 0, vector.Invalid
	}
	days := schema.DaysOf(int(min(year, math.MaxInt32)), int(month), int(day))
	return days, markUnless(days <= schema.MaxDays, vector.Overflow)
}

func addIntervals(clock *schema.Clock) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		times, months, days, micros := args[0].Ints, args[1].Ints, args[2].Ints, args[3].Ints
		eachUnmarked(out, strictResults[int64](out, args), func(i int) (int64, vector.Mark) {
			moved, ok := clock.Add(times[i], months[i], days[i], micros[i])
			return moved, markUnless(ok, vector.Overflow)
		})
	}
}

// ReadsOnlyDate reports whether a call gives the same for all timestamps of one day, which are its last argument.
func ReadsOnlyDate(e *expr.Expr) bool {
	return dateFields[e.Function] != nil || e.Function == "date_trunc" && dateStarts[e.Args[0].Value.String] != nil
}
