package expr

import (
	"fmt"

	"github.com/joinmap/joinmap/schema/graph"
)

// BindFilters returns the conjunction of a join's filters, on the parent's rows. It is nil if there are none.
// Values act as parameters do, so a string is read as the column's type.
func BindFilters(parent *graph.Table, filters []graph.Filter) (e *Expr, err error) {
	if len(filters) == 0 {
		return nil, nil
	}
	defer catch(&err)
	b := new(binder)
	tests := make([]*Expr, len(filters))
	for i, filter := range filters {
		b.source = &source{place: fmt.Sprintf("filter %s on %s.%s", quoted(filter.Op), parent, filter.Column.Name)}
		tests[i] = b.filter(filter)
	}
	return b.connect(OpAnd, tests...), nil
}

func (b *binder) filter(filter graph.Filter) *Expr {
	if filter.Column.Role == graph.Measure {
		b.fail(0, "a measure has no value in a row; filter on a column")
	}
	column := operand{Expr: columnAt(nil, filter.Column)}
	column.Text = filter.Column.Name
	values := make([]operand, len(filter.Values))
	for i, raw := range filter.Values {
		b.spend(literalWeight)
		if values[i] = b.decode(raw); values[i].Expr == nil {
			b.fail(0, "a value cannot be a list; give several under values")
		}
	}
	takes := func(count int) {
		if len(values) != count {
			b.fail(0, "it takes %d values, not %d", count, len(values))
		}
	}
	switch filter.Op {
	case "in":
		return b.in(column, values...)
	case "not_in":
		return b.not(b.in(column, values...))
	case "between":
		takes(2)
		return b.between(column, values[0], values[1])
	case "is_null":
		takes(0)
		return b.isNull(column)
	case "is_not_null":
		takes(0)
		return b.not(b.isNull(column))
	case "like":
		takes(1)
		return b.like(filter.Op, []operand{column, values[0]})
	case "contains", "starts_with", "ends_with":
		takes(1)
		return b.scalar(filter.Op, []operand{column, values[0]})
	}
	op, known := comparisons[filter.Op]
	if !known {
		b.fail(0, "unknown op")
	}
	takes(1)
	return b.compare(op, column, values[0])
}
