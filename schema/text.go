package schema

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// Format returns a value as answers show it, without quotes. A timestamptz is shown in zone, or in UTC if that is nil.
func (t Type) Format(v Value, zone *time.Location) string {
	if v.Null || t.Kind == Unknown {
		return "null"
	}
	switch n := int64(v.Int.Lo); t.Kind {
	case Boolean:
		return strconv.FormatBool(n != 0)
	case Double:
		return string(AppendDouble(nil, v.Float))
	case String:
		return v.String
	case Date:
		return string(AppendDate(nil, n))
	case Timestamp:
		return string(AppendTimestamp(nil, n, nil))
	case TimestampTZ:
		return string(AppendTimestamp(nil, n, cmp.Or(zone, time.UTC)))
	default:
		return string(AppendDecimal(nil, v.Int, t.Scale))
	}
}

// Parse casts text to t. The failure is CodeInvalid, CodeOverflow or empty.
func (t Type) Parse(text string, clock *Clock) (v Value, failure Code) {
	if t.Kind == String {
		return Value{String: text}, ""
	}
	switch text = strings.TrimSpace(text); t.Kind {
	case Boolean:
		return parseBoolean(text)
	case Integer:
		n, err := strconv.ParseInt(text, 10, 64)
		return IntValue(n), numberFailure(err)
	case Decimal:
		return t.parseDecimal(text)
	case Double:
		return parseDouble(text)
	default:
		return t.parseTime(text, clock)
	}
}

func parseBoolean(text string) (Value, Code) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "1":
		return IntValue(1), ""
	case "false", "f", "no", "n", "off", "0":
		return IntValue(0), ""
	}
	return Value{}, CodeInvalid
}

func numberFailure(err error) Code {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, strconv.ErrRange):
		return CodeOverflow
	}
	return CodeInvalid
}

func parseDouble(text string) (Value, Code) {
	if strings.ContainsAny(text, "xX_") { // Go's spellings, not SQL's
		return Value{}, CodeInvalid
	}
	v, err := strconv.ParseFloat(text, 64)
	return Value{Float: v}, numberFailure(err)
}

// maxScientificBytes is far above a decimal's digits, and bounds the quadratic work of reading an exponent exactly.
const maxScientificBytes = 256

func (t Type) parseDecimal(text string) (Value, Code) {
	unscaled, _, ok := ParseDecimal(text, t.Scale)
	if !ok {
		// It has an exponent, or too many digits, or is no number. Its size as a double bounds the exact work.
		near, failure := parseDouble(text)
		switch size := math.Abs(near.Float); {
		case failure != "":
			return Value{}, failure
		case math.IsNaN(size):
			return Value{}, CodeInvalid
		case size == 0:
			return Value{}, ""
		case size > math.Pow10(MaxPrecision) || len(text) > maxScientificBytes:
			return Value{}, CodeOverflow
		}
		if exact, isNumber := new(big.Rat).SetString(text); isNumber {
			unscaled, _, ok = ParseDecimal(exact.FloatString(t.Scale), t.Scale)
		}
	}
	if !ok || !unscaled.HasDigits(t.Precision) {
		return Value{}, CodeOverflow
	}
	return Value{Int: unscaled}, ""
}

func (t Type) parseTime(text string, clock *Clock) (Value, Code) {
	wall, offset, hasOffset, ok := ParseTimestamp(text)
	days, _ := SplitTimestamp(wall)
	switch {
	case !ok:
		return Value{}, CodeInvalid
	case t.Kind == Date:
		return IntValue(days), ""
	case t.Kind == Timestamp:
		return IntValue(wall), ""
	case hasOffset:
		return IntValue(wall - int64(offset)*MicrosPerSecond), ""
	case len(text) == dateLength:
		return IntValue(clock.StartOfDay(days)), ""
	}
	return IntValue(clock.Instant(wall)), ""
}
