package expr

import (
	"slices"
	"strings"
)

// groups finds group keys among expressions.
type groups struct {
	numbers map[string]int // by Key
	weights map[int]bool   // spares making the key of nearly every other subtree
	// runs lists the argument counts of the groups that flattening may have merged into a longer and, or or ||.
	runs []int
}

func (g *groups) add(key string, e *Expr) {
	g.numbers[key], g.weights[e.weight] = len(g.numbers), true
	if e.isFlattened() && !slices.Contains(g.runs, len(e.Args)) {
		g.runs = append(g.runs, len(e.Args))
		slices.SortFunc(g.runs, func(x, y int) int { return y - x })
	}
}

func (e *Expr) isFlattened() bool { return e.Op == OpAnd || e.Op == OpOr || e.Function == "||" }

// groupOf returns the OpGroup that equals e, or nil.
func (b *binder) groupOf(e *Expr, found *groups) *Expr {
	if !found.weights[e.weight] {
		return nil
	}
	b.spend(e.weight / termWeight)
	if number, ok := found.numbers[e.Key()]; ok {
		return &Expr{Op: OpGroup, Type: e.Type, Index: number, Text: e.Text}
	}
	return nil
}

// group gives each fact its groups, and rewrites outputs, having and the sort keys to run on them.
func (b *binder) group(q *Query, parsed *syntax, items []item, keys []*Expr) {
	found := &groups{numbers: map[string]int{}, weights: map[int]bool{}}
	for i := range items {
		it := &items[i]
		// A distinct query of constants still needs a group, to give no row for an empty table.
		if it.hasAggregate || !it.hasColumns && (len(b.aggregates) > 0 || i > 0) {
			continue
		}
		b.open(&it.clause)
		b.spend(weightOf(it.expr) / literalWeight)
		key := it.expr.Key()
		_, repeated := found.numbers[key]
		if !repeated {
			found.add(key, it.expr)
		}
		for number, fact := range b.facts {
			e := it.expr
			if b.enter(number); number > 0 {
				e = b.value(it.node).Expr
			}
			if !repeated {
				fact.Groups = append(fact.Groups, e)
			}
		}
	}
	const message = "%s is neither a group nor inside an aggregate; add it to select, or aggregate it"
	for i := range items {
		b.open(&items[i].clause)
		q.Outputs[i].Expr = b.overGroups(items[i].expr, found, message)
	}
	if q.Having != nil {
		b.open(parsed.having)
		if q.Having = b.overGroups(q.Having, found, message); q.Having.isTruth(true) {
			q.Having = nil
		}
	}
	for i, key := range keys {
		b.open(&parsed.order[i])
		keys[i] = b.overGroups(key, found, message)
	}
}

// overGroups replaces the groups in e with OpGroup. Any other column is an error, whose message takes its text.
func (b *binder) overGroups(e *Expr, found *groups, message string) *Expr {
	b.spend(valueWeight + len(e.Values)/termWeight)
	if e.Op == OpConstant {
		return e
	}
	if group := b.groupOf(e, found); group != nil {
		return group
	}
	if e.isRowValue() {
		b.fail(max(strings.LastIndex(b.text, e.Text), 0), message, quoted(e.Text))
	}
	if len(e.Args) == 0 {
		return e
	}
	rewritten := *e
	rewritten.Args = make([]*Expr, 0, len(e.Args))
	for rest := e.Args; len(rest) > 0; {
		arg, taken := b.leadingGroup(e, rest, found)
		if arg == nil {
			arg, taken = b.overGroups(rest[0], found, message), 1
		}
		rewritten.Args, rest = append(rewritten.Args, arg), rest[taken:]
	}
	return b.build(&rewritten)
}

// leadingGroup returns the group that the first of some arguments of e make together, and how many they are.
func (b *binder) leadingGroup(e *Expr, args []*Expr, found *groups) (group *Expr, count int) {
	for _, count := range found.runs {
		if !e.isFlattened() || count > len(args) {
			continue
		}
		b.spend(count)
		if group := b.groupOf(b.build(&Expr{Op: e.Op, Type: e.Type, Function: e.Function, Args: args[:count]}), found); group != nil {
			return group, count
		}
	}
	return nil, 0
}
