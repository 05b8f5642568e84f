package expr

import (
	"strings"
	"unicode/utf8"

	"github.com/joinmap/joinmap/schema"
)

func (b *binder) operator(n *node) operand {
	switch n.text {
	case "+", "-", "*", "/", "%":
		left := b.bind(n.args[0])
		if len(n.args) == 1 {
			return b.signed(n.text, left)
		}
		return b.arithmetic(n.text, left, b.bind(n.args[1]))
	case "^":
		return b.made(b.scalar("power", b.values(n.args)))
	case "||":
		return b.made(b.concatenation(b.value(n.args[0]), b.value(n.args[1])))
	}
	return b.made(b.predicate(n))
}

func (b *binder) predicate(n *node) *Expr {
	first := n.args[0]
	switch n.text {
	case "and", "or":
		args := make([]*Expr, len(n.args))
		for i, arg := range n.args {
			args[i] = b.condition(arg)
		}
		if n.text == "and" {
			return b.connect(OpAnd, args...)
		}
		return b.connect(OpOr, args...)
	case "not":
		return b.not(b.condition(first))
	case "is null":
		return b.isNull(b.bind(first))
	case "is unknown":
		return b.isNull(b.made(b.condition(first)))
	case "is true":
		return b.coalesce(booleanType, b.condition(first), truth(false))
	case "is false":
		return b.coalesce(booleanType, b.not(b.condition(first)), truth(false))
	case "is distinct from":
		x, y := b.value(first), b.value(n.args[1])
		oneNull := b.compare(OpNotEqual, b.made(b.isNull(x)), b.made(b.isNull(y)))
		return b.coalesce(booleanType, b.compare(OpNotEqual, x, y), oneNull)
	case "between":
		return b.between(b.bind(first), b.bind(n.args[1]), b.bind(n.args[2]))
	case "in":
		x, items := b.value(first), make([]operand, len(n.args)-1)
		for i, item := range n.args[1:] {
			items[i] = b.bind(item)
		}
		return b.in(x, items...)
	case "like", "ilike":
		return b.like(n.text, b.values(n.args))
	}
	return b.compare(comparisons[n.text], b.bind(first), b.bind(n.args[1]))
}

// connect joins conditions with OpAnd or OpOr, flattening nested ones and folding constants.
func (b *binder) connect(op Op, conditions ...*Expr) *Expr {
	settles := op == OpOr
	args := make([]*Expr, 0, len(conditions))
	for _, condition := range conditions {
		switch {
		case condition.isTruth(settles):
			return condition
		case condition.isTruth(!settles), condition.isNull() && len(args) > 0 && args[len(args)-1].isNull():
		case condition.Op == op:
			args = append(args, condition.Args...)
		default:
			args = append(args, condition)
		}
	}
	switch len(args) {
	case 0:
		return truth(!settles)
	case 1:
		return args[0]
	}
	return b.apply(op, booleanType, args...)
}

func (b *binder) not(e *Expr) *Expr {
	if e.isKnown() {
		return truth(e.isTruth(false))
	}
	return b.strict(OpNot, booleanType, e)
}

func (b *binder) isNull(o operand) *Expr {
	switch {
	case o.interval != nil:
		return b.isNull(b.made(b.length(o.interval)))
	case o.Expr == nil: // a list
		return truth(false)
	case o.isNull() || o.isKnown():
		return truth(o.isNull())
	}
	return b.apply(OpIsNull, booleanType, o.Expr)
}

// coalesce takes arguments of type t.
func (b *binder) coalesce(t schema.Type, args ...*Expr) *Expr {
	var kept []*Expr
	for _, arg := range args {
		if !arg.isNull() {
			kept = append(kept, arg)
		}
		if arg.isKnown() {
			break
		}
	}
	switch len(kept) {
	case 0:
		return null(t)
	case 1:
		return kept[0]
	}
	return b.apply(OpCoalesce, t, kept...)
}

func (b *binder) caseOf(n *node) *Expr {
	outer := b.inCondition
	var tested operand
	if b.inCondition = true; n.args[0] != nil {
		tested = b.value(n.args[0])
	}
	var conditions []*Expr
	var results []operand
	last := len(n.args) - 1
	for i := 1; i < last; i += 2 {
		if b.inCondition = true; tested.Expr == nil {
			conditions = append(conditions, b.condition(n.args[i]))
		} else {
			conditions = append(conditions, b.compare(OpEqual, tested, b.value(n.args[i])))
		}
		b.inCondition = outer
		results = append(results, b.value(n.args[i+1]))
	}
	if n.args[last] == nil {
		return b.choose(conditions, append(results, nullLiteral.operand()))
	}
	return b.choose(conditions, append(results, b.value(n.args[last])))
}

// choose makes a case. It has one more result than conditions.
func (b *binder) choose(conditions []*Expr, operands []operand) *Expr {
	results, t := b.unify(operands)
	if t.Kind == schema.Unknown {
		return null(t)
	}
	otherwise := results[len(conditions)]
	var args []*Expr
	for i, condition := range conditions {
		if condition.isTruth(true) {
			otherwise = results[i]
			break
		}
		if condition.Op != OpConstant {
			args = append(args, condition, results[i])
		}
	}
	if len(args) == 0 {
		return otherwise
	}
	return b.apply(OpCase, t, append(args, otherwise)...)
}

// like takes the text, the pattern and perhaps an escape character.
func (b *binder) like(name string, args []operand) *Expr {
	text, pattern, escape := b.as(args[0], schema.String), b.as(args[1], schema.String), `\`
	if len(args) == 3 {
		if escape = b.constantText(args[2]); utf8.RuneCountInString(escape) > 1 {
			b.fail(args[2].at, "the escape must be one character, or none")
		}
		if pattern.Op != OpConstant && escape != `\` {
			b.fail(args[1].at, "only a constant pattern can have an escape other than a backslash")
		}
	}
	if pattern.isKnown() {
		pattern = textLiteral(b.withBackslashes(pattern.Value.String, escape, args[1].at)).expr()
	}
	return b.function(name, booleanType, text, pattern)
}

// withBackslashes rewrites a pattern so that its escape is a backslash.
func (b *binder) withBackslashes(pattern, escape string, at int) string {
	b.spend(len(pattern) / bytesPerWeight)
	var rewritten strings.Builder
	escaped := false
	for _, r := range pattern {
		if !escaped && string(r) == escape {
			escaped = true
			continue
		}
		if escaped || r == '\\' {
			rewritten.WriteByte('\\')
		}
		rewritten.WriteRune(r)
		escaped = false
	}
	if escaped {
		b.fail(at, "the pattern ends with its escape character; double it")
	}
	return rewritten.String()
}
