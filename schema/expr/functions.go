package expr

import "github.com/joinmap/joinmap/schema"

// Param says what a bound function's argument is, after the binder's casts.
type Param uint8

// The kinds of argument.
const (
	ParamString  Param = iota
	ParamInteger       // an integer
	ParamDouble        // a double
	ParamNumber        // an integer, a decimal or a double
	ParamTime          // a date or either timestamp
	ParamClock         // a date or a timestamp; a timestamptz has been cast to the query's wall clock
	ParamAny
)

// Signature describes a function that OpCall may name.
type Signature struct {
	Params   []Param
	Variadic bool        // the last parameter repeats
	Result   schema.Kind // Unknown if it follows from the arguments
}

func takes(result schema.Kind, params ...Param) Signature {
	return Signature{Params: params, Result: result}
}

// Functions lists every Expr.Function. Unless a comment says otherwise, each is PostgreSQL's function of that name,
// and gives null for a null argument. Other spellings and omitted arguments do not outlast binding.
var Functions = map[string]Signature{
	"like":        takes(schema.Boolean, ParamString, ParamString), // the escape character is always a backslash
	"ilike":       takes(schema.Boolean, ParamString, ParamString), // like, on lower() of both
	"||":          {Params: []Param{ParamString, ParamString}, Variadic: true, Result: schema.String},
	"concat_ws":   {Params: []Param{ParamString, ParamString}, Variadic: true, Result: schema.String}, // skips nulls after the first
	"lower":       takes(schema.String, ParamString),
	"upper":       takes(schema.String, ParamString),
	"initcap":     takes(schema.String, ParamString),
	"translate":   takes(schema.String, ParamString, ParamString, ParamString),
	"ascii":       takes(schema.Integer, ParamString),
	"chr":         takes(schema.String, ParamInteger),
	"reverse":     takes(schema.String, ParamString),
	"length":      takes(schema.Integer, ParamString),
	"btrim":       takes(schema.String, ParamString, ParamString),
	"ltrim":       takes(schema.String, ParamString, ParamString),
	"rtrim":       takes(schema.String, ParamString, ParamString),
	"substring":   takes(schema.String, ParamString, ParamInteger, ParamInteger), // the count may be absent
	"left":        takes(schema.String, ParamString, ParamInteger),
	"right":       takes(schema.String, ParamString, ParamInteger),
	"repeat":      takes(schema.String, ParamString, ParamInteger),
	"replace":     takes(schema.String, ParamString, ParamString, ParamString),
	"split_part":  takes(schema.String, ParamString, ParamString, ParamInteger),
	"lpad":        takes(schema.String, ParamString, ParamInteger, ParamString),
	"rpad":        takes(schema.String, ParamString, ParamInteger, ParamString),
	"strpos":      takes(schema.Integer, ParamString, ParamString),
	"starts_with": takes(schema.Boolean, ParamString, ParamString),
	"ends_with":   takes(schema.Boolean, ParamString, ParamString), // not in PostgreSQL
	"contains":    takes(schema.Boolean, ParamString, ParamString), // not in PostgreSQL

	"abs":   takes(schema.Unknown, ParamNumber),
	"sign":  takes(schema.Unknown, ParamNumber),
	"floor": takes(schema.Unknown, ParamNumber),
	"ceil":  takes(schema.Unknown, ParamNumber),
	"round": takes(schema.Unknown, ParamNumber, ParamInteger), // constant digits; half away from zero, doubles too
	"trunc": takes(schema.Unknown, ParamNumber, ParamInteger), // constant digits
	"mod":   takes(schema.Unknown, ParamNumber, ParamNumber),  // doubles, or of one scale; null on a zero divisor
	"power": takes(schema.Double, ParamDouble, ParamDouble),
	"sqrt":  takes(schema.Double, ParamDouble),
	"exp":   takes(schema.Double, ParamDouble),
	"ln":    takes(schema.Double, ParamDouble),
	"log10": takes(schema.Double, ParamDouble),
	"log":   takes(schema.Double, ParamDouble, ParamDouble), // base, number

	// These skip nulls. Their arguments have the result's type.
	"greatest": {Params: []Param{ParamAny}, Variadic: true},
	"least":    {Params: []Param{ParamAny}, Variadic: true},

	// Each of these is extract(NAME from x).
	"year":    takes(schema.Integer, ParamClock),
	"isoyear": takes(schema.Integer, ParamClock),
	"quarter": takes(schema.Integer, ParamClock),
	"month":   takes(schema.Integer, ParamClock),
	"week":    takes(schema.Integer, ParamClock),
	"day":     takes(schema.Integer, ParamClock),
	"dow":     takes(schema.Integer, ParamClock),
	"isodow":  takes(schema.Integer, ParamClock),
	"doy":     takes(schema.Integer, ParamClock),
	"hour":    takes(schema.Integer, ParamClock),
	"minute":  takes(schema.Integer, ParamClock),
	"second":  takes(schema.Double, ParamClock), // with its fraction
	"epoch":   takes(schema.Double, ParamTime),

	"date_trunc": takes(schema.Unknown, ParamString, ParamTime), // a constant of TruncUnits; gives the argument's type
	"make_date":  takes(schema.Date, ParamInteger, ParamInteger, ParamInteger),
	"timezone":   takes(schema.Unknown, ParamString, ParamTime), // either timestamp AT TIME ZONE a constant; gives the other

	// These are operators in PostgreSQL.
	"add_days": takes(schema.Date, ParamTime, ParamInteger), // date + integer
	"elapsed":  takes(schema.Integer, ParamTime, ParamTime), // a - b, of one type: days for dates, else microseconds
	// Either timestamp + an interval of months, days and microseconds; gives the timestamp's type.
	"add_interval": takes(schema.Unknown, ParamTime, ParamInteger, ParamInteger, ParamInteger),
}

// TruncUnits lists the units of date_trunc, longest first.
var TruncUnits = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

// timeFields lists the functions that extract and date_part name.
var timeFields = []string{
	"year", "isoyear", "quarter", "month", "week", "day", "dow", "isodow", "doy", "hour", "minute", "second", "epoch",
}

// synonyms maps other spellings to the names of functions and aggregates.
var synonyms = map[string]string{
	"trim": "btrim", "substr": "substring", "char_length": "length", "character_length": "length", "ceiling": "ceil",
	"pow": "power", "stddev_samp": "stddev",
}

// lastDefaults holds the value of each function's last argument where that may be left out.
var lastDefaults = map[string]literal{
	"btrim": textLiteral(" "), "ltrim": textLiteral(" "), "rtrim": textLiteral(" "), "lpad": textLiteral(" "), "rpad": textLiteral(" "),
	"round": {Type: integerType}, "trunc": {Type: integerType},
}
