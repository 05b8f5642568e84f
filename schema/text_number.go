package schema

import (
	"math"
	"math/bits"
	"strconv"
)

const (
	// wordDigits is how many decimal digits always fit in a uint64.
	wordDigits = 19
	// Integers up to 2^53 and powers of ten up to 10^22 are exact doubles, so their quotient is correctly rounded.
	maxExactInteger = 1 << 53
	maxExactPower   = 22
)

// AppendDecimal appends a decimal in plain notation, with scale digits after the point.
func AppendDecimal(dst []byte, unscaled Int128, scale int) []byte {
	if unscaled.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [MaxPrecision + 2]byte
	digits, abs := buffer[:0], unscaled.Abs()
	if abs.Hi == 0 {
		digits = strconv.AppendUint(digits, abs.Lo, 10)
	} else {
		high, low := bits.Div64(uint64(abs.Hi), abs.Lo, Pow10(wordDigits).Lo)
		digits = appendPadded(strconv.AppendUint(digits, high, 10), low, wordDigits)
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	}
	return append(appendPadded(append(dst, "0."...), 0, -whole), digits...)
}

// appendPadded appends the last width digits of v.
func appendPadded(dst []byte, v uint64, width int) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, width)...)
	for i := len(dst) - 1; i >= start; i-- {
		dst[i] = '0' + byte(v%10)
		v /= 10
	}
	return dst
}

// AppendDouble appends the shortest text that reads back as v, or NaN, Infinity or -Infinity. As in PostgreSQL, it has
// an exponent below 0.0001 and from 10^15 on.
func AppendDouble(dst []byte, v float64) []byte {
	switch abs := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(v, -1):
		return append(dst, "-Infinity"...)
	case abs != 0 && abs < 1e-4 || abs >= 1e15:
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// ParseDecimal reads a number in plain notation, with an optional sign, at the given scale. It rounds half away from
// zero, and exact says that this changed nothing. ok is false for other text, and beyond MaxPrecision digits.
func ParseDecimal(text string, scale int) (unscaled Int128, exact, ok bool) {
	negative := text != "" && text[0] == '-'
	if negative || text != "" && text[0] == '+' {
		text = text[1:]
	}
	var point, roundUp bool
	var digits, places int
	exact = true
	for i := range len(text) {
		digit := uint64(text[i] - '0')
		switch {
		case text[i] == '.' && !point:
			point = true
			continue
		case digit > 9:
			return Int128{}, false, false
		case point && places >= scale:
			roundUp = roundUp || places == scale && digit >= 5
			exact = exact && digit == 0
		case digits < wordDigits:
			unscaled.Lo = unscaled.Lo*10 + digit
		case !unscaled.HasDigits(MaxPrecision - 1):
			return Int128{}, false, false
		default:
			unscaled, _ = unscaled.Mul(Wide(10))
			unscaled, _ = unscaled.Add(Int128{Lo: digit})
		}
		digits++
		if point {
			places++
		}
	}
	ok = digits > 0
	if ok && places < scale {
		unscaled, ok = unscaled.Mul(Pow10(scale - places))
	}
	if roundUp {
		unscaled, _ = unscaled.Add(Wide(1))
	}
	if negative {
		unscaled = unscaled.Neg()
	}
	return unscaled, exact, ok && (unscaled.Hi == 0 || unscaled.HasDigits(MaxPrecision))
}

// DecimalToDouble returns the double nearest to a decimal.
func DecimalToDouble(unscaled Int128, scale int) float64 {
	if v, ok := unscaled.Int64(); ok && (scale == 0 || -maxExactInteger <= v && v <= maxExactInteger && scale <= maxExactPower) {
		return float64(v) / math.Pow10(scale)
	}
	var buffer [MaxPrecision + 4]byte
	v, _ := strconv.ParseFloat(string(AppendDecimal(buffer[:0], unscaled, scale)), 64)
	return v
}

// DecimalsToDoubles sets each of out to the double nearest to a decimal.
func DecimalsToDoubles(out []float64, unscaled []int64, scale int) {
	divisor := math.Pow10(scale)
	for i, v := range unscaled {
		if out[i] = float64(v) / divisor; uint64(v+maxExactInteger) > 2*maxExactInteger || scale > maxExactPower {
			out[i] = DecimalToDouble(Wide(v), scale)
		}
	}
}

// Holds reports whether an exact type has room for an unscaled value.
func (t Type) Holds(unscaled Int128) bool {
	if t.Kind == Integer {
		_, fits := unscaled.Int64()
		return fits
	}
	return unscaled.HasDigits(t.Precision)
}

// DivideByPow10 returns a/10^n, cut towards zero, and the remainder, which has a's sign.
func DivideByPow10(a Int128, n int) (quotient, remainder Int128) {
	if n > wordDigits {
		high, low := DivideByPow10(a, wordDigits)
		quotient, remainder = DivideByPow10(high, n-wordDigits)
		remainder, _ = remainder.Mul(Pow10(wordDigits))
		remainder, _ = remainder.Add(low)
		return quotient, remainder
	}
	abs, divisor := a.Abs(), Pow10(n).Lo
	quotient.Hi = int64(uint64(abs.Hi) / divisor)
	quotient.Lo, remainder.Lo = bits.Div64(uint64(abs.Hi)%divisor, abs.Lo, divisor)
	if a.Hi < 0 {
		return quotient.Neg(), remainder.Neg()
	}
	return quotient, remainder
}
