package expr

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

var (
	booleanType   = schema.Type{Kind: schema.Boolean}
	integerType   = schema.Type{Kind: schema.Integer}
	doubleType    = schema.Type{Kind: schema.Double}
	stringType    = schema.Type{Kind: schema.String}
	dateType      = schema.Type{Kind: schema.Date}
	timestampType = schema.Type{Kind: schema.Timestamp}
	instantType   = schema.Type{Kind: schema.TimestampTZ}
)

// literal is a constant without the bulk of an Expr, since lists hold many.
type literal struct {
	schema.Type
	schema.Value
}

var nullLiteral = literal{Value: schema.Value{Null: true}}

func textLiteral(text string) literal { return literal{stringType, schema.Value{String: text}} }

func (l literal) expr() *Expr { return &Expr{Op: OpConstant, Type: l.Type, Value: l.Value} }

func (l literal) operand() operand {
	return operand{Expr: l.expr(), untyped: l.Kind == schema.String || l.Kind == schema.Unknown}
}

func null(t schema.Type) *Expr { return literal{t, nullLiteral.Value}.expr() }

func integer(v int64) *Expr { return literal{integerType, schema.IntValue(v)}.expr() }

func truthLiteral(v bool) literal {
	if v {
		return literal{booleanType, schema.IntValue(1)}
	}
	return literal{Type: booleanType}
}

func truth(v bool) *Expr { return truthLiteral(v).expr() }

func (e *Expr) literal() literal { return literal{e.Type, e.Value} }

// isNull reports whether e is null on every row.
func (e *Expr) isNull() bool { return e.Value.Null || e.Type.Kind == schema.Unknown }

// isKnown reports whether e is a constant that is not null.
func (e *Expr) isKnown() bool { return e.Op == OpConstant && !e.Value.Null }

func (e *Expr) isTruth(v bool) bool { return e.isKnown() && (e.Value.Int.Lo != 0) == v }

// number types a number by how it is written.
func (b *binder) number(text string, at int) literal {
	if strings.ContainsAny(text, "eEnN") { // an exponent, NaN or Infinity
		if _, failure := doubleType.Parse(text, nil); failure == schema.CodeInvalid {
			b.fail(at, "%s is not a number", quoted(text))
		}
		return b.parse(text, doubleType, at)
	}
	_, fraction, hasPoint := strings.Cut(text, ".")
	scale := len(fraction)
	unscaled, _, ok := schema.ParseDecimal(text, min(scale, schema.MaxPrecision))
	if !ok || scale > schema.MaxPrecision {
		if strings.Trim(text, "+-.0123456789") != "" || len(text) < schema.MaxPrecision {
			b.fail(at, "%s is not a number", quoted(text))
		}
		b.failWith(schema.CodeOverflow, at, "%s has more than %d digits; write it with an exponent to get a double", quoted(text), schema.MaxPrecision)
	}
	if _, fits := unscaled.Int64(); fits && !hasPoint {
		return literal{integerType, schema.Value{Int: unscaled}}
	}
	return literal{schema.DecimalType(max(digitsOf(unscaled), scale), scale), schema.Value{Int: unscaled}}
}

func digitsOf(v schema.Int128) int {
	digits := 1
	for digits < schema.MaxPrecision && !v.HasDigits(digits) {
		digits++
	}
	return digits
}

// parse casts a string literal.
func (b *binder) parse(text string, t schema.Type, at int) literal {
	b.spend(len(text) / bytesPerWeight)
	value, failure := t.Parse(text, &b.clock)
	switch {
	case failure == schema.CodeOverflow:
		b.failWith(failure, at, "%s does not fit in the type %s", quoted(text), t)
	case failure != "" && t.IsTime():
		b.fail(at, "%s is not a valid %s; write it as 2024-01-31 or 2024-01-31 14:30:00", quoted(text), t)
	case failure != "":
		b.fail(at, "%s is not a valid %s", quoted(text), t)
	}
	return literal{t, value}
}

// meeting reads a string literal that meets a value of type t. An exact number keeps its own digits.
func (b *binder) meeting(text string, t schema.Type, at int) literal {
	switch {
	case t.Kind == schema.Unknown || t.Kind == schema.String:
		return textLiteral(text)
	case t.IsExact():
		b.spend(len(text) / bytesPerWeight)
		return b.number(strings.TrimSpace(text), at)
	}
	return b.parse(text, t, at)
}

// parameter returns a parameter's value. Each is decoded once.
func (b *binder) parameter(name string) operand {
	raw, given := b.params[name]
	if !given {
		b.fail(b.at, "the parameter %s has no value in a query's params%s", quoted(name), suggestion(name, slices.Sorted(maps.Keys(b.params))))
	}
	value, decoded := b.parameters[name]
	if !decoded {
		value = b.decode(raw)
		if b.parameters == nil {
			b.parameters = map[string]operand{}
		}
		b.parameters[name] = value
	}
	return value
}

// decode reads a JSON value, or an array of them.
func (b *binder) decode(raw json.RawMessage) operand {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		b.fail(b.at, "the value is not valid JSON: %v", err)
	}
	values, isList := value.([]any)
	if !isList {
		return b.jsonLiteral(value).operand()
	}
	b.parsed.spend(len(values)*valueWeight, b.source, b.at)
	list := make([]literal, len(values))
	for i, value := range values {
		list[i] = b.jsonLiteral(value)
	}
	return operand{list: list}
}

func (b *binder) jsonLiteral(token any) literal {
	switch value := token.(type) {
	case string:
		return textLiteral(value)
	case json.Number:
		return b.number(string(value), b.at)
	case bool:
		return truthLiteral(value)
	case []any, map[string]any:
		b.fail(b.at, "a value must be a string, a number, a boolean or null, or a flat list of those")
	}
	return nullLiteral
}
