package kernel

import (
	"slices"
	"time"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// Call returns the kernel of an OpCall, which takes all of e.Args and gives vector.LayoutOf(e.Type).
// Decimal arguments may come as Ints or Wides.
func Call(e *expr.Expr, zone *time.Location) Kernel {
	switch e.Function {
	case "like", "ilike":
		return likeKernel(e.Function == "ilike", e.Args[1])
	case "greatest", "least":
		return extremeOfArguments(e.Type, e.Function == "greatest")
	}
	if k := timeFunction(e, zone); k != nil {
		return k
	}
	if k := numberFunction(e); k != nil {
		return k
	}
	return textFunction(e.Function, len(e.Args))
}

// CanFail reports whether an OpCall or OpCast may itself mark a value Invalid or Overflow.
func CanFail(e *expr.Expr) bool {
	first, last := e.Args[0], e.Args[len(e.Args)-1]
	if e.Op == expr.OpCast {
		return castCanFail(first.Type, e.Type)
	}
	switch e.Function {
	case "||", "concat_ws", "repeat", "translate", "chr", "power", "sqrt", "exp", "ln", "log10", "log", "make_date", "add_days", "add_interval":
		return true
	case "like", "ilike":
		return last.Op != expr.OpConstant || !new(likePattern).compile(last.Value.String)
	case "btrim", "ltrim", "rtrim":
		return last.Op != expr.OpConstant || len(last.Value.String) > maxProbeBytes
	case "replace":
		return e.Args[1].Op != expr.OpConstant || last.Op != expr.OpConstant || len(last.Value.String) > len(e.Args[1].Value.String)
	case "lpad", "rpad":
		return e.Args[1].Op != expr.OpConstant || constantOf(e.Args[1]) > maxMadeRunes
	case "substring":
		return len(e.Args) == 3 && (last.Op != expr.OpConstant || constantOf(last) < 0)
	case "split_part":
		return last.Op != expr.OpConstant || constantOf(last) == 0
	case "abs":
		return e.Type.Kind == schema.Integer
	case "round":
		return e.Type.IsExact() && constantOf(last) < 0
	case "elapsed":
		return first.Type.Kind != schema.Date
	}
	return false
}

func constantOf(e *expr.Expr) int64 { return int64(e.Value.Int.Lo) }

var resultRanges = map[string][2]int64{
	"quarter": {1, 4}, "month": {1, 12}, "week": {1, 53}, "day": {1, 31}, "dow": {0, 6}, "isodow": {1, 7}, "doy": {1, 366},
	"hour": {0, 23}, "minute": {0, 59}, "sign": {-1, 1},
}

// risingFunctions never fall as their one varying argument rises, but for changes of a zone's offset.
var risingFunctions = []string{"year", "isoyear", "date_trunc", "add_days", "floor", "ceil", "round", "trunc"}

// CallRange bounds the Ints that an OpCall or OpCast gives, if its one argument that is not constant lies from lo to hi.
func CallRange(e *expr.Expr, zone *time.Location, lo, hi int64) (outLo, outHi int64, ok bool) {
	if fixed, known := resultRanges[e.Function]; known {
		return fixed[0], fixed[1], true
	}
	var compute Kernel
	switch from := e.Args[0].Type; {
	case lo > hi || vector.LayoutOf(e.Type) != vector.Ints:
		return 0, 0, false
	case e.Op == expr.OpCast && (from.IsTime() || from.IsExact() && e.Type.IsExact()):
		compute = Cast(from, e.Type, zone)
	case slices.Contains(risingFunctions, e.Function):
		compute = Call(e, zone)
	default:
		return 0, 0, false
	}
	args, zoned := make([]*vector.Vector, len(e.Args)), e.Type.Kind == schema.TimestampTZ
	for i, arg := range e.Args {
		if limit := timeLimit(arg.Type); arg.Op != expr.OpConstant && arg.Type.IsTime() && (lo < -limit || hi > limit) {
			return 0, 0, false
		}
		if args[i] = (&vector.Vector{Ints: []int64{lo, hi}}); arg.Op == expr.OpConstant {
			args[i] = vector.Of(vector.LayoutOf(arg.Type), arg.Value, arg.Value)
		}
		zoned = zoned || arg.Type.Kind == schema.TimestampTZ
	}
	if zoned && zone != time.UTC && e.Op != expr.OpCast {
		return 0, 0, false
	}
	var out vector.Vector
	compute(&out, args)
	slack := int64(0)
	if zoned && zone != time.UTC { // no clock has gone back by more than a day
		slack = timeLimit(e.Type) / schema.MaxDays
	}
	return out.Ints[0] - slack, out.Ints[1] + slack, !out.Marked(0) && !out.Marked(1)
}

// timeLimit returns schema.MaxDays in the unit of a date or timestamp.
func timeLimit(t schema.Type) int64 {
	if t.Kind == schema.Date {
		return schema.MaxDays
	}
	return schema.MaxDays * schema.MicrosPerDay
}
