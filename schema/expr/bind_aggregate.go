package expr

import (
	"math"
	"slices"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

var aggregateFunctions = map[string]AggregateFunction{
	"count": Count, "sum": Sum, "avg": Avg, "min": Min, "max": Max, "median": Quantile, "quantile": Quantile, "stddev": Stddev,
}

// grain gathers the longest path that an aggregate's columns share. It follows what is written, not what is left after
// folding, so that no parameter's value changes what is counted.
type grain struct {
	path graph.Path
	set  bool
}

func (g *grain) include(path graph.Path) {
	if g.set {
		path = g.path.Shared(path)
	}
	g.path, g.set = path, true
}

// use notes that a column at the end of path is read.
func (b *binder) use(path graph.Path) {
	b.columnUses++
	if b.grain != nil && !b.inCondition {
		b.grain.include(path)
	}
}

func (b *binder) perRow(n *node) *Expr {
	if b.grain == nil {
		b.fail(b.at, "per_row stands only in the argument of an aggregate, as in sum(per_row(product.price))")
	}
	b.grain.include(b.prefix)
	return b.value(n).Expr
}

func (b *binder) aggregate(n *node) *Expr {
	if b.noAggregates != "" {
		b.fail(n.at, "the aggregate %s cannot stand %s", n.text, b.noAggregates)
	}
	outer := b.scope
	if b.byTable {
		b.enter(b.factOf(b.ownTable(n)))
	}
	b.outputs, b.noAggregates, b.inCondition = nil, "inside another aggregate", false
	a := &Aggregate{Function: aggregateFunctions[n.text], Fact: b.fact, Distinct: n.distinct, Text: b.text[n.from:n.to]}
	if n.filter != nil {
		if a.Filter = b.condition(n.filter); a.Filter.isTruth(true) {
			a.Filter = nil
		}
	}
	b.grain = new(grain)
	b.aggregateArguments(a, n)
	if a.Grain = b.prefix; b.grain.set {
		a.Grain = b.grain.path
	}
	b.scope = outer
	return &Expr{Op: OpAggregate, Type: a.Type, Index: b.register(a)}
}

func (b *binder) aggregateArguments(a *Aggregate, n *node) {
	if n.text == "quantile" {
		b.arity(n.text, len(n.args), 2, 2)
		fraction := b.as(b.value(n.args[1]), schema.Double)
		if a.Fraction = fraction.Value.Float; !fraction.isKnown() || math.IsNaN(a.Fraction) || a.Fraction < 0 || a.Fraction > 1 {
			b.fail(n.args[1].from, "the fraction of quantile must be a constant from 0 to 1")
		}
	} else {
		b.arity(n.text, len(n.args), 1, 1)
	}
	if first := n.args[0]; a.Function == Count && first.kind == nodeStar && len(first.parts) == 0 && !a.Distinct {
		a.Type = integerType
		return
	}
	arg := b.value(n.args[0])
	switch a.Function {
	case Count:
		a.Arg, a.Type = arg.Expr, integerType
	case Min, Max:
		a.Arg, a.Type, a.Distinct = arg.Expr, arg.Type, false
	case Sum, Avg:
		if arg = b.asNumber(arg); arg.Type.Kind == schema.Unknown {
			arg = b.meet(arg, integerType)
		}
		if a.Arg, a.Type = arg.Expr, doubleType; a.Function == Sum && arg.Type.IsExact() {
			a.Type = schema.DecimalType(schema.MaxPrecision, arg.Type.Scale)
		}
	default:
		a.Arg, a.Type = b.cast(b.asNumber(arg).Expr, doubleType), doubleType
	}
	if n.text == "median" {
		a.Fraction = 0.5
	}
}

// aggregateKey is equal for aggregates that compute the same.
type aggregateKey struct {
	function AggregateFunction
	fact     int
	distinct bool
	fraction float64
	inputs   string
}

// register returns the number of an aggregate, which it shares with any equal one.
func (b *binder) register(a *Aggregate) int {
	b.aggregateUses++
	b.spend((weightOf(a.Arg) + weightOf(a.Filter)) / literalWeight) // for making the key
	key := aggregateKey{a.Function, a.Fact, a.Distinct, a.Fraction, string(appendPathKey(a.Filter.appendKey(a.Arg.appendKey(nil)), a.Grain))}
	number, known := b.numbers[key]
	if !known {
		if b.numbers == nil {
			b.numbers = map[aggregateKey]int{}
		}
		number = len(b.aggregates)
		b.numbers[key], b.aggregates = number, append(b.aggregates, a)
	}
	return number
}

// measure binds a measure's definition as if its own table were from, and in UTC like every formula.
func (b *binder) measure(ref reference) *Expr {
	column := ref.column
	if b.noAggregates != "" {
		b.fail(b.at, "%s is a measure, and so an aggregate, which cannot stand %s", column, b.noAggregates)
	}
	if first := slices.Index(b.expanding, column); first >= 0 {
		loop := ""
		for _, member := range b.expanding[first:] {
			loop += member.String() + " → "
		}
		b.fail(b.at, "measures cannot depend on themselves: %s%s", loop, column)
	}
	outer, clock := b.scope, b.clock
	b.clock = schema.Clock{}
	b.scope = scope{source: &source{"measure " + column.String(), column.Expression}, fact: b.fact, table: column.Table, prefix: ref.path}
	if b.measures[column] == nil {
		if b.measures == nil {
			b.measures = map[*graph.Column]*node{}
		}
		b.measures[column] = b.parser().whole()
	}
	b.expanding = append(b.expanding, column)
	e := b.value(b.measures[column]).Expr
	b.expanding, b.scope, b.clock = b.expanding[:len(b.expanding)-1], outer, clock
	return e
}
