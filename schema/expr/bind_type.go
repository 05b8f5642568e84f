package expr

import (
	"strings"

	"github.com/joinmap/joinmap/schema"
)

const (
	// integerDigits is the precision of a decimal that holds every integer.
	integerDigits = 19
	// bareScale is the scale of a double or a string cast to a decimal with no digits given. A double has 15 sure digits.
	bareScale = 15
)

// wholeDigits returns how many digits an exact number may have before its point.
func wholeDigits(e *Expr) int {
	switch {
	case e.Type.Kind == schema.Decimal:
		return e.Type.Precision - e.Type.Scale
	case e.Op == OpConstant:
		return digitsOf(e.Value.Int)
	}
	return integerDigits
}

func decimalType(whole, scale int) schema.Type {
	return schema.DecimalType(max(1, min(whole+scale, schema.MaxPrecision)), scale)
}

// mixes reports whether values of two types can meet without a cast. The greater Kind is then the wider.
func mixes(a, b schema.Type) bool {
	return a.Kind == b.Kind || a.IsNumber() && b.IsNumber() || a.IsTime() && b.IsTime()
}

// meet gives a string literal or a null the type of the value that it meets.
func (b *binder) meet(o operand, t schema.Type) operand {
	switch {
	case t.Kind == schema.Unknown:
	case o.Type.Kind == schema.Unknown:
		return operand{Expr: null(t), at: o.at}
	case o.untyped && t.Kind != schema.String:
		return operand{Expr: b.meeting(o.Value.String, t, o.at).expr(), at: o.at}
	}
	return o
}

// as returns an operand that must be of one kind, or widen to it.
func (b *binder) as(o operand, kind schema.Kind) *Expr {
	t := schema.Type{Kind: kind}
	if o = b.meet(o, t); o.Type.Kind != kind && (kind != schema.Double || !o.Type.IsExact()) {
		b.fail(o.at, "expected %s, not %s; use cast(… as %s)", described(t), described(o.Type), t)
	}
	return b.cast(o.Expr, t)
}

func described(t schema.Type) string {
	if t.Kind == schema.Integer {
		return "an integer"
	}
	return "a " + t.String()
}

// asNumber returns an operand that must be a number, or of no type.
func (b *binder) asNumber(o operand) operand {
	if o.untyped && !o.isNull() {
		return b.meet(o, integerType)
	}
	if !o.Type.IsNumber() && o.Type.Kind != schema.Unknown {
		b.fail(o.at, "expected a number, not %s; use a cast", described(o.Type))
	}
	return o
}

// asTime returns an operand that must be a date or a timestamp, or of no type. A string literal is what it looks like.
func (b *binder) asTime(o operand) operand {
	if o.untyped && !o.isNull() {
		text := strings.TrimSpace(o.Value.String)
		if _, isDate := schema.ParseDate(text); isDate {
			return b.meet(o, dateType)
		}
		if _, _, hasOffset, _ := schema.ParseTimestamp(text); hasOffset {
			return b.meet(o, instantType)
		}
		return b.meet(o, timestampType)
	}
	if !o.Type.IsTime() && o.Type.Kind != schema.Unknown {
		b.fail(o.at, "expected a date or a timestamp, not %s; use a cast", described(o.Type))
	}
	return o
}

// widest returns the type of the widest kind among operands that must mix. String literals count only on their own.
func (b *binder) widest(operands ...operand) schema.Type {
	var widest, fallback schema.Type
	for _, o := range operands {
		switch {
		case o.Type.Kind == schema.Unknown:
		case o.untyped:
			fallback = stringType
		case widest.Kind != schema.Unknown && !mixes(widest, o.Type):
			b.fail(o.at, "%s does not mix with %s; cast one of them", described(o.Type), described(widest))
		case o.Type.Kind > widest.Kind:
			widest = o.Type
		}
	}
	if widest.Kind == schema.Unknown {
		return fallback
	}
	return widest
}

// unify casts operands to one type that holds them all.
func (b *binder) unify(operands []operand) ([]*Expr, schema.Type) {
	t := b.widest(operands...)
	exprs := make([]*Expr, len(operands))
	whole, scale, met := 0, 0, t
	for i, o := range operands {
		exprs[i] = b.meet(o, met).Expr
		if e := exprs[i]; e.Type.IsExact() && o.Type.Kind != schema.Unknown {
			whole, scale = max(whole, wholeDigits(e)), max(scale, e.Type.Scale)
		}
		if exprs[i].Type.Kind > t.Kind {
			t = exprs[i].Type
		}
	}
	if t.Kind == schema.Decimal {
		t = decimalType(whole, scale)
	}
	for i, e := range exprs {
		exprs[i] = b.cast(e, t)
	}
	return exprs, t
}

