package schema

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range int64(200_000) {
		days := i - 100_000
		if i%4 == 0 {
			days = random.Int64N(2*MaxDays) - MaxDays
		}
		want := time.Unix(days*86400, 0).UTC()
		year, month, day := CivilOf(days)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || DaysOf(year, month, day) != days {
			t.Fatalf("day %d: got %d-%d-%d, want %v", days, year, month, day, want)
		}
		if isLast := want.AddDate(0, 0, 1).Day() == 1; isLast != (day == DaysInMonth(year, month)) {
			t.Fatalf("%v: the month has %d days", want, DaysInMonth(year, month))
		}
		if text := string(AppendDate(nil, days)); text != want.Format(time.DateOnly) {
			t.Fatalf("got %s, want %v", text, want)
		}
	}
}

func TestDecimalsAgreeWithPackageBig(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		_, unscaled := DivideByPow10(Int128{random.Uint64(), int64(random.Uint64())}, random.IntN(MaxPrecision+1))
		scale, other := random.IntN(MaxPrecision+1), random.IntN(MaxPrecision+1)
		exact := new(big.Rat).SetFrac(unscaled.Big(), Pow10(scale).Big())
		text := string(AppendDecimal(nil, unscaled, scale))
		if text != exact.FloatString(scale) {
			t.Fatalf("got %s, want %s", text, exact.FloatString(scale))
		}
		want, _ := exact.Float64()
		doubles := []float64{want}
		if narrow, fits := unscaled.Int64(); fits {
			DecimalsToDoubles(doubles, []int64{narrow}, scale)
		}
		if got := DecimalToDouble(unscaled, scale); got != want || doubles[0] != want {
			t.Fatalf("%s: got %v and %v, want %v", text, got, doubles[0], want)
		}
		quotient, remainder := DivideByPow10(unscaled, other)
		if q, r := new(big.Int).QuoRem(unscaled.Big(), Pow10(other).Big(), new(big.Int)); q.Cmp(quotient.Big()) != 0 || r.Cmp(remainder.Big()) != 0 {
			t.Fatalf("%v / 10^%d: got %v and %v", unscaled.Big(), other, quotient.Big(), remainder.Big())
		}
		rounded, _ := new(big.Rat).SetString(exact.FloatString(other))
		wanted := new(big.Rat).Mul(rounded, new(big.Rat).SetInt(Pow10(other).Big())).Num()
		got, isExact, ok := ParseDecimal(text, other)
		if ok != (wanted.CmpAbs(Pow10(MaxPrecision).Big()) < 0) || ok && (got.Big().Cmp(wanted) != 0 || isExact != (rounded.Cmp(exact) == 0)) {
			t.Fatalf("%s at scale %d: got %v, %v, %v", text, other, got.Big(), isExact, ok)
		}
	}
}

func TestParseThenFormat(t *testing.T) {
	paris, err := LoadZone("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	for typeName, cases := range map[string]map[string]string{
		"boolean": {"YES": "true", "0": "false", "maybe": "invalid"},
		"integer": {"+12": "12", "1.0": "invalid", "": "invalid", "1_0": "invalid", "9223372036854775808": "overflow"},
		"decimal(5,2)": {"1.005": "1.01", "-.004": "0.00", "5.": "5.00", "999.995": "overflow", "1.2345e2": "123.45", "5e-3": "0.01",
			"1e-999999999": "0.00", "1e50": "overflow", ".": "invalid", "-": "invalid", "1.2.3": "invalid", "NaN": "invalid"},
		"double": {"1e15": "1e+15", "123456789012345": "123456789012345", "0.00001": "1e-05", "-inf": "-Infinity", "nan": "NaN",
			"0x10": "invalid", "1e999": "overflow"},
		"date": {"2024-02-29": "2024-02-29", "2023-02-29": "invalid", "2024-02-29T23:00Z": "2024-02-29", "2024-2-9": "invalid"},
		"timestamp": {"1969-12-31 23:59:59.50": "1969-12-31T23:59:59.5", "2024-01-31T10:00:59.9999995": "2024-01-31T10:01:00",
			"2024-01-31 10:00+05": "2024-01-31T10:00:00", "2024-01-31 24:00": "invalid", "2024-01-31 10": "invalid", "2024-01-31 10:00 ?": "invalid"},
		"timestamptz": {"2024-01-31": "2024-01-31T00:00:00+01:00", "2024-07-01 10:00:00 -0530": "2024-07-01T17:30:00+02:00",
			"2024-03-31 02:30": "2024-03-31T03:30:00+02:00", "2024-10-27 02:30": "2024-10-27T02:30:00+01:00",
			"1900-01-01T00:00Z": "1900-01-01T00:09:00+00:09"},
	} {
		typ, _ := ParseType(typeName)
		for text, want := range cases {
			value, failure := typ.Parse(text, &Clock{Zone: paris})
			got := string(failure)
			if failure == "" {
				got = typ.Format(value, paris)
			}
			if got != want {
				t.Errorf("%q as %s: got %s, want %s", text, typ, got, want)
			}
		}
	}
}

func TestClockAgreesWithPackageTime(t *testing.T) {
	const hour, year = 3600 * MicrosPerSecond, 365 * MicrosPerDay
	random := rand.New(rand.NewPCG(3, 3))
	for _, name := range []string{"America/Santiago", "America/Havana", "America/Ciudad_Juarez", "Australia/Lord_Howe", "Pacific/Apia"} {
		zone, err := LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		clock := Clock{Zone: zone}
		for range 40_000 {
			instant := random.Int64N(80*year) / (hour / 2) * (hour / 2)
			if _, offset := time.UnixMicro(instant).In(zone).Zone(); clock.Offset(instant) != int64(offset)*MicrosPerSecond {
				t.Fatalf("%s at %d: got offset %d, want %d seconds", name, instant, clock.Offset(instant), offset)
			}
			wall := clock.Wall(instant)
			if back := clock.Instant(wall); back < instant || clock.Wall(back) != wall {
				t.Fatalf("%s: %d came back as %d", name, instant, back)
			}
			days, _ := SplitTimestamp(wall)
			if start, midnight := clock.StartOfDay(days), days*MicrosPerDay; start > instant || clock.Wall(start) < midnight || clock.Wall(start-1) >= midnight {
				t.Fatalf("%s: the day of %d starts at %d", name, instant, start)
			}
		}
	}
}

func TestClockRefusesOverflow(t *testing.T) {
	for _, span := range [][3]int64{{math.MaxInt64, 0, 0}, {MaxDays, 0, 0}, {0, math.MinInt64, 0}, {0, MaxDays, 0}, {0, 0, math.MaxInt64}, {0, 0, math.MinInt64}} {
		if moved, ok := new(Clock).Add(MicrosPerDay, span[0], span[1], span[2]); ok {
			t.Errorf("%v: got %d", span, moved)
		}
	}
}

func TestLoadZoneTakesOnlyNames(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Europe//Paris", "Europe/../UTC", "Europe", "Mars/Olympus"} {
		if _, err := LoadZone(name); CodeOf(err) != CodeInvalid {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
