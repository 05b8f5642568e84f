package expr

import (
	"fmt"
	"strings"

	"github.com/joinmap/joinmap/schema/graph"
)

type model struct{ *graph.Graph }

func newModel() model { return model{&graph.Graph{Tables: map[string]*graph.Table{}}} }

// table adds a table. A column is "name:type", or "name=expression" for a measure.
func (m model) table(name string, columns ...string) *graph.Table {
	t := new(graph.Table)
	t.Schema, t.Name, _ = strings.Cut(name, ".")
	for _, written := range columns {
		column := &graph.Column{Table: t}
		if name, expression, isMeasure := strings.Cut(written, "="); isMeasure {
			column.Name, column.Expression, column.Role = name, expression, graph.Measure
		} else {
			name, typeName, _ := strings.Cut(written, ":")
			if column.Name = name; name == graph.LevelColumn {
				column.Role = graph.Hierarchy
			}
			if err := column.Type.UnmarshalText([]byte(typeName)); err != nil {
				panic(err)
			}
		}
		t.Columns = append(t.Columns, column)
	}
	m.Tables[t.Key()] = t
	return t
}

func join(child *graph.Table, name string, parent *graph.Table) {
	child.Joins = append(child.Joins, &graph.Join{Name: name, Child: child, Parent: parent})
}

// shop is the model of the files under testdata. The schema "secret" is hidden.
func shop() Env {
	m := newModel()
	m.table("s.t", "i:integer", "j:integer", "d:decimal(12,2)", "e:decimal(10,4)", "w:decimal(38,20)", "f:double", "s:string",
		"b:boolean", "day:date", "ts:timestamp", "at:timestamptz", "u:unknown", "unit price:integer", "end:date", "desc:string")
	countries := m.table("ref.countries", "code:string", "Name:string")
	vault := m.table("secret.vault", "pin:integer")
	staff := m.table("s.staff", "name:string", "pay:integer", "_LVL:integer", "payroll=sum(pay)", "bosses=count(boss.name)",
		"under_bo=count(*) filter (where descendant_of(name, 'Bo'))")
	heads := m.table("s.heads")
	heads.Original, heads.Columns = staff, []*graph.Column{staff.Columns[0], staff.Columns[1], staff.Columns[3], staff.Columns[4], staff.Columns[5]}
	customers := m.table("s.customers", "name:string", "credit:integer")
	products := m.table("s.products", "name:string", "price:decimal(8,2)")
	orders := m.table("s.orders", "id:integer", "freight:decimal(8,2)", "n=count(*)", "shipping=sum(freight)", "mean=shipping / n",
		"credit=sum(customer.credit)", "row_credit=sum(per_row(customer.credit))", "ping=pong + 1", "pong=ping + 1", "broken=sum(gone)")
	lines := m.table("s.lines", "qty:integer", "kind:string")
	refunds := m.table("s.refunds", "amount:integer", "later:unknown", "total=sum(amount)")
	trips := m.table("s.trips", "km:integer")
	join(staff, "boss", staff)
	join(customers, "country", countries)
	join(customers, "safe", vault)
	join(orders, "customer", customers)
	join(orders, "head", heads)
	join(orders, "seller", staff)
	join(lines, "order", orders)
	join(lines, "product", products)
	join(refunds, "customer", customers)
	join(trips, "destination", countries)
	join(trips, "origin", countries)
	return Env{Graph: m.Graph, Schema: "s", Visible: func(name string) bool { return name != "secret" }}
}

var opNames = map[Op]string{
	OpCast: "cast", OpAdd: "+", OpSubtract: "-", OpMultiply: "*", OpDivide: "/", OpEqual: "=", OpNotEqual: "<>", OpLess: "<",
	OpLessEqual: "<=", OpGreater: ">", OpGreaterEqual: ">=", OpIn: "in", OpAnd: "and", OpOr: "or", OpNot: "not", OpIsNull: "is_null",
	OpCase: "case", OpCoalesce: "coalesce", OpDescendantOf: "descendant_of", OpAncestorAt: "ancestor_at",
}

func showPath(path graph.Path) (text string) {
	for _, join := range path {
		text += join.Name + "."
	}
	return text
}

// show writes a tree in prefix form, with each type that its node does not make plain.
func show(e *Expr) string {
	suffix := ":" + e.Type.String()
	switch e.Op {
	case OpColumn:
		return showPath(e.Path) + e.Column.Name
	case OpGroup:
		return fmt.Sprint("group", e.Index)
	case OpAggregate:
		return fmt.Sprint("aggregate", e.Index)
	case OpConstant:
		text := e.Type.Format(e.Value, nil)
		switch {
		case e.Value.Null:
		case e.Type == stringType:
			return "'" + text + "'"
		case e.Type == integerType || e.Type == booleanType:
			return text
		}
		return text + suffix
	}
	parts := []string{opNames[e.Op] + e.Function + suffix}
	if e.Type == booleanType && e.Op != OpCast {
		parts[0] = opNames[e.Op] + e.Function
	}
	for _, arg := range e.Args {
		parts = append(parts, show(arg))
	}
	for _, value := range e.Values {
		parts = append(parts, e.Args[0].Type.Format(value, nil))
	}
	if e.Inner != nil {
		parts = append(parts, "["+showPath(e.Path)+"]", show(e.Inner))
	}
	if e.Op == OpAncestorAt {
		parts = append(parts, fmt.Sprint(e.Index))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func showQuery(q *Query) (lines []string) {
	for _, fact := range q.Facts {
		line := "from " + fact.Table.String()
		if fact.Where != nil {
			line += " where " + show(fact.Where)
		}
		for _, group := range fact.Groups {
			line += " by " + show(group)
		}
		lines = append(lines, line)
	}
	for i, a := range q.Aggregates {
		line := fmt.Sprintf("aggregate%d = %s:%s", i, a.Function, a.Type)
		if a.Function == Quantile {
			line += fmt.Sprint(" ", a.Fraction)
		}
		if a.Distinct {
			line += " distinct"
		}
		if a.Arg != nil {
			line += " " + show(a.Arg)
		}
		if a.Filter != nil {
			line += " filter " + show(a.Filter)
		}
		lines = append(lines, line+" per "+strings.TrimSuffix(q.Facts[a.Fact].Table.Name+"."+showPath(a.Grain), "."))
	}
	for _, output := range q.Outputs {
		lines = append(lines, fmt.Sprintf("%q = %s", output.Name, show(output.Expr)))
	}
	if q.Having != nil {
		lines = append(lines, "having "+show(q.Having))
	}
	for _, key := range q.Order {
		lines = append(lines, "order "+show(key.Expr)+map[bool]string{true: " desc"}[key.Descending])
	}
	return lines
}
