package plan

import (
	"math"
	"slices"
	"time"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// operation plans an operation on planned inputs.
func (p *Planner) operation(e expr.Expr, inputs []*Node) *Node {
	switch e.Op {
	case expr.OpAdd, expr.OpSubtract, expr.OpMultiply, expr.OpDivide:
		return p.arithmetic(e, inputs[0], inputs[1])
	case expr.OpEqual, expr.OpNotEqual, expr.OpLess, expr.OpLessEqual, expr.OpGreater, expr.OpGreaterEqual:
		return p.comparison(e, inputs[0], inputs[1])
	case expr.OpIn:
		return p.in(e, inputs[0])
	case expr.OpAnd:
		return p.And(inputs)
	case expr.OpOr:
		return p.condition(expr.OpOr, kernel.Or, inputs...)
	case expr.OpNot:
		return p.condition(expr.OpNot, kernel.Not, inputs...)
	case expr.OpIsNull:
		n := over(e, vector.Ints, stateless(kernel.IsNull), inputs...)
		n.Lo, n.Hi, n.Nullable = 0, 1, false
		return p.finish(n)
	case expr.OpCase, expr.OpCoalesce:
		return p.choice(e, inputs)
	default:
		return p.function(e, inputs)
	}
}

func stateless(k kernel.Kernel) func() kernel.Kernel { return func() kernel.Kernel { return k } }

// over returns a node that is null or fails where an input does, and has any value of its type.
func over(e expr.Expr, layout vector.Layout, newKernel func() kernel.Kernel, inputs ...*Node) *Node {
	n := &Node{Expr: e, Inputs: inputs, NewKernel: newKernel, Layout: layout}
	n.Lo, n.Hi = typeBounds(e.Type)
	n.Args = make([]*expr.Expr, len(inputs))
	for i, input := range inputs {
		n.Args[i] = &input.Expr
		n.Nullable, n.Fallible = n.Nullable || input.Nullable, n.Fallible || input.Fallible
		n.Costly = n.Costly || input.Costly || input.Layout != vector.Ints
		if n.Hop == nil {
			n.Sole = input.Sole
		} else if input.Hop != nil && input.Sole != n.Sole {
			n.Sole = nil
		}
		n.Hop = Shared(n.Hop, input.Hop)
	}
	return n
}

func typeBounds(t schema.Type) (lo, hi int64) {
	if t.Kind == schema.Boolean {
		return 0, 1
	}
	if limit, fits := schema.Pow10(t.Precision).Int64(); fits && t.Kind == schema.Decimal {
		return 1 - limit, limit - 1
	}
	return math.MinInt64, math.MaxInt64
}

// finish adds a node, or its value if its inputs are constants. One that fails stays, to fail only if a row needs it.
func (p *Planner) finish(n *Node) *Node {
	if slices.ContainsFunc(n.Inputs, func(input *Node) bool { return input.Op != expr.OpConstant }) {
		return p.add(n)
	}
	args := make([]*vector.Vector, len(n.Inputs))
	for i, input := range n.Inputs {
		args[i] = vector.Of(input.Layout, input.Value)
	}
	var out vector.Vector
	if n.NewKernel()(&out, args); kernel.FirstFailure(out.Marks, nil) >= 0 {
		return p.add(n)
	}
	return p.constant(n.Type, out.Value(0))
}

// Widened returns n with Wides in place of Ints.
func (p *Planner) Widened(n *Node) *Node {
	if n.Layout != vector.Ints {
		return n
	}
	if n.Op == expr.OpConstant {
		wide := *n
		wide.Layout = vector.Wides
		return p.add(&wide)
	}
	return p.add(over(expr.Expr{Op: OpWiden, Type: n.Type}, vector.Wides, stateless(kernel.Widen), n))
}

func (p *Planner) choice(e expr.Expr, inputs []*Node) *Node {
	var results []int
	newKernel := kernel.Coalesce
	for i := range inputs {
		if e.Op == expr.OpCoalesce || i%2 == 1 || i == len(inputs)-1 {
			results = append(results, i)
		}
	}
	if e.Op == expr.OpCase {
		newKernel = kernel.Case
	}
	wide := slices.ContainsFunc(results, func(i int) bool { return inputs[i].Layout == vector.Wides })
	lo, hi, nullable := int64(math.MaxInt64), int64(math.MinInt64), 0
	for _, i := range results {
		if wide {
			inputs[i] = p.Widened(inputs[i])
		}
		if lo, hi = min(lo, inputs[i].Lo), max(hi, inputs[i].Hi); inputs[i].Nullable {
			nullable++
		}
	}
	n := over(e, inputs[results[0]].Layout, newKernel, inputs...)
	n.Lo, n.Hi, n.Costly = lo, hi, true
	n.Nullable = nullable == len(results) || nullable > 0 && e.Op == expr.OpCase
	return p.finish(n)
}

func (p *Planner) function(e expr.Expr, inputs []*Node) *Node {
	if e.Op == expr.OpCast {
		if n := p.rescale(e, inputs[0]); n != nil {
			return n
		}
	}
	if op, shifts := timeArithmetic[e.Function]; shifts {
		lo, hi, fits := resultBounds(op, e.Type, inputs[0], inputs[1])
		if fits && (e.Type != dateType || lo >= -schema.MaxDays && hi <= schema.MaxDays) {
			return p.arithmetic(expr.Expr{Op: op, Type: e.Type, Text: e.Text}, inputs[0], inputs[1])
		}
	}
	if last := inputs[len(inputs)-1]; last.Type.IsTime() && last.Type != dateType && kernel.ReadsOnlyDate(&e) {
		return p.byDay(e, inputs)
	}
	zone := p.zone
	if e.InUTC {
		zone = time.UTC
	}
	n := over(e, vector.LayoutOf(e.Type), nil, inputs...)
	n.NewKernel = func() kernel.Kernel {
		if n.Op == expr.OpCast {
			return kernel.Cast(inputs[0].Type, n.Type, zone)
		}
		return kernel.Call(&n.Expr, zone)
	}
	n.Fallible = n.Fallible || kernel.CanFail(&n.Expr)
	n.Nullable = n.Nullable || n.Op == expr.OpCall
	n.Costly = n.Costly || n.Op == expr.OpCall || n.Layout != vector.Floats
	varying := slices.DeleteFunc(slices.Clone(inputs), func(input *Node) bool { return input.Op == expr.OpConstant })
	if len(varying) == 1 && varying[0].Layout == vector.Ints && n.Layout == vector.Ints {
		if lo, hi, known := kernel.CallRange(&n.Expr, zone, varying[0].Lo, varying[0].Hi); known {
			n.Lo, n.Hi = lo, hi
		}
	}
	if n.Type == dateType && n.Hop != nil && !n.Fallible && n.Codes() != 0 && (n.Sole == nil || n.Sole.Type != dateType && n.Sole.Type.IsTime()) {
		n.Sole = n
	}
	return p.finish(n)
}

// timeArithmetic is the functions that are plain arithmetic where they cannot overflow.
var timeArithmetic = map[string]expr.Op{"elapsed": expr.OpSubtract, "add_days": expr.OpAdd}

var dateType = schema.Type{Kind: schema.Date}

// byDay computes a calendar function of a timestamp from its date, so that it can be evaluated once for each day.
func (p *Planner) byDay(e expr.Expr, inputs []*Node) *Node {
	last := len(inputs) - 1
	moment, toDate := inputs[last], expr.Expr{Op: expr.OpCast, Type: dateType, InUTC: e.InUTC}
	if moment.Op == expr.OpCast && moment.Type.Kind == schema.Timestamp && moment.Inputs[0].Type.Kind == schema.TimestampTZ {
		moment, toDate.InUTC = moment.Inputs[0], moment.InUTC
	}
	inputs[last] = p.function(toDate, []*Node{moment})
	if !e.Type.IsTime() {
		return p.function(e, inputs)
	}
	back := expr.Expr{Op: expr.OpCast, Type: e.Type, InUTC: e.InUTC}
	e.Type = dateType
	return p.function(back, []*Node{p.function(e, inputs)})
}