func (b *binder) explicitCast(o operand, to schema.Type) *Expr {
	if to.Kind == schema.Unknown {
		if o.untyped {
			o = b.meet(o, integerType)
		}
		if to = schema.DecimalType(schema.MaxPrecision, bareScale); o.Type.IsExact() || o.Type.Kind == schema.Unknown {
			to = decimalType(wholeDigits(o.Expr), o.Type.Scale)
		}
	}
	from := o.Type.Kind
	switch {
	case mixes(o.Type, to), from == schema.Unknown, from == schema.String, to.Kind == schema.String:
	case from == schema.Boolean && to.Kind == schema.Integer, from == schema.Integer && to.Kind == schema.Boolean:
	default:
		b.fail(b.at, "%s cannot be cast to %s", described(o.Type), described(to))
	}
	if from == schema.String && o.isKnown() {
		return b.parse(o.Value.String, to, o.at).expr()
	}
	cast := b.cast(o.Expr, to)
	if cast != o.Expr {
		cast.Text = "" // so that bind gives it the cast's own text, and not its argument's
	}
	return cast
}

// cast converts e, at once if it is a literal that loses nothing.
func (b *binder) cast(e *Expr, to schema.Type) *Expr {
	if e.Type == to {
		return e
	}
	if e.isKnown() && mixes(e.Type, to) {
		if value, fit := b.fit(e.literal(), to); fit == fitExact {
			return literal{to, value}.expr()
		}
	}
	cast := b.strict(OpCast, to, e)
	if cast.Op == OpCast {
		cast.Text = e.Text
	}
	return cast
}

// rescale gives an exact number a scale that is no smaller than its own.
func (b *binder) rescale(e *Expr, scale int) *Expr {
	if e.Type.Scale == scale {
		return e
	}
	return b.cast(e, decimalType(wholeDigits(e), scale))
}

// fitness says where a literal lies among the values of a type.
type fitness uint8

const (
	fitExact   fitness = iota
	fitBetween         // between the value given and the next
	fitAbove           // above them all
	fitBelow           // below them all
	fitUnknown         // only a kernel converts it
)

// fit returns the greatest value of a type that is not above a literal, which must mix with it and not be null.
func (b *binder) fit(l literal, to schema.Type) (schema.Value, fitness) {
	n := int64(l.Int.Lo)
	switch {
	case l.Type == to:
		return l.Value, fitExact
	case l.IsExact() && to.IsExact():
		return fitExactNumber(l, to)
	case l.IsExact():
		return schema.Value{Float: schema.DecimalToDouble(l.Int, l.Scale)}, fitExact
	case l.Kind == schema.Date && to.Kind == schema.Timestamp:
		return schema.IntValue(n * schema.MicrosPerDay), fitExact
	case l.Kind == schema.Date:
		return schema.IntValue(b.clock.StartOfDay(n)), fitExact
	case l.Kind == schema.Timestamp && to.Kind == schema.TimestampTZ:
		return schema.IntValue(b.clock.Instant(n)), fitExact
	case l.Kind == schema.Timestamp:
		days, clock := schema.SplitTimestamp(n)
		if clock != 0 {
			return schema.IntValue(days), fitBetween
		}
		return schema.IntValue(days), fitExact
	}
	return schema.Value{}, fitUnknown
}

func fitExactNumber(l literal, to schema.Type) (schema.Value, fitness) {
	var floor, remainder schema.Int128
	fits := true
	if to.Scale >= l.Scale {
		floor, fits = l.Int.Mul(schema.Pow10(to.Scale - l.Scale))
	} else if floor, remainder = schema.DivideByPow10(l.Int, l.Scale-to.Scale); remainder.Hi < 0 {
		floor, _ = floor.Add(schema.Wide(-1))
	}
	switch fits = fits && to.Holds(floor); {
	case !fits && l.Int.Hi < 0:
		return schema.Value{}, fitBelow
	case !fits:
		return schema.Value{}, fitAbove
	case remainder != schema.Int128{}:
		return schema.Value{Int: floor}, fitBetween
	}
	return schema.Value{Int: floor}, fitExact
}
