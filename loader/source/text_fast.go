package source

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// readFamiliar is the fast path. From at on, it converts cells that have a common spelling and would add nothing to
// the profile, and returns the position of the first other one. So do the functions that it calls.
func (r *cellReader) readFamiliar(c *cells, out *vector.Vector, at int) int {
	alive, t := r.alive(), r.plan.typ
	switch {
	case !r.filled:
	case t.Kind == schema.String && alive == 0:
		for at < len(c.spans) && c.spans[at].size > 0 {
			at++
		}
	case t.Kind == schema.Boolean:
		return readBooleans(c, out.Ints, at)
	case !r.solid || alive&r.plan.reading == 0:
	case t.IsExact() && alive&^asNumbers == 0 && out.Layout == vector.Ints:
		return r.readExact(c, out.Ints, at)
	case t.Kind == schema.Double && alive&^asNumbers == 0:
		return r.readDoubles(c, out.Floats, at)
	case t.Kind == schema.Date && alive&^asDates == 0 && r.unzoned && r.format.datePattern == "":
		return r.readTimes(c, out.Ints, r.months.readDates(c, out.Ints, at))
	case t.IsTime() && alive&^asDates == 0:
		return r.readTimes(c, out.Ints, at)
	}
	return at
}

func readBooleans(c *cells, out []int64, at int) int {
	for ; at < len(c.spans); at++ {
		switch string(c.at(at)) {
		case "true", "True", "TRUE":
			out[at] = 1
		case "false", "False", "FALSE":
			out[at] = 0
		default:
			return at
		}
	}
	return at
}

// familiarDigits returns the most digits that a plain number has before and after the point if it adds nothing to the
// profile. While both decimal separators are possible, any fraction does.
func (r *cellReader) familiarDigits() (whole, scale int) {
	if r.alive() == asNumbers {
		return min(r.point.whole, r.comma.whole), 0
	}
	shape := r.shape(r.plan.reading)
	return shape.whole, shape.scale
}

func (r *cellReader) readExact(c *cells, out []int64, at int) int {
	t, point := r.plan.typ, r.plan.reading.point()
	maxWhole, maxScale := r.familiarDigits()
	maxWhole, maxScale = min(maxWhole, wholeDigits(t), integerDigits-t.Scale), min(maxScale, t.Scale)
	for ; at < len(c.spans) && maxWhole >= 0; at++ {
		magnitude, negative, whole, scale := scanPlain(c.at(at), point)
		if uint(whole) > uint(maxWhole) || scale > maxScale || scale > 0 && whole+scale > doubleDigits {
			break
		}
		value := int64(magnitude * schema.Pow10(t.Scale-scale).Lo)
		if value < 0 {
			break
		}
		if negative {
			value = -value
		}
		out[at] = value
	}
	return at
}

func (r *cellReader) readDoubles(c *cells, out []float64, at int) int {
	point := r.plan.reading.point()
	maxWhole, maxScale := r.familiarDigits()
	settled := r.alive() == r.plan.reading // then no number changes a type that is double
	for ; at < len(c.spans); at++ {
		cell := c.at(at)
		if len(cell) <= doubleDigits {
			magnitude, negative, whole, scale := scanPlain(cell, point)
			if whole >= 0 && (settled || whole <= maxWhole && scale <= maxScale) {
				// Both operands are exact, so the quotient is correctly rounded.
				if out[at] = float64(int64(magnitude)) / math.Pow10(scale); negative {
					out[at] = -out[at]
				}
				continue
			}
		}
		if !settled || point != '.' || !isFloating(view(cell)) {
			break
		}
		value, err := strconv.ParseFloat(view(cell), 64)
		if err != nil || value == 0 {
			break
		}
		out[at] = value
	}
	return at
}

