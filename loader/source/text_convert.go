package source

import (
	"math"
	"strconv"
	"strings"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// cellPlan says how a column's cells become values. Plans that convert alike are equal.
type cellPlan struct {
	typ     schema.Type
	reading readings // if none: a decimal point, and only dates that are certain
	// declared admits spellings that inference takes for text: 007, yes, or a time in UTC with no offset.
	declared bool
	format   *textFormat
}

// parse converts one cell, exactly.
func (p *cellPlan) parse(cell string) (value schema.Value, ok bool) {
	if p.typ.Kind == schema.String {
		return schema.Value{String: cell}, true
	}
	switch cell = strings.TrimSpace(cell); {
	case p.format.isNullMarker(cell):
		return schema.Value{Null: true}, true
	case p.typ.Kind == schema.Boolean:
		return p.parseBoolean(cell)
	case p.typ.IsTime():
		m, ok := p.format.scanMoment(cell, p.reading)
		value, fits := p.momentValue(m)
		return value, ok && fits
	}
	var buffer [64]byte
	n, ok := scanNumber(cell, p.reading.point(), buffer[:])
	switch {
	case !ok, n.padded && !p.declared, !p.typ.IsNumber():
		return value, false
	case p.typ.Kind == schema.Double:
		value.Float, ok = n.double()
	default:
		value.Int, ok = n.exact(p.typ)
	}
	return value, ok
}

// booleanWords alternates false and true. Inference knows only the first pair.
var booleanWords = []string{"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y"}

func (p *cellPlan) parseBoolean(cell string) (schema.Value, bool) {
	for i, word := range booleanWords {
		if (i < 2 || p.declared) && strings.EqualFold(cell, word) {
			return schema.IntValue(int64(i % 2)), true
		}
	}
	return schema.Value{}, false
}

func (p *cellPlan) momentValue(m moment) (schema.Value, bool) {
	value, ok := timeValue(m.micros, p.typ)
	return value, ok && (m.zoned == (p.typ.Kind == schema.TimestampTZ) || p.declared && !m.zoned)
}

// misfit explains a cell that parse refused.
func (p *cellPlan) misfit(at int, cell string) *misfit {
	reason := doesNotFit(p.typ)
	switch {
	case p.typ.IsNumber():
		reason += " (see also format.decimal_separator and format.null_values)"
	case p.typ.IsTime():
		reason += " (see also format.date_format and format.null_values)"
	}
	return &misfit{at, strings.Clone(cell), reason}
}

// cellReader converts a column's cells by a plan, and adds what they show to its own copy of the column's profile.
type cellReader struct {
	textColumn
	plan      cellPlan
	pointWins bool // see observe
}

// read fills out with the cells' values, and returns the first that did not fit. It may change cells, and out's
// strings are the cells themselves. places has each cell's row.
func (r *cellReader) read(cells []string, places []place, out *vector.Vector) (first *misfit) {
	if len(r.format.nullValues) > 0 {
		for i, cell := range cells {
			if r.format.nullValues[cell] {
				cells[i] = ""
			}
		}
	}
	resetFor(out, r.plan.typ, len(cells))
	for at := 0; at < len(cells); at++ {
		if cells[at] != "" {
			if at = r.readFamiliar(cells, out, at); at == len(cells) {
				break
			}
		}
		if cells[at] == "" {
			out.AllMarks()[at] = vector.Null
			continue
		}
		r.observe(cells[at], places[at], r.pointWins)
		value, ok := r.plan.parse(cells[at])
		if !ok && first == nil {
			first = r.plan.misfit(at, cells[at])
		}
		setValue(out, at, value)
	}
	return first
}

// readFamiliar is the fast path. From at on, it converts cells that have a common spelling and would add nothing to
// the profile, and returns the position of the first other one.
func (r *cellReader) readFamiliar(cells []string, out *vector.Vector, at int) int {
	alive, t := r.alive(), r.plan.typ
	switch {
	case !r.filled:
	case t.Kind == schema.String && alive == 0:
		for ; at < len(cells) && cells[at] != ""; at++ {
			out.Strings[at] = cells[at]
		}
	case t.Kind == schema.Boolean:
		for ; at < len(cells) && (cells[at] == "true" || cells[at] == "false"); at++ {
			out.Ints[at] = int64(len("false") - len(cells[at]))
		}
	case !r.solid || alive&r.plan.reading == 0:
	case t.IsExact() && alive&^asNumbers == 0 && out.Layout == vector.Ints:
		return r.readExact(cells, out.Ints, at)
	case t.Kind == schema.Double && alive == r.plan.reading && r.shape(alive).double:
		return r.readDoubles(cells, out.Floats, at)
	case t.Kind == schema.Double && alive&^asNumbers == 0:
		return r.readShortDoubles(cells, out.Floats, at)
	case t.Kind == schema.Date && alive&^asDates == 0 && r.unzoned && r.format.datePattern == "":
		for ; at < len(cells); at++ {
			days, ok := schema.ParseDate(cells[at])
			if !ok {
				break
			}
			out.Ints[at] = days
		}
		fallthrough
	case t.IsTime() && alive&^asDates == 0:
		return r.readTimes(cells, out.Ints, at)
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

func (r *cellReader) readExact(cells []string, out []int64, at int) int {
	t, point := r.plan.typ, r.plan.reading.point()
	maxWhole, maxScale := r.familiarDigits()
	maxWhole, maxScale = min(maxWhole, wholeDigits(t), integerDigits-t.Scale), min(maxScale, t.Scale)
	if maxWhole < 0 {
		return at
	}
	for out = out[:len(cells)]; at < len(cells); at++ {
		magnitude, negative, whole, scale := scanPlain(cells[at], point)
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

// readShortDoubles is for a column of doubles whose cells so far would all have been exact.
func (r *cellReader) readShortDoubles(cells []string, out []float64, at int) int {
	maxWhole, maxScale := r.familiarDigits()
	for point := r.plan.reading.point(); at < len(cells); at++ {
		magnitude, negative, whole, scale := scanPlain(cells[at], point)
		if uint(whole) > uint(maxWhole) || scale > maxScale || whole+scale > doubleDigits {
			break
		}
		out[at] = shortDouble(magnitude, negative, scale)
	}
	return at
}

func (r *cellReader) readDoubles(cells []string, out []float64, at int) int {
	for point := r.plan.reading.point(); at < len(cells); at++ {
		magnitude, negative, whole, scale := scanPlain(cells[at], point)
		if whole >= 0 && whole+scale <= doubleDigits {
			out[at] = shortDouble(magnitude, negative, scale)
			continue
		}
		if scale == 0 || point != '.' {
			break
		}
		value, err := strconv.ParseFloat(cells[at], 64)
		if err != nil || value == 0 || len(cells[at]) > maxNumberLength {
			break
		}
		out[at] = value
	}
	return at
}

// shortDouble converts up to doubleDigits digits. Both operands are exact, so the quotient is correctly rounded.
func shortDouble(magnitude uint64, negative bool, scale int) float64 {
	value := float64(int64(magnitude)) / math.Pow10(scale)
	if negative {
		return -value
	}
	return value
}

func (r *cellReader) readTimes(cells []string, out []int64, at int) int {
	settled := r.alive() == r.plan.reading
	for ; at < len(cells) && cells[at] != ""; at++ {
		m, ok := r.format.scanMoment(cells[at], r.plan.reading)
		value, fits := r.plan.momentValue(m)
		if !ok || !fits || !settled && !m.certain || m.clock && !r.clock || m.zoned && !r.zoned || !m.zoned && !r.unzoned {
			break
		}
		out[at] = int64(value.Int.Lo)
	}
	return at
}
