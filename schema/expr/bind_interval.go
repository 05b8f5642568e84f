package expr

import (
	"regexp"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

// interval holds three integers: months, days and microseconds.
type interval [3]*Expr

const (
	months = iota
	days
	micros
)

const (
	microsPerMinute = 60 * schema.MicrosPerSecond
	microsPerHour   = 60 * microsPerMinute
	// To be compared or measured, a month counts as 30 days. In an epoch each 12 months add up to 365.25 days.
	microsPerMonth     = 30 * schema.MicrosPerDay
	extraMicrosPerYear = 21 * schema.MicrosPerDay / 4
	// maxIntervalBytes is several times the longest spelling that uses every unit.
	maxIntervalBytes = 512
)

type intervalUnit struct {
	part int
	size int64
}

var intervalUnits = func() map[string]intervalUnit {
	units := map[string]intervalUnit{}
	for names, unit := range map[string]intervalUnit{
		"year years y": {months, 12}, "quarter quarters": {months, 3}, "month months mon mons": {months, 1},
		"week weeks w": {days, 7}, "day days d": {days, 1},
		"hour hours h hr hrs": {micros, microsPerHour}, "minute minutes m min mins": {micros, microsPerMinute},
		"second seconds s sec secs":   {micros, schema.MicrosPerSecond},
		"millisecond milliseconds ms": {micros, 1000}, "microsecond microseconds us": {micros, 1},
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = unit
		}
	}
	return units
}()

// intervalTerm matches a clock (sign, hours, minutes, seconds), or a number and its unit.
var intervalTerm = regexp.MustCompile(`^\s*(?:([+-]?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?|([+-]?\d*\.?\d+)\s*([a-z]+))\s*`)

// intervalOf reads a constant's text, followed by unit if that is not empty.
func (b *binder) intervalOf(o operand, unit string) *interval {
	switch {
	case o.isNull():
		return &interval{null(integerType), null(integerType), null(integerType)}
	case unit != "" && o.Type.IsExact() && o.isKnown():
		o.Expr = textLiteral(o.Type.Format(o.Value, nil)).expr()
	}
	written := b.constantText(o)
	text, ago := strings.CutSuffix(strings.TrimSpace(strings.ToLower(written)+" "+unit), " ago")
	var parts [3]schema.Int128
	add := func(number, unitName string) bool {
		// A millionth of an hour is a whole number of microseconds, so six places lose nothing that can be kept.
		const places = 6
		unit, known := intervalUnits[unitName]
		count, exact, ok := schema.ParseDecimal(number, places)
		size, fits := count.Mul(schema.Wide(unit.size))
		whole, fraction := schema.DivideByPow10(size, places)
		parts[unit.part], _ = parts[unit.part].Add(whole)
		return known && exact && ok && fits && fraction == schema.Int128{} && integerType.Holds(parts[unit.part])
	}
	for more := true; more; more = text != "" {
		term := intervalTerm.FindStringSubmatch(text[:min(len(text), maxIntervalBytes)])
		switch {
		case term == nil || len(text) > maxIntervalBytes:
		case term[2] == "" && add(term[5], term[6]),
			term[2] != "" && add(term[1]+term[2], "h") && add(term[1]+term[3], "m") && add(term[1]+"0"+term[4], "s"):
			text = text[len(term[0]):]
			continue
		}
		b.fail(o.at, "%s is not a valid interval; write it as '1 year 2 months 3 days 04:05:06', in whole months and days", quoted(written))
	}
	span := &interval{integer(int64(parts[months].Lo)), integer(int64(parts[days].Lo)), integer(int64(parts[micros].Lo))}
	if ago {
		return b.scaled(span, integer(-1))
	}
	return span
}

// intervalFrom returns an operand that meets an interval.
func (b *binder) intervalFrom(o operand) *interval {
	if o.interval != nil {
		return o.interval
	}
	if b.single(o); !o.untyped && o.Type.Kind != schema.Unknown {
		b.fail(o.at, "expected an interval, not %s", described(o.Type))
	}
	return b.intervalOf(o, "")
}

func isZero(e *Expr) bool { return e.isKnown() && e.Value.Int == schema.Int128{} }

