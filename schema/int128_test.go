package schema

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() Int128 {
		v := Int128{random.Uint64(), random.Int64()}.Big()
		v.Rsh(v, random.UintN(128))
		if random.IntN(2) == 0 {
			v.Neg(v)
		}
		wide, _ := WideFromBig(v)
		return wide
	}
	for range 20_000 {
		a, b := draw(), draw()
		for name, op := range map[string]struct {
			ours   func(Int128) (Int128, bool)
			theirs func(z, x, y *big.Int) *big.Int
		}{"+": {a.Add, (*big.Int).Add}, "*": {a.Mul, (*big.Int).Mul}} {
			got, fits := op.ours(b)
			want := op.theirs(new(big.Int), a.Big(), b.Big())
			if fits != (want.BitLen() < 128) || fits && got.Big().Cmp(want) != 0 {
				t.Fatalf("%v %s %v = %v, fits %v; want %v", a.Big(), name, b.Big(), got.Big(), fits, want)
			}
		}
		if a.Compare(b) != a.Big().Cmp(b.Big()) || a.HasDigits(20) != (len(new(big.Int).Abs(a.Big()).String()) <= 20) {
			t.Fatalf("%v and %v are compared wrongly", a.Big(), b.Big())
		}
	}
}
