package source

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/joinmap/joinmap/schema"
)

const (
	// maxNumberLength is above the longest double written out in full.
	maxNumberLength = 400
	// phoneDigits is the fewest digits that make +4915112345678 look like no quantity.
	phoneDigits = 7
)

// thousandsMarks group digits, as does whichever of point and comma is not the decimal separator.
var thousandsMarks = []string{" ", "\u00a0", "\u202f", "'", "\u2019"}

// number is a cell that reads as a number.
type number struct {
	plain        []byte // sign, digits and point, as schema.ParseDecimal takes them; or NaN or an infinity
	exponent     int
	whole, scale int  // digits before and after the point; a lone 0 before it is none
	floating     bool // it has an exponent, or is not finite
	padded       bool // it has leading zeros, as codes do
	// weak marks a spelling that is a number among numbers, but does not make a column numeric.
	weak bool
}

// scanNumber reads a trimmed cell with the given decimal separator. The result's plain uses buffer.
func scanNumber(text string, point byte, buffer []byte) (n number, ok bool) {
	if text == "" || len(text) > maxNumberLength {
		return n, false
	}
	sign, text, trailing := cutSign(text)
	if n.plain = buffer[:0]; sign == '-' {
		n.plain = append(n.plain, '-')
	}
	if strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity") || sign == 0 && strings.EqualFold(text, "nan") {
		n.plain, n.floating, n.weak = append(n.plain, text...), true, true
		return n, !trailing
	}
	start := len(n.plain)
	var addressLike bool
	if n.plain, text, addressLike, ok = scanWhole(n.plain, text, point); !ok {
		return n, false
	}
	digits := len(n.plain) - start
	n.whole = digits
	for n.whole > 0 && n.plain[len(n.plain)-n.whole] == '0' {
		n.whole--
	}
	n.padded = digits > max(n.whole, 1)
	if text != "" && text[0] == point {
		n.scale = countDigits(text[1:])
		n.plain, text = append(append(n.plain, '.'), text[1:1+n.scale]...), text[1+n.scale:]
		n.weak = n.scale == 0
	} else {
		n.weak = addressLike || sign == '+' && digits >= phoneDigits
	}
	if text != "" && text[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(text[1:], 10, 16)
		n.exponent, n.floating, text, ok = int(exponent), true, "", err == nil
	}
	return n, ok && text == "" && digits+n.scale > 0 && (!trailing || n.scale > 0)
}

// cutSign takes off a sign. trailing says that it was written as accountants do: (1.50) or 1.50-.
func cutSign(text string) (sign byte, rest string, trailing bool) {
	last := len(text) - 1
	switch {
	case text[0] == '-' || text[0] == '+':
		return text[0], text[1:], false
	case text[0] == '(' && text[last] == ')':
		return '-', text[1:last], true
	case text[last] == '-':
		return '-', text[:last], true
	}
	if rest, ok := strings.CutPrefix(text, "\u2212"); ok {
		return '-', rest, false
	}
	return 0, text, false
}

func countDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// scanWhole appends the digits before the point, which may be grouped in threes, or as in India (12,34,567).
// addressLike says that they are grouped as in an IP address.
func scanWhole(digits []byte, text string, point byte) (_ []byte, rest string, addressLike, ok bool) {
	first := countDigits(text)
	digits, rest = append(digits, text[:first]...), text[first:]
	if first == 0 || first > 3 || text[0] == '0' || rest == "" || rest[0] == point {
		return digits, rest, false, true
	}
	mark := rest[:1]
	if mark != "." && mark != "," {
		_, size := utf8.DecodeRuneInString(rest)
		if mark = rest[:size]; !slices.Contains(thousandsMarks, mark) {
			return digits, rest, false, true
		}
	}
	var sizes [4]int // how many groups have each size
	last := 3
	for strings.HasPrefix(rest, mark) {
		rest = rest[len(mark):]
		if last = countDigits(rest); last != 2 && last != 3 {
			return digits, rest, false, false
		}
		sizes[last]++
		digits, rest = append(digits, rest[:last]...), rest[last:]
	}
	indian := mark == "," && first <= 2 && sizes[3] == 1
	return digits, rest, mark == "." && sizes[3] == 3, last == 3 && (sizes[2] == 0 || indian)
}

// exact returns the number as a value of an integer or decimal type, if it loses no digit.
func (n *number) exact(t schema.Type) (schema.Int128, bool) {
	scale := min(max(t.Scale+n.exponent, 0), schema.MaxPrecision)
	unscaled, exact, ok := schema.ParseDecimal(string(n.plain), scale)
	if ok && exact {
		unscaled, ok = rescale(unscaled, t.Scale+n.exponent-scale)
	}
	return unscaled, ok && exact && fitsExact(unscaled, t)
}

// double returns the nearest double, unless the number is out of range, or is a whole number that would change.
func (n *number) double() (float64, bool) {
	text := n.plain
	if n.exponent != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(n.exponent), 10)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	switch {
	case err != nil:
		return 0, false
	case value == 0:
		return value, !strings.ContainsAny(string(n.plain), "123456789")
	case n.floating || n.scale > 0 || n.whole <= doubleDigits:
		return value, true
	}
	digits := string(n.plain[len(n.plain)-n.whole:])
	return value, strconv.FormatFloat(math.Abs(value), 'f', -1, 64) == digits || strconv.FormatFloat(math.Abs(value), 'f', 0, 64) == digits
}