// isFloating reports whether a cell starts as a number with no padding and with a fraction or an exponent does. For
// those, strconv.ParseFloat agrees with number.double, unless it gives zero.
func isFloating(cell string) bool {
	unsigned := strings.TrimPrefix(cell, "-")
	digits := countDigits(unsigned)
	return digits > 0 && digits+1 < len(unsigned) && (digits == 1 || unsigned[0] != '0') && len(cell) <= maxNumberLength &&
		(unsigned[digits] == '.' || unsigned[digits]|0x20 == 'e') && strings.IndexByte(cell, '_') < 0
}

// scanPlain reads the common spelling of a number: maybe a minus, digits with no padding, and maybe a fraction. Its
// magnitude means nothing beyond integerDigits digits. whole is as in number, or -1 for any other spelling.
func scanPlain(cell []byte, point byte) (magnitude uint64, negative bool, whole, scale int) {
	if negative = len(cell) > 0 && cell[0] == '-'; negative {
		cell = cell[1:]
	}
	whole = len(cell)
	if uint(len(cell)-1) < wordBytes && cap(cell) >= wordBytes {
		// The digits' values, one to a byte, with the last in the top byte and zeros before the first.
		digits := (firstWord(cell) ^ '0'*lowBits) << (uint(wordBytes-len(cell)) * 8 & 63)
		if others := (digits + (0x7f-9)*lowBits | digits) & highBits; others != 0 {
			shift := uint(bits.TrailingZeros64(others)) & 56
			if others&(others-1) != 0 || byte(digits>>shift) != point^'0' || shift == 56 {
				return 0, false, -1, 0
			}
			scale = wordBytes - 1 - int(shift/8)
			whole -= scale + 1
			digits = digits>>shift>>8<<8<<shift | digits&(1<<shift-1)<<8
		}
		magnitude = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		magnitude = magnitude * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		magnitude = magnitude * (10000<<32 + 1) >> 32
	} else {
		for at, b := range cell {
			switch {
			case b-'0' <= 9:
				magnitude = magnitude*10 + uint64(b-'0')
			case b == point && scale == 0 && at < len(cell)-1:
				whole, scale = at, len(cell)-at-1
			default:
				return 0, false, -1, 0
			}
		}
	}
	switch {
	case whole > 0 && cell[0] != '0':
		return magnitude, negative, whole, scale
	case whole == 1:
		return magnitude, negative, 0, scale
	}
	return 0, false, -1, 0
}

// monthCache remembers months by the first word of their ISO dates.
type monthCache [1 << monthCacheBits]struct {
	word           uint64
	before, length int32 // the date before its first day; its days
}

const monthCacheBits = 11

func (m *monthCache) readDates(c *cells, out []int64, at int) int {
	for ; at < len(c.spans); at++ {
		cell := c.at(at)
		if len(cell) != isoDateLength || cell[8]-'0' > 9 || cell[9]-'0' > 9 {
			break
		}
		word, day := firstWord(cell), int32(cell[8]-'0')*10+int32(cell[9]-'0')
		month := &m[word*0x9e3779b97f4a7c15>>(64-monthCacheBits)]
		if month.word != word || day < 1 || day > month.length {
			days, ok := schema.ParseDate(view(cell))
			if !ok {
				break
			}
			year, number, _ := schema.CivilOf(days)
			month.word, month.before, month.length = word, int32(days)-day, int32(schema.DaysInMonth(year, number))
		}
		out[at] = int64(month.before + day)
	}
	return at
}

func (r *cellReader) readTimes(c *cells, out []int64, at int) int {
	settled := r.alive() == r.plan.reading
	for ; at < len(c.spans) && c.spans[at].size > 0; at++ {
		m, ok := r.format.scanMoment(view(c.at(at)), r.plan.reading)
		value, fits := r.plan.momentValue(m)
		if !ok || !fits || !settled && !m.certain || m.clock && !r.clock || m.zoned && !r.zoned || !m.zoned && !r.unzoned {
			break
		}
		out[at] = int64(value.Int.Lo)
	}
	return at
}
