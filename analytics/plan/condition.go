package plan

import (
	"math"
	"slices"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

var booleanType = schema.Type{Kind: schema.Boolean}

var mirrored = map[expr.Op]expr.Op{
	expr.OpEqual: expr.OpEqual, expr.OpNotEqual: expr.OpNotEqual, expr.OpLess: expr.OpGreater,
	expr.OpLessEqual: expr.OpGreaterEqual, expr.OpGreater: expr.OpLess, expr.OpGreaterEqual: expr.OpLessEqual,
}

func (p *Planner) condition(op expr.Op, k kernel.Kernel, inputs ...*Node) *Node {
	return p.finish(over(expr.Expr{Op: op, Type: booleanType}, vector.Ints, stateless(k), inputs...))
}

// comparison turns a comparison of Ints with a constant into a range, which scans can test without decoding.
func (p *Planner) comparison(e expr.Expr, a, b *Node) *Node {
	op := e.Op
	if a.isValue() {
		a, b, op = b, a, mirrored[op]
	}
	if a.Layout != b.Layout {
		a, b = p.Widened(a), p.Widened(b)
	}
	if a.Layout != vector.Ints || !b.isValue() {
		return p.finish(over(expr.Expr{Op: op, Type: booleanType}, vector.Ints, func() kernel.Kernel { return kernel.Compare(op) }, a, b))
	}
	switch value := b.Lo; {
	case op == expr.OpEqual:
		return p.between(a, value, value)
	case op == expr.OpNotEqual:
		return p.condition(expr.OpNot, kernel.Not, p.between(a, value, value))
	case op == expr.OpLessEqual:
		return p.between(a, math.MinInt64, value)
	case op == expr.OpGreaterEqual:
		return p.between(a, value, math.MaxInt64)
	case op == expr.OpLess && value > math.MinInt64:
		return p.between(a, math.MinInt64, value-1)
	case op == expr.OpGreater && value < math.MaxInt64:
		return p.between(a, value+1, math.MaxInt64)
	}
	return p.between(a, 1, 0)
}

func (p *Planner) between(x *Node, least, greatest int64) *Node {
	least, greatest = max(least, x.Lo), min(greatest, x.Hi)
	if inner := x.increasingIn(); inner != nil && least <= greatest {
		steps := func(value int64) int64 { return int64(uint64(value-x.Lo) / uint64(x.Factor)) }
		first := inner.Lo + steps(least)
		if x.Lo+steps(least)*x.Factor != least {
			first++
		}
		return p.between(inner, first, inner.Lo+steps(greatest))
	}
	n := over(expr.Expr{Op: OpRange, Type: booleanType}, vector.Ints, stateless(kernel.Between(least, greatest)), x)
	n.Least, n.Greatest = least, greatest
	return p.finish(n)
}

// increasingIn returns the input of an OpAffine that rises with it, or nil.
func (n *Node) increasingIn() *Node {
	if n.Op != OpAffine || n.Factor <= 0 {
		return nil
	}
	x := n.Inputs[0]
	span, _ := schema.Int128{Lo: uint64(x.Hi - x.Lo)}.Mul(schema.Wide(n.Factor))
	if span != (schema.Int128{Lo: uint64(n.Hi - n.Lo)}) { // the factor has wrapped
		return nil
	}
	return x
}

func (p *Planner) in(e expr.Expr, x *Node) *Node {
	values := e.Values
	if x.Layout == vector.Ints {
		values = slices.DeleteFunc(slices.Clone(values), func(value schema.Value) bool {
			narrow, fits := value.Int.Int64()
			return !fits || narrow < x.Lo || narrow > x.Hi
		})
	}
	if len(values) == 0 {
		return p.between(x, 1, 0)
	}
	if len(values) == 1 {
		return p.comparison(expr.Expr{Op: expr.OpEqual}, x, p.constant(x.Type, values[0]))
	}
	n := over(e, vector.Ints, kernel.In(vector.Of(x.Layout, values...)), x)
	n.Costly = true
	return p.finish(n)
}

// And returns the conjunction of at least one condition, with ranges of one value merged.
func (p *Planner) And(conditions []*Node) *Node {
	var merged []*Node
	places := map[*Node]int{} // by a condition, or by what its range tests
	for _, condition := range conditions {
		for _, c := range condition.Conjuncts() {
			subject := c
			if c.Op == OpRange && c.Inputs[0].Type != booleanType {
				subject = c.Inputs[0]
			}
			at, seen := places[subject]
			switch {
			case !seen:
				places[subject], merged = len(merged), append(merged, c)
			case subject != c:
				merged[at] = p.between(subject, max(c.Least, merged[at].Least), min(c.Greatest, merged[at].Greatest))
			}
		}
	}
	if len(merged) == 1 {
		return merged[0]
	}
	return p.condition(expr.OpAnd, kernel.And, merged...)
}

// Implied returns conditions on single parents or columns of hop that follow from an or which spans several:
// (a.x and b.y) or (a.z and b.w) implies a.x or a.z.
func (p *Planner) Implied(hop *Hop, or *Node) (implied []*Node) {
	if or.Op != expr.OpOr || or.Hop != hop || or.Sole != nil {
		return nil
	}
	type subject struct {
		parent *Hop
		column *Node
	}
	subjectOf := func(c *Node) subject {
		if c.Hop == hop {
			return subject{column: c.Sole}
		}
		return subject{parent: hop.Toward(c.Hop)}
	}
	seen := map[subject]bool{{}: true}
	for _, first := range or.Inputs[0].Conjuncts() {
		about := subjectOf(first)
		if seen[about] || len(seen) > maxImplied {
			continue
		}
		seen[about] = true
		var branches []*Node
		for _, branch := range or.Inputs {
			if own := slices.DeleteFunc(slices.Clone(branch.Conjuncts()), func(c *Node) bool { return subjectOf(c) != about }); len(own) != 0 {
				branches = append(branches, p.And(own))
			}
		}
		if len(branches) == len(or.Inputs) {
			implied = append(implied, p.condition(expr.OpOr, kernel.Or, branches...))
		}
	}
	return implied
}

// maxImplied is the most conditions that are drawn from one or, since each takes a pass over it.
const maxImplied = 8
