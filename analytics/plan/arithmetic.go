package plan

import (
	"math"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// arithmetic uses unchecked 64-bit kernels wherever the inputs' bounds prove that the results fit.
func (p *Planner) arithmetic(e expr.Expr, a, b *Node) *Node {
	if e.Type.Kind == schema.Double {
		n := over(e, vector.Floats, stateless(kernel.Arithmetic(e.Op)), a, b)
		if e.Op == expr.OpDivide && (!b.isValue() || b.Value.Float == 0) {
			n.NewKernel, n.Nullable = stateless(kernel.Divide), true
		}
		return p.finish(n)
	}
	lo, hi, fits := resultBounds(e.Op, e.Type, a, b)
	switch {
	case !fits:
		layout := vector.Wides
		if e.Type.Kind == schema.Integer {
			layout = vector.Ints
		}
		n := over(e, layout, stateless(kernel.CheckedArithmetic(e.Op, e.Type)), p.Widened(a), p.Widened(b))
		n.Fallible = true
		return p.finish(n)
	case a.isValue() && e.Op == expr.OpSubtract:
		return p.affine(e, b, -1, a.Lo, lo, hi)
	case a.isValue():
		a, b = b, a
	}
	switch {
	case !b.isValue():
		n := over(e, vector.Ints, stateless(kernel.Arithmetic(e.Op)), a, b)
		n.Lo, n.Hi = lo, hi
		return p.finish(n)
	case e.Op == expr.OpMultiply:
		return p.affine(e, a, b.Lo, 0, lo, hi)
	case e.Op == expr.OpSubtract:
		return p.affine(e, a, 1, -b.Lo, lo, hi)
	}
	return p.affine(e, a, 1, b.Lo, lo, hi)
}

func (n *Node) isValue() bool { return n.Op == expr.OpConstant && !n.Value.Null }

// resultBounds bounds an exact operation, and says whether all its results fit both t and 64 bits.
func resultBounds(op expr.Op, t schema.Type, a, b *Node) (lo, hi int64, fits bool) {
	if a.Layout != vector.Ints || b.Layout != vector.Ints {
		return 0, 0, false
	}
	lo, hi = math.MaxInt64, math.MinInt64
	least, greatest := typeBounds(t)
	for _, x := range [...]int64{a.Lo, a.Hi} {
		for _, y := range [...]int64{b.Lo, b.Hi} {
			wide, _ := kernel.Exact(op)(schema.Wide(x), schema.Wide(y))
			corner, fits := wide.Int64()
			if !fits || corner < least || corner > greatest {
				return 0, 0, false
			}
			lo, hi = min(lo, corner), max(hi, corner)
		}
	}
	return lo, hi, true
}

// affine returns x*factor + offset, which is known to lie from lo to hi. The two may have wrapped.
func (p *Planner) affine(e expr.Expr, x *Node, factor, offset, lo, hi int64) *Node {
	if x.Op == OpAffine {
		x, factor, offset = x.Inputs[0], x.Factor*factor, x.Offset*factor+offset
	}
	n := over(expr.Expr{Op: OpAffine, Type: e.Type, Text: e.Text}, vector.Ints, stateless(kernel.Affine(factor, offset)), x)
	n.Factor, n.Offset, n.Lo, n.Hi = factor, offset, lo, hi
	return p.finish(n)
}

// rescale plans a cast that only multiplies, and cannot fail. It returns nil for any other.
func (p *Planner) rescale(e expr.Expr, x *Node) *Node {
	factor, fits := int64(schema.MicrosPerDay), x.Type.Kind == schema.Date && e.Type.Kind == schema.Timestamp
	if x.Type.IsExact() && e.Type.IsExact() && e.Type.Scale >= x.Type.Scale {
		factor, fits = schema.Pow10(e.Type.Scale - x.Type.Scale).Int64()
	}
	if !fits {
		return nil
	}
	lo, hi, fits := resultBounds(expr.OpMultiply, e.Type, x, &Node{Lo: factor, Hi: factor})
	if !fits {
		return nil
	}
	return p.affine(e, x, factor, 0, lo, hi)
}
