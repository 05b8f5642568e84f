package expr

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

// operatorFunctions are the Functions that users write as operators.
var operatorFunctions = []string{"like", "ilike", "||", "add_days", "elapsed", "add_interval"}

// rewrittenFunctions become other operations.
var rewrittenFunctions = []string{
	"coalesce", "nullif", "concat", "date", "date_part", "to_char", "to_date", "pi", "per_row", "descendant_of", "ancestor_at",
}

func (b *binder) call(n *node) *Expr {
	name := n.text
	if _, isAggregate := aggregateFunctions[name]; isAggregate {
		return b.aggregate(n)
	}
	b.checkFunction(n)
	switch {
	case name == "per_row":
		b.arity(name, len(n.args), 1, 1)
		return b.perRow(n.args[0])
	case name == "descendant_of" || name == "ancestor_at":
		b.arity(name, len(n.args), 2, 2)
		return b.hierarchy(n)
	case name == "date_part":
		b.arity(name, len(n.args), 2, 2)
		return b.extract(b.unit(b.value(n.args[0]), timeFields), b.bind(n.args[1]))
	case name == "epoch" && len(n.args) == 1:
		return b.extract(name, b.bind(n.args[0]))
	}
	return b.callOn(name, b.values(n.args))
}

func (b *binder) checkFunction(n *node) {
	name := n.text
	_, known := Functions[name]
	switch {
	case name == "now" || name == "current_date" || name == "current_timestamp":
		b.fail(n.at, "no function reads the clock; pass the time as a parameter")
	case !known && !slices.Contains(rewrittenFunctions, name) || slices.Contains(operatorFunctions, name):
		names := slices.Concat(slices.Sorted(maps.Keys(aggregateFunctions)), slices.Sorted(maps.Keys(Functions)), rewrittenFunctions,
			[]string{"trim", "extract", "position"})
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(operatorFunctions, name) })
		b.fail(n.at, "unknown function %s%s", quoted(name), suggestion(name, names))
	case n.distinct || n.filter != nil:
		b.fail(n.at, "%s is not an aggregate, so it takes neither distinct nor filter", name)
	}
}

// arity checks a count of arguments. most is negative if there may be any number.
func (b *binder) arity(name string, count, least, most int) {
	switch {
	case count >= least && (count <= most || most < 0):
	case most < 0:
		b.fail(b.at, "%s takes %d or more arguments, not %d", name, least, count)
	case least < most:
		b.fail(b.at, "%s takes %d or %d arguments, not %d", name, least, most, count)
	case least == 1:
		b.fail(b.at, "%s takes 1 argument, not %d", name, count)
	default:
		b.fail(b.at, "%s takes %d arguments, not %d", name, least, count)
	}
}

func (b *binder) callOn(name string, args []operand) *Expr {
	switch name {
	case "coalesce":
		b.arity(name, len(args), 1, -1)
		exprs, t := b.unify(args)
		return b.coalesce(t, exprs...)
	case "greatest", "least":
		b.arity(name, len(args), 1, -1)
		exprs, t := b.unify(args)
		if exprs = slices.DeleteFunc(exprs, (*Expr).isNull); len(exprs) < 2 {
			return b.coalesce(t, exprs...)
		}
		return b.function(name, t, exprs...)
	case "nullif":
		b.arity(name, len(args), 2, 2)
		first := b.meet(args[0], b.widest(args...))
		return b.choose([]*Expr{b.compare(OpEqual, first, args[1])}, []operand{nullLiteral.operand(), first})
	case "concat":
		b.arity(name, len(args), 1, -1)
		return b.callOn("concat_ws", append([]operand{textLiteral("").operand()}, args...))
	case "concat_ws":
		b.arity(name, len(args), 2, -1)
		texts := []*Expr{b.as(args[0], schema.String)}
		for _, arg := range args[1:] {
			texts = append(texts, b.cast(arg.Expr, stringType))
		}
		return b.build(&Expr{Op: OpCall, Type: stringType, Function: name, Args: texts})
	case "date":
		b.arity(name, len(args), 1, 1)
		return b.explicitCast(args[0], dateType)
	case "to_char":
		b.arity(name, len(args), 2, 2)
		return b.toChar(args[0], args[1])
	case "to_date":
		b.arity(name, len(args), 2, 2)
		return b.toDate(args[0], args[1])
	case "pi":
		b.arity(name, len(args), 0, 0)
		return literal{doubleType, schema.Value{Float: math.Pi}}.expr()
	case "mod":
		b.arity(name, len(args), 2, 2)
		return b.arithmetic("%", args[0], args[1]).Expr
	case "log":
		if b.arity(name, len(args), 1, 2); len(args) == 1 {
			name = "log10"
		}
	}
	return b.scalar(name, args)
}

