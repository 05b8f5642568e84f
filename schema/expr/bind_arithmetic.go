package expr

import "github.com/joinmap/joinmap/schema"

func (b *binder) signed(sign string, o operand) operand {
	switch {
	case o.interval != nil && sign == "-":
		return operand{interval: b.scaled(o.interval, integer(-1))}
	case o.interval != nil:
		return o
	}
	x := b.asNumber(b.single(o))
	if sign == "+" || x.Type.Kind == schema.Unknown {
		return x
	}
	return b.made(b.operate(OpSubtract, x.Type, literal{Type: x.Type}.expr(), x.Expr))
}

// arithmetic binds + - * / and %.
func (b *binder) arithmetic(operator string, left, right operand) operand {
	if left.interval != nil || right.interval != nil {
		return b.intervalArithmetic(operator, left, right)
	}
	b.single(left)
	b.single(right)
	if operator == "+" || operator == "-" {
		// A column of no type may yet turn out to hold dates, so the result has none either.
		if left.Type.Kind == schema.Unknown && !left.untyped || right.Type.Kind == schema.Unknown && !right.untyped {
			return b.made(null(schema.Type{}))
		}
		if !left.Type.IsTime() && !right.Type.IsTime() {
			left, right = b.timeIfSpelled(left), b.timeIfSpelled(right)
		}
		if left.Type.IsTime() || right.Type.IsTime() {
			return b.timeArithmetic(operator, left, right)
		}
	}
	left, right = b.asNumber(left), b.asNumber(right)
	t := b.widest(left, right)
	if operator == "/" {
		t = doubleType
	}
	x, y := b.meet(left, t).Expr, b.meet(right, t).Expr
	switch {
	case t.Kind == schema.Double:
		x, y = b.cast(x, t), b.cast(y, t)
	case t.Kind == schema.Decimal && operator == "*":
		scale := x.Type.Scale + y.Type.Scale
		if scale > schema.MaxPrecision {
			b.failWith(schema.CodeOverflow, b.at, "the product would have %d decimal places, and %d is the most; round a factor, or cast one to double",
				scale, schema.MaxPrecision)
		}
		t = decimalType(wholeDigits(x)+wholeDigits(y), scale)
	case t.Kind == schema.Decimal:
		whole, scale := max(wholeDigits(x), wholeDigits(y)), max(x.Type.Scale, y.Type.Scale)
		if operator != "%" {
			whole++
		}
		t, x, y = decimalType(whole, scale), b.rescale(x, scale), b.rescale(y, scale)
	}
	if operator == "%" {
		return b.made(b.function("mod", t, x, y))
	}
	return b.made(b.operate(arithmeticOps[operator], t, x, y))
}

var arithmeticOps = map[string]Op{"+": OpAdd, "-": OpSubtract, "*": OpMultiply, "/": OpDivide}

// operate folds exact constants, so that they serve where a constant is required.
func (b *binder) operate(op Op, t schema.Type, x, y *Expr) *Expr {
	if !t.IsExact() || !x.isKnown() || !y.isKnown() {
		return b.strict(op, t, x, y)
	}
	var result schema.Int128
	var fits bool
	switch op {
	case OpAdd:
		result, fits = x.Value.Int.Add(y.Value.Int)
	case OpSubtract:
		result, fits = x.Value.Int.Add(y.Value.Int.Neg())
	default:
		result, fits = x.Value.Int.Mul(y.Value.Int)
	}
	if !fits || !t.Holds(result) {
		return b.apply(op, t, x, y) // fails only if a row needs it
	}
	return literal{t, schema.Value{Int: result}}.expr()
}

// timeArithmetic adds or subtracts where at least one side is a date or a timestamp, and neither is an interval.
func (b *binder) timeArithmetic(operator string, left, right operand) operand {
	if operator == "+" && !left.Type.IsTime() {
		left, right = right, left
	}
	isNull := right.Type.Kind == schema.Unknown
	switch {
	case isNull && operator == "-": // it may stand for a time, a count of days or an interval
		return b.made(null(schema.Type{}))
	case left.Type.Kind == schema.Date && (right.Type.Kind == schema.Integer || isNull):
		return b.made(b.addDays(left.Expr, b.signed(operator, b.meet(right, integerType)).Expr))
	case left.Type.IsTime() && right.untyped && (operator == "+" || !looksLikeTime(right.Value.String)):
		return b.intervalArithmetic(operator, left, operand{interval: b.intervalFrom(right)})
	case operator == "+" || left.Type.IsNumber() || right.Type.IsNumber():
		b.fail(b.at, "%s %s %s is not defined; a date takes an integer, and any time takes an interval such as interval '1 day'",
			left.Type, operator, right.Type)
	}
	times, t := b.unify([]operand{left, right})
	elapsed := b.function("elapsed", integerType, times...)
	if t.Kind == schema.Date {
		return b.made(elapsed)
	}
	return operand{interval: &interval{integer(0), integer(0), elapsed}, isDifference: true}
}

// timeIfSpelled types a string literal that spells a time, since JSON has no other way to give a date.
func (b *binder) timeIfSpelled(o operand) operand {
	if o.untyped && looksLikeTime(o.Value.String) {
		return b.asTime(o)
	}
	return o
}

func looksLikeTime(text string) bool {
	_, _, _, ok := schema.ParseTimestamp(text)
	return ok
}

func (b *binder) addDays(date, days *Expr) *Expr {
	if date.isKnown() && days.isKnown() {
		if sum, _ := date.Value.Int.Add(days.Value.Int); sum.Abs().Compare(schema.Wide(schema.MaxDays)) <= 0 {
			return literal{dateType, schema.Value{Int: sum}}.expr()
		}
	}
	return b.function("add_days", dateType, date, days)
}
