package exec

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// rowFailure stops a scan at a row that needs a value which failed. Kernels keep no reasons, so describe finds it.
type rowFailure struct {
	node   *plan.Node
	origin *plan.Hop
	slot   uint32
}

func (*rowFailure) Error() string { return "an expression failed" }

// checked is a node whose failures are raised.
type checked struct {
	node *plan.Node
	op   *op
}

func (p *program) checked(n *plan.Node) checked { return checked{n, p.value(n)} }

// values returns the block's values, unless one has failed. If groups is not nil, rows in no group cannot fail.
func (c checked) values(f *frame, groups []uint32) *vector.Vector {
	v := f.values(c.op)
	if c.node.Fallible {
		if at := kernel.FirstFailure(v.Marks, groups); at >= 0 {
			parallel.Check(&rowFailure{c.node, f.program.origin, f.slots()[at]})
		}
	}
	return v
}

// describe evaluates the failed row again, part by part, down to the operation that failed on sound arguments.
func (r *run) describe(failed *rowFailure) error {
	p := r.newProgram(failed.origin, 1)
	f := p.newFrame()
	defer f.release()
	f.setSlots([]uint32{failed.slot})
	failureOf := func(n *plan.Node) vector.Mark {
		if v := f.values(p.value(n)); v.Marked(0) {
			return v.Marks[0] & vector.Failed
		}
		return 0
	}
	culprit, text := failed.node, failed.node.Text
	for next := culprit; next != nil; {
		culprit, text, next = next, cmp.Or(next.Text, text), nil
		for _, input := range neededInputs(culprit, func(n *plan.Node) bool { return f.values(p.value(n)).Value(0) == schema.IntValue(1) }) {
			if next == nil && failureOf(input) != 0 {
				next = input
			}
		}
	}
	var args []string
	for _, input := range culprit.Inputs {
		args = append(args, r.quote(input.Type, f.values(p.value(input)).Value(0)))
	}
	subject := cmp.Or(text, "an expression")
	if len(args) != 0 {
		subject += " on " + strings.Join(args, " and ")
	}
	switch {
	case failureOf(culprit)&vector.Overflow != 0:
		return schema.Errorf(schema.CodeOverflow, "%s does not fit %s; cast to a wider decimal or to double", subject, culprit.Type)
	case culprit.Op == expr.OpCast:
		return schema.Errorf(schema.CodeInvalid, "%s fails, as that is no %s; leave such rows out with where or case", subject, culprit.Type)
	}
	return schema.Errorf(schema.CodeInvalid, "%s is not defined; leave such rows out with where or case", subject)
}

// neededInputs leaves out the branches of a case that the row does not take.
func neededInputs(n *plan.Node, holds func(*plan.Node) bool) (needed []*plan.Node) {
	if n.Op != expr.OpCase {
		return n.Inputs
	}
	for i := 0; i+1 < len(n.Inputs); i += 2 {
		if needed = append(needed, n.Inputs[i]); holds(n.Inputs[i]) {
			return append(needed, n.Inputs[i+1])
		}
	}
	return append(needed, n.Inputs[len(n.Inputs)-1])
}

func (r *run) quote(t schema.Type, value schema.Value) string {
	if t.Kind == schema.String && !value.Null {
		return fmt.Sprintf("%.80q", value.String)
	}
	return t.Format(value, r.zone)
}