// scalar binds one of Functions by its Signature.
func (b *binder) scalar(name string, operands []operand) *Expr {
	signature := Functions[name]
	most := len(signature.Params)
	fallback, optional := lastDefaults[name]
	if optional || name == "substring" {
		b.arity(name, len(operands), most-1, most)
	} else {
		b.arity(name, len(operands), most, most)
	}
	args := make([]*Expr, len(operands), most)
	for i, o := range operands {
		args[i] = b.argument(o, signature.Params[i])
	}
	if optional && len(args) < most {
		args = append(args, fallback.expr())
	}
	t := schema.Type{Kind: signature.Result}
	switch name {
	case "abs", "sign", "floor", "ceil", "round", "trunc":
		t = b.numberResult(name, args)
	case "date_trunc":
		args[0], t = textLiteral(b.unit(operands[0], TruncUnits)).expr(), args[1].Type
	case "timezone":
		if _, err := schema.LoadZone(b.constantText(operands[0])); err != nil {
			b.fail(operands[0].at, "%v", err)
		}
		if t = timestampType; args[1].Type.Kind == schema.Timestamp {
			t = instantType
		} else {
			args[1] = b.cast(args[1], instantType)
		}
	}
	return b.function(name, t, args...)
}

func (b *binder) argument(o operand, param Param) *Expr {
	switch param {
	case ParamString:
		return b.as(o, schema.String)
	case ParamInteger:
		if o.Type.Kind == schema.Decimal && o.Type.Scale == 0 { // such as a sum of integers
			return b.cast(o.Expr, integerType)
		}
		return b.as(o, schema.Integer)
	case ParamDouble:
		return b.as(o, schema.Double)
	case ParamNumber:
		return b.asNumber(o).Expr
	}
	t := b.asTime(o).Expr
	if param == ParamClock && t.Type.Kind == schema.TimestampTZ {
		return b.cast(t, timestampType)
	}
	return t
}

func (b *binder) numberResult(name string, args []*Expr) schema.Type {
	t, places := args[0].Type, 0
	if len(args) == 2 {
		digits := args[1]
		if digits.Op != OpConstant || digits.int64() < -schema.MaxPrecision || digits.int64() > schema.MaxPrecision {
			b.fail(b.at, "the places of %s must be a constant from -%d to %[2]d", name, schema.MaxPrecision)
		}
		places = int(digits.int64())
	}
	switch {
	case name == "sign" && t.IsExact():
		return integerType
	case name == "abs" || t.Kind != schema.Decimal || places >= t.Scale:
		return t
	}
	return decimalType(t.Precision-t.Scale+1, max(places, 0))
}

func (b *binder) constantText(o operand) string {
	if o.Type.Kind != schema.String || !o.isKnown() {
		b.fail(o.at, "expected a string in single quotes, or a parameter that holds one")
	}
	b.spend(len(o.Value.String) / bytesPerWeight)
	return o.Value.String
}

// unit reads the name of a unit of time, which may be a plural.
func (b *binder) unit(o operand, units []string) string {
	written := b.constantText(o)
	unit := strings.TrimSuffix(strings.ToLower(written), "s")
	if !slices.Contains(units, unit) {
		b.fail(o.at, "unknown unit %s; use one of %s", quoted(written), strings.Join(units, ", "))
	}
	return unit
}

func (b *binder) extract(field string, from operand) *Expr {
	switch {
	case from.interval != nil && field == "epoch":
		return b.epoch(from.interval)
	case from.interval != nil && from.isDifference:
		return b.differenceField(field, from.interval[micros])
	}
	return b.scalar(field, []operand{b.single(from)})
}

// concatenation binds ||, and flattens chains of it.
func (b *binder) concatenation(left, right operand) *Expr {
	if min(left.Type.Kind, right.Type.Kind) != schema.Unknown && left.Type != stringType && right.Type != stringType {
		b.fail(b.at, "|| needs a string on one side; cast one, or use concat")
	}
	var args []*Expr
	for _, side := range []operand{left, right} {
		if side.Function == "||" {
			args = append(args, side.Args...)
		} else {
			args = append(args, b.cast(side.Expr, stringType))
		}
	}
	return b.function("||", stringType, args...)
}