func (b *binder) times(x, y *Expr) *Expr {
	if isZero(x) {
		return x
	}
	return b.operate(OpMultiply, integerType, x, y)
}

func (b *binder) plus(x, y *Expr) *Expr {
	switch {
	case isZero(x):
		return y
	case isZero(y):
		return x
	}
	return b.operate(OpAdd, integerType, x, y)
}

func (b *binder) scaled(span *interval, factor *Expr) *interval {
	scaled := &interval{b.times(span[months], factor), b.times(span[days], factor), b.times(span[micros], factor)}
	if isZero(span[months]) && isZero(span[days]) { // so that a null factor shows even if all parts are zero
		scaled[micros] = b.operate(OpMultiply, integerType, span[micros], factor)
	}
	return scaled
}

// length returns an interval in microseconds.
func (b *binder) length(span *interval) *Expr {
	whole := b.plus(b.times(span[months], integer(microsPerMonth)), b.times(span[days], integer(schema.MicrosPerDay)))
	return b.plus(whole, span[micros])
}

// epoch returns an interval in seconds.
func (b *binder) epoch(span *interval) *Expr {
	length := b.length(span)
	if !isZero(span[months]) {
		years := b.function("trunc", doubleType, b.arithmetic("/", b.made(span[months]), b.made(integer(12))).Expr, integer(0))
		length = b.plus(length, b.times(b.cast(years, integerType), integer(extraMicrosPerYear)))
	}
	return b.arithmetic("/", b.made(length), b.made(integer(schema.MicrosPerSecond))).Expr
}

// differenceField returns one field of the microseconds between two timestamps, read as days and a clock.
func (b *binder) differenceField(field string, elapsed *Expr) *Expr {
	below := func(size int64) *Expr { return b.function("mod", integerType, elapsed, integer(size)) }
	over := func(x *Expr, size int64) *Expr { return b.arithmetic("/", b.made(x), b.made(integer(size))).Expr }
	whole := func(x *Expr, size int64) *Expr {
		return b.cast(over(b.operate(OpSubtract, integerType, x, below(size)), size), integerType)
	}
	switch field {
	case "day":
		return whole(elapsed, schema.MicrosPerDay)
	case "hour":
		return whole(below(schema.MicrosPerDay), microsPerHour)
	case "minute":
		return whole(below(microsPerHour), microsPerMinute)
	case "second":
		return over(below(microsPerMinute), schema.MicrosPerSecond)
	}
	b.fail(b.at, "the difference of two timestamps has only the fields day, hour, minute, second and epoch")
	return nil
}

// intervalArithmetic binds an operator of which at least one side is an interval.
func (b *binder) intervalArithmetic(operator string, left, right operand) operand {
	if right.interval == nil && operator != "-" {
		left, right = right, left
	}
	if right.interval == nil || operator == "/" || operator == "%" || operator == "*" && left.interval != nil {
		b.fail(b.at, "an interval can only be added, subtracted, or multiplied by an integer; extract(epoch from …) gives its seconds")
	}
	if operator == "*" {
		return operand{interval: b.scaled(right.interval, b.as(b.single(left), schema.Integer))}
	}
	span := b.signed(operator, right).interval
	if other := left.interval; other != nil {
		return operand{interval: &interval{b.plus(other[months], span[months]), b.plus(other[days], span[days]), b.plus(other[micros], span[micros])}}
	}
	start := b.asTime(b.single(left)).Expr
	if start.Type.Kind == schema.Date {
		start = b.cast(start, timestampType)
	}
	// Folding lets a date column be compared, uncast, with a date plus an interval.
	if start.isKnown() && span[months].isKnown() && span[days].isKnown() && span[micros].isKnown() {
		clock := &b.clock
		if start.Type.Kind == schema.Timestamp {
			clock = new(schema.Clock)
		}
		if moved, ok := clock.Add(start.int64(), span[months].int64(), span[days].int64(), span[micros].int64()); ok {
			return b.made(literal{start.Type, schema.IntValue(moved)}.expr())
		}
	}
	return b.made(b.function("add_interval", start.Type, start, span[months], span[days], span[micros]))
}

func (e *Expr) int64() int64 { return int64(e.Value.Int.Lo) }
