package schema

import (
	"math"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // zones must work on systems that have no zone files
)

var (
	zones       sync.Map // by name
	zonePattern = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[A-Z][\w+-]{0,31}){0,2}$`)
)

// LoadZone returns the time zone with an IANA name.
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zonePattern.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, Errorf(CodeInvalid, "unknown time zone %.64q; use an IANA name such as Europe/Paris, or UTC", name)
}

// A Clock remembers one period for each span of 2^40 microseconds (13 days), for 35 years before spans share a slot.
const (
	spanBits    = 40
	periodSlots = 1024
)

// period is a run of instants with one offset.
type period struct{ from, to, offset int64 }

// Clock converts between instants and a zone's wall clock, both in microseconds. It serves one goroutine.
// The zero Clock is UTC.
type Clock struct {
	Zone    *time.Location
	periods *[periodSlots]period
}

// IsUTC reports whether instants and wall clock are known to be the same.
func (c *Clock) IsUTC() bool { return c.Zone == nil || c.Zone == time.UTC }

// Offset returns how far the wall clock is ahead of UTC at an instant.
func (c *Clock) Offset(instant int64) int64 {
	if c.IsUTC() {
		return 0
	}
	if c.periods == nil {
		c.periods = new([periodSlots]period)
	}
	known := &c.periods[instant>>spanBits&(periodSlots-1)]
	if instant < known.from || instant >= known.to {
		*known = c.periodOf(instant)
	}
	return known.offset
}

func (c *Clock) periodOf(instant int64) period {
	at := time.UnixMicro(instant).In(c.Zone)
	_, offset := at.Zone()
	start, end := at.ZoneBounds()
	found := period{math.MinInt64, math.MaxInt64, int64(offset) * MicrosPerSecond}
	if !start.IsZero() {
		found.from = start.UnixMicro()
		// Just after a zone's last listed change, ZoneBounds applies its standing rule to the time before.
		if _, before := start.Zone(); before != offset {
			found.from = instant
		}
	}
	if !end.IsZero() {
		found.to = end.UnixMicro()
	}
	return found
}

// Wall returns what the clock shows at an instant.
func (c *Clock) Wall(instant int64) int64 { return instant + c.Offset(instant) }

// Walls replaces instants by what the clock shows at each. Its zone is not UTC.
func (c *Clock) Walls(instants []int64) {
	var last period
	for i, instant := range instants {
		if instant < last.from || instant >= last.to {
			c.Offset(instant)
			last = c.periods[instant>>spanBits&(periodSlots-1)]
		}
		instants[i] += last.offset
	}
}

// Instant returns when the clock shows wall. As in PostgreSQL, a repeated time means the later instant, and a skipped
// one moves forward by the gap.
func (c *Clock) Instant(wall int64) int64 {
	if after := c.Offset(wall + MicrosPerDay); c.Offset(wall-after) == after {
		return wall - after
	}
	return wall - c.Offset(wall-MicrosPerDay)
}

// StartOfDay returns the first instant of a date, also where its midnight is skipped or repeated.
func (c *Clock) StartOfDay(days int64) int64 {
	midnight := days * MicrosPerDay
	if before := c.Offset(midnight - MicrosPerDay); c.Offset(midnight-before) == before {
		return midnight - before
	}
	return c.Instant(midnight)
}

// Add moves an instant by months, then days, both on the wall clock, and then microseconds. A day that the new month
// lacks becomes its last. ok is false beyond MaxDays.
func (c *Clock) Add(instant, months, days, micros int64) (moved int64, ok bool) {
	const maxMicros = MaxDays * MicrosPerDay
	if !within(months, MaxDays) || !within(days, MaxDays) {
		return 0, false
	}
	if months != 0 {
		date, clock := SplitTimestamp(c.Wall(instant))
		if date = addMonths(date, months); !within(date, MaxDays) {
			return 0, false
		}
		instant = c.Instant(date*MicrosPerDay + clock)
	}
	if days != 0 {
		date, clock := SplitTimestamp(c.Wall(instant))
		if !within(date+days, MaxDays) {
			return 0, false
		}
		instant = c.Instant((date+days)*MicrosPerDay + clock)
	}
	moved = instant + micros
	return moved, (moved < instant) == (micros < 0) && within(moved, maxMicros)
}

func within(v, limit int64) bool { return -limit <= v && v <= limit }

func addMonths(date, months int64) int64 {
	year, month, day := CivilOf(date)
	year, month = year+int(months/12), month+int(months%12)
	if month > 12 {
		year, month = year+1, month-12
	} else if month < 1 {
		year, month = year-1, month+12
	}
	return DaysOf(year, month, min(day, DaysInMonth(year, month)))
}
