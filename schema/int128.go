package schema

import (
	"math"
	"math/big"
	"math/bits"
)

// Int128 is a decimal's unscaled value, in two's complement and in Arrow's layout.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Wide extends v to 128 bits.
func Wide(v int64) Int128 { return Int128{uint64(v), v >> 63} }

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Wide(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Wide(10))
	}
	return powers
}()

// Pow10 returns 10^n, for n from 0 to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Int64 returns a, and whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Neg returns -a.
func (a Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int128{lo, -a.Hi - int64(borrow)}
}

// Abs returns a without its sign.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a+b, and whether it fits in 128 bits.
func (a Int128) Add(b Int128) (Int128, bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Int128{lo, hi}, (a.Hi^hi)&(b.Hi^hi) >= 0
}

// Mul returns a*b, and whether it fits in 128 bits.
func (a Int128) Mul(b Int128) (Int128, bool) {
	x, y := a.Abs(), b.Abs()
	if y.Hi != 0 {
		x, y = y, x
	}
	carry, lo := bits.Mul64(x.Lo, y.Lo)
	lost, hi := bits.Mul64(uint64(x.Hi), y.Lo)
	hi, carry = bits.Add64(hi, carry, 0)
	product := Int128{lo, int64(hi)}
	fits := y.Hi == 0 && lost == 0 && carry == 0 && product.Hi >= 0
	if a.Hi^b.Hi < 0 {
		product = product.Neg()
	}
	return product, fits
}

// Compare returns -1, 0 or 1.
func (a Int128) Compare(b Int128) int {
	switch {
	case a == b:
		return 0
	case a.Hi < b.Hi || a.Hi == b.Hi && a.Lo < b.Lo:
		return -1
	}
	return 1
}

// HasDigits reports whether a has at most precision digits.
func (a Int128) HasDigits(precision int) bool {
	abs := a.Abs()
	return abs.Hi >= 0 && abs.Compare(powersOfTen[precision]) < 0
}

// Big returns a as a big integer.
func (a Int128) Big() *big.Int {
	v := big.NewInt(a.Hi)
	return v.Add(v.Lsh(v, 64), new(big.Int).SetUint64(a.Lo))
}

// WideFromBig returns v, and whether it fits in 128 bits.
func WideFromBig(v *big.Int) (Int128, bool) {
	hi := new(big.Int).Rsh(v, 64)
	lo := new(big.Int).And(v, new(big.Int).SetUint64(math.MaxUint64))
	return Int128{lo.Uint64(), hi.Int64()}, v.BitLen() < 128
}
