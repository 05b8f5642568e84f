package schema

// Value is one constant of a type that its holder knows.
type Value struct {
	Null bool
	// Int holds every kind but double and string: a boolean as 0 or 1, a decimal unscaled, times as their Kind says.
	Int    Int128
	Float  float64
	String string
}

// IntValue returns the Value that holds v.
func IntValue(v int64) Value { return Value{Int: Wide(v)} }
