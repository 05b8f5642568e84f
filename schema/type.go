// Package schema holds the definitions that users write, the column types and the errors that reach users.
// It does no I/O.
package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is a column type without its parameters.
type Kind uint8

// The kinds. Unknown is the type of a bare null, and of an inferred column that has held only nulls.
const (
	Unknown Kind = iota
	Boolean
	Integer
	Decimal
	Double
	String
	Date        // days since 1970-01-01
	Timestamp   // microseconds since 1970-01-01 00:00:00 on a wall clock
	TimestampTZ // microseconds since 1970-01-01 00:00:00 UTC
)

// MaxPrecision is the most digits that a decimal holds: what fits in 128 bits.
const MaxPrecision = 38

// MicrosPerDay converts a date to the timestamp of its midnight.
const MicrosPerDay = 86_400_000_000

var kindNames = []string{"unknown", "boolean", "integer", "decimal", "double", "string", "date", "timestamp", "timestamptz"}

func (k Kind) String() string { return kindNames[k] }

// Type is a column type. Precision and Scale are zero for all but decimals, so types compare with ==.
type Type struct {
	Kind             Kind
	Precision, Scale int
}

// DecimalType returns decimal(precision,scale).
func DecimalType(precision, scale int) Type { return Type{Decimal, precision, scale} }

// IsExact reports whether t is an integer or a decimal.
func (t Type) IsExact() bool { return t.Kind == Integer || t.Kind == Decimal }

// IsNumber reports whether t is an integer, a decimal or a double.
func (t Type) IsNumber() bool { return t.IsExact() || t.Kind == Double }

// IsTime reports whether t is a date or either timestamp.
func (t Type) IsTime() bool { return t.Kind == Date || t.Kind == Timestamp || t.Kind == TimestampTZ }

func (t Type) String() string {
	if t.Kind == Decimal {
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	}
	return t.Kind.String()
}

var decimalPattern = regexp.MustCompile(`^decimal\s*\(\s*(\d{1,3})\s*(?:,\s*(\d{1,3})\s*)?\)$`)

// ParseType reads a type as users declare it, in any case.
func ParseType(text string) (Type, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if parts := decimalPattern.FindStringSubmatch(name); parts != nil {
		precision, _ := strconv.Atoi(parts[1])
		scale, _ := strconv.Atoi(parts[2])
		if precision < 1 || precision > MaxPrecision || scale > precision {
			return Type{}, Errorf(CodeInvalid, "type %q needs a precision from 1 to %d, and a scale no larger than that", text, MaxPrecision)
		}
		return DecimalType(precision, scale), nil
	}
	if at := slices.Index(kindNames, name); at > int(Unknown) && at != int(Decimal) {
		return Type{Kind: Kind(at)}, nil
	}
	return Type{}, Errorf(CodeInvalid,
		"unknown type %q; use boolean, integer, decimal(p,s), double, string, date, timestamp or timestamptz", text)
}

// MarshalText writes the type's name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (t *Type) UnmarshalText(text []byte) (err error) {
	if *t = (Type{}); string(text) != Unknown.String() {
		*t, err = ParseType(string(text))
	}
	return err
}
