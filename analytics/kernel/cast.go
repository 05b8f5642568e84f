package kernel

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// Cast returns the kernel of a cast that the binder allows. It takes Ints or Wides for decimals, and gives
// vector.LayoutOf(to).
func Cast(from, to schema.Type, zone *time.Location) Kernel {
	clock := &schema.Clock{Zone: zone}
	switch {
	case from.Kind == schema.String:
		return castFromText(to, clock)
	case to.Kind == schema.String:
		return castToText(from, clock)
	case from.IsTime() && from.Kind != schema.Date && to.Kind == schema.Date:
		return castToDate(clockFor(from, zone))
	case from.IsTime():
		return total(timeConversion(from.Kind, to.Kind, clock))
	case from.Kind == schema.Double:
		return castFromDouble(to)
	case to.Kind == schema.Double:
		return castToDouble(from.Scale)
	case from.Kind == schema.Boolean || to.Kind == schema.Boolean:
		return total(func(v int64) int64 { return oneIf(v != 0) })
	}
	return roundExact(from.Scale, min(from.Scale, to.Scale), to, halfAway)
}

func castCanFail(from, to schema.Type) bool {
	switch {
	case from.Kind == schema.String:
		return to.Kind != schema.String
	case !to.IsExact() || from.Kind == schema.Boolean || from == to:
		return false
	case from.Kind == schema.Double:
		return true
	}
	needed, room := from.Precision-from.Scale, to.Precision-to.Scale
	if from.Kind == schema.Integer {
		needed = maxNarrowDigits + 1
	}
	if to.Kind == schema.Integer {
		room = maxNarrowDigits
	}
	if to.Scale < from.Scale { // rounding may carry
		needed++
	}
	return needed > room
}

func timeConversion(from, to schema.Kind, clock *schema.Clock) func(int64) int64 {
	switch {
	case from == to:
		return func(v int64) int64 { return v }
	case from == schema.Date && to == schema.Timestamp:
		return func(days int64) int64 { return days * schema.MicrosPerDay }
	case from == schema.Date:
		return clock.StartOfDay
	case to == schema.TimestampTZ:
		return clock.Instant
	}
	return clock.Wall
}

// castToDate is written out, since every calendar function of a timestamp goes through it.
func castToDate(clock *schema.Clock) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		strict(out, vector.Ints, args)
		walls := args[0].Ints
		if !clock.IsUTC() {
			copy(out.Ints, walls)
			walls = replaceMarked(out.Ints, out.Marks, 0)
			clock.Walls(walls)
		}
		for i, wall := range walls {
			out.Ints[i] = dateOf(wall)
		}
	}
}

func castToDouble(scale int) Kernel {
	return exactKernel(schema.Type{Kind: schema.Double},
		func(out *vector.Vector, args []*vector.Vector) {
			strict(out, vector.Floats, args)
			schema.DecimalsToDoubles(out.Floats, args[0].Ints, scale)
		},
		total(func(v schema.Int128) float64 { return schema.DecimalToDouble(v, scale) }))
}

func castFromDouble(to schema.Type) Kernel {
	switch to.Kind {
	case schema.Double:
		return total(func(v float64) float64 { return v })
	case schema.Integer:
		return partial(func(v float64) (int64, vector.Mark) {
			if math.IsNaN(v) {
				return 0, vector.Invalid
			}
			return int64(math.RoundToEven(v)), markUnless(v >= math.MinInt64 && v < -math.MinInt64, vector.Overflow)
		})
	}
	var text []byte
	return exactKernel(to, nil, partial(func(v float64) (schema.Int128, vector.Mark) {
		if math.IsNaN(v) {
			return schema.Int128{}, vector.Invalid
		}
		text = strconv.AppendFloat(text[:0], v, 'f', -1, 64)
		unscaled, _, ok := schema.ParseDecimal(borrowed(text), to.Scale)
		return unscaled, markUnless(ok && to.Holds(unscaled), vector.Overflow)
	}))
}

func castFromText(to schema.Type, clock *schema.Clock) Kernel {
	switch vector.LayoutOf(to) {
	case vector.Strings:
		return total(func(text string) string { return text })
	case vector.Floats:
		return parseInto(to, clock, func(v schema.Value) float64 { return v.Float })
	case vector.Wides:
		return parseInto(to, clock, func(v schema.Value) schema.Int128 { return v.Int })
	}
	return parseInto(to, clock, func(v schema.Value) int64 { return int64(v.Int.Lo) })
}

func parseInto[T element](to schema.Type, clock *schema.Clock, field func(schema.Value) T) Kernel {
	return partial(func(text string) (T, vector.Mark) {
		value, failure := to.Parse(text, clock)
		if failure == schema.CodeOverflow {
			return field(value), vector.Overflow
		}
		return field(value), invalidIf(failure != "")
	})
}

func castToText(from schema.Type, clock *schema.Clock) Kernel {
	var m textMaker
	switch from.Kind {
	case schema.Boolean:
		return total(func(v int64) string { return strconv.FormatBool(v != 0) })
	case schema.Double:
		return total(func(v float64) string { return m.keep(schema.AppendDouble(m.buffer[:0], v)) })
	case schema.Date:
		return total(func(days int64) string { return m.keep(schema.AppendDate(m.buffer[:0], days)) })
	case schema.Timestamp:
		return total(func(wall int64) string { return m.keep(appendWall(m.buffer[:0], wall)) })
	case schema.TimestampTZ:
		return total(func(instant int64) string {
			offset := clock.Offset(instant)
			return m.keep(appendOffset(appendWall(m.buffer[:0], instant+offset), offset/schema.MicrosPerSecond))
		})
	}
	wide := func(v schema.Int128) string { return m.keep(schema.AppendDecimal(m.buffer[:0], v, from.Scale)) }
	return exactKernel(schema.Type{Kind: schema.String}, total(func(v int64) string { return wide(schema.Wide(v)) }), total(wide))
}

// appendWall writes a timestamp as PostgreSQL does, with a space for the T.
func appendWall(dst []byte, wall int64) []byte {
	dst = schema.AppendTimestamp(dst, wall, nil)
	dst[bytes.LastIndexByte(dst, 'T')] = ' '
	return dst
}

// appendOffset writes ±HH, with minutes and seconds only as far as they are needed.
func appendOffset(dst []byte, seconds int64) []byte {
	lead := byte('+')
	if seconds < 0 {
		lead, seconds = '-', -seconds
	}
	for unit := int64(3600); unit == 3600 || seconds > 0; unit /= 60 {
		dst = append(dst, lead, byte('0'+seconds/unit/10), byte('0'+seconds/unit%10))
		lead, seconds = ':', seconds%unit
	}
	return dst
}
