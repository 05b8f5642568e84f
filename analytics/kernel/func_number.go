package kernel

import (
	"math"
	"math/big"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// A rounding returns what to add to a quotient that was cut towards zero, given the remainder's sign and whether it is
// at least half the divisor.
type rounding func(sign int64, half bool) int64

func halfAway(sign int64, half bool) int64 { return sign * oneIf(half) }

var roundings = map[string]struct {
	exact  rounding
	double func(float64) float64
}{
	"round": {halfAway, math.Round},
	"trunc": {func(int64, bool) int64 { return 0 }, math.Trunc},
	"floor": {func(sign int64, _ bool) int64 { return min(sign, 0) }, math.Floor},
	"ceil":  {func(sign int64, _ bool) int64 { return max(sign, 0) }, math.Ceil},
}

// numberFunction returns nil for a function of another family.
func numberFunction(e *expr.Expr) Kernel {
	from := e.Args[0].Type
	if mode, rounds := roundings[e.Function]; rounds {
		places := 0
		if len(e.Args) == 2 {
			places = int(constantOf(e.Args[1]))
		}
		if from.Kind == schema.Double {
			return roundDoubles(mode.double, places)
		}
		return roundExact(from.Scale, min(places, from.Scale), e.Type, mode.exact)
	}
	if from.Kind == schema.Double {
		return doubleFunction(e.Function)
	}
	switch e.Function {
	case "abs":
		var narrow Kernel
		if e.Type.Precision <= maxNarrowDigits {
			narrow = partial(func(v int64) (int64, vector.Mark) { return max(v, -v), markUnless(v != math.MinInt64, vector.Overflow) })
		}
		return exactKernel(e.Type, narrow, total(schema.Int128.Abs))
	case "sign":
		return exactKernel(e.Type, total(signOf), total(func(v schema.Int128) int64 { return int64(v.Compare(schema.Int128{})) }))
	case "mod":
		return exactKernel(e.Type, partial2(modInts), partial2(modWides))
	}
	return nil
}

// maxNarrowDigits is how many digits always fit in Ints.
const maxNarrowDigits = 18

func signOf(v int64) int64 { return oneIf(v > 0) - oneIf(v < 0) }

func modInts(a, b int64) (int64, vector.Mark) {
	if b == 0 {
		return 0, vector.Null
	}
	return a % b, 0
}

func modWides(a, b schema.Int128) (schema.Int128, vector.Mark) {
	x, xFits := a.Int64()
	y, yFits := b.Int64()
	if yFits && (xFits || y == 0) {
		remainder, mark := modInts(x, y)
		return schema.Wide(remainder), mark
	}
	remainder, _ := schema.WideFromBig(new(big.Int).Rem(a.Big(), b.Big()))
	return remainder, 0
}

// roundExact rounds numbers of a scale to as many places or fewer, and gives them as t, whose scale is no smaller.
func roundExact(scale, places int, t schema.Type, mode rounding) Kernel {
	drop, pad := scale-places, t.Scale-places
	var narrow Kernel
	if drop <= maxNarrowDigits && pad <= maxNarrowDigits && vector.LayoutOf(t) == vector.Ints {
		divisor, factor := int64(schema.Pow10(drop).Lo), int64(schema.Pow10(pad).Lo)
		lo, hi := int64(math.MinInt64), int64(math.MaxInt64)
		if t.Kind == schema.Decimal {
			hi = int64(schema.Pow10(t.Precision).Lo) - 1
			lo = -hi
		}
		lo, hi = lo/factor, hi/factor
		narrow = partial(func(v int64) (int64, vector.Mark) {
			if drop > 0 {
				remainder := v % divisor
				v = v/divisor + mode(signOf(remainder), 2*max(remainder, -remainder) >= divisor)
			}
			return v * factor, markUnless(lo <= v && v <= hi, vector.Overflow)
		})
	}
	half, _ := schema.Pow10(min(max(drop, 1), schema.MaxPrecision) - 1).Mul(schema.Wide(5))
	return exactKernel(t, narrow, partial(func(v schema.Int128) (schema.Int128, vector.Mark) {
		if drop > 0 {
			quotient, remainder := schema.DivideByPow10(v, min(drop, schema.MaxPrecision))
			isHalf := drop <= schema.MaxPrecision && remainder.Abs().Compare(half) >= 0
			v, _ = quotient.Add(schema.Wide(mode(int64(remainder.Compare(schema.Int128{})), isHalf)))
		}
		v, fits := v.Mul(schema.Pow10(pad))
		return v, markUnless(fits && t.Holds(v), vector.Overflow)
	}))
}

func roundDoubles(round func(float64) float64, places int) Kernel {
	// From 2^52 on every double is whole, and scaling it there and back could only change it.
	const allWhole = 1 << 52
	power := math.Pow10(max(places, -places))
	return total(func(v float64) float64 {
		if places < 0 && math.Abs(v/power) < allWhole {
			return round(v/power) * power
		}
		if places >= 0 && math.Abs(v*power) < allWhole {
			return round(v*power) / power
		}
		return v
	})
}

func doubleFunction(name string) Kernel {
	switch name {
	case "abs":
		return total(math.Abs)
	case "sign":
		return total(func(v float64) float64 { return float64(oneIf(v > 0) - oneIf(v < 0)) })
	case "mod":
		return partial2(func(a, b float64) (float64, vector.Mark) { return math.Mod(a, b), markUnless(b != 0, vector.Null) })
	case "sqrt":
		return partial(func(v float64) (float64, vector.Mark) { return math.Sqrt(v), invalidIf(v < 0) })
	case "exp":
		return partial(func(v float64) (float64, vector.Mark) { return finiteUnless(math.IsInf(v, 0), math.Exp(v)) })
	case "ln":
		return partial(func(v float64) (float64, vector.Mark) { return math.Log(v), invalidIf(v <= 0) })
	case "log10":
		return partial(func(v float64) (float64, vector.Mark) { return logarithm(10, v) })
	case "log":
		return partial2(logarithm)
	case "power":
		return partial2(func(base, exponent float64) (float64, vector.Mark) {
			if base == 0 && exponent < 0 || base < 0 && exponent != math.Trunc(exponent) && !math.IsNaN(exponent) {
				return 0, vector.Invalid
			}
			return finiteUnless(math.IsInf(base, 0) || math.IsInf(exponent, 0), math.Pow(base, exponent))
		})
	}
	return nil
}

func invalidIf(invalid bool) vector.Mark { return markUnless(!invalid, vector.Invalid) }

func finiteUnless(excused bool, v float64) (float64, vector.Mark) {
	return v, markUnless(excused || !math.IsInf(v, 0), vector.Overflow)
}

// logarithm is exact for whole powers of the base, where a quotient of logarithms gives log(1000) as 2.9999999999999996.
func logarithm(base, v float64) (float64, vector.Mark) {
	const nearlyWhole = 1e-9
	exponent := math.Log(v) / math.Log(base)
	if whole := math.Round(exponent); math.Abs(exponent-whole) < nearlyWhole && (math.Pow(base, whole) == v || base == 10 && math.Pow10(int(whole)) == v) {
		exponent = whole
	}
	return exponent, invalidIf(v <= 0 || base <= 0 || base == 1)
}

// extremeOfArguments computes greatest or least, which skip nulls.
func extremeOfArguments(t schema.Type, greatest bool) Kernel {
	switch vector.LayoutOf(t) {
	case vector.Strings:
		return pickArgument(greatest, func(a, b string) bool { return a < b })
	case vector.Floats:
		return pickArgument(greatest, func(a, b float64) bool { return floatWord(a) < floatWord(b) })
	}
	return exactKernel(t,
		pickArgument(greatest, func(a, b int64) bool { return a < b }),
		pickArgument(greatest, func(a, b schema.Int128) bool { return a.Compare(b) < 0 }))
}

func pickArgument[T element](greatest bool, less func(a, b T) bool) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		best := strictResults[T](out, args[:1])
		copy(best, argumentOf[T](args[0]))
		for _, arg := range args[1:] {
			for i, value := range argumentOf[T](arg) {
				switch {
				case arg.Marked(i):
					if failed := arg.Marks[i] & vector.Failed; failed != 0 {
						out.AllMarks()[i] |= failed
					}
				case out.Marked(i):
					best[i], out.Marks[i] = value, out.Marks[i]&vector.Failed
				case less(best[i], value) == greatest:
					best[i] = value
				}
			}
		}
	}
}
