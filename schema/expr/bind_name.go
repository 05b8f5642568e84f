package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// reference is a resolved name.
type reference struct {
	path   graph.Path   // from the fact
	table  *graph.Table // that has the column
	column *graph.Column
}

func (b *binder) name(n *node) *Expr {
	if len(n.parts) == 1 && b.outputs != nil {
		if output, ok := b.outputs[schema.Fold(n.parts[0])]; ok {
			b.spend(weightOf(output))
			return output
		}
	}
	if b.byTable && b.noAggregates == "" {
		// A measure runs from the table that its name starts with.
		if ref := b.resolveFromRoot(n); ref.column.Role == graph.Measure {
			defer b.enter(b.fact)
			b.enter(b.factOf(b.rootOf(n)))
			return b.measure(ref)
		}
	}
	ref := b.resolve(n)
	if ref.column.Role == graph.Measure {
		return b.measure(ref)
	}
	b.use(ref.path)
	return columnAt(ref.path, ref.column)
}

func columnAt(path graph.Path, column *graph.Column) *Expr {
	if column.Type.Kind == schema.Unknown {
		return null(column.Type)
	}
	return &Expr{Op: OpColumn, Type: column.Type, Path: path, Column: column}
}

func (b *binder) resolve(n *node) reference {
	last := len(n.parts) - 1
	path, table := b.walk(n.parts[:last], n.at)
	name := n.parts[last]
	column := b.column(table, name)
	if column == nil {
		b.fail(n.at, "%s has no column %s%s", table, quoted(name), b.columnHint(table, name, last == 0))
	}
	b.require(column)
	return reference{path, table, column}
}

// column is table.Column, through an index for a wide table, so that select * is not quadratic.
func (b *binder) column(table *graph.Table, name string) *graph.Column {
	if len(table.Columns) <= maxScannedColumns {
		return table.Column(name)
	}
	index := b.columns[table]
	if index == nil {
		index = make(map[string]*graph.Column, len(table.Columns))
		for _, column := range table.Columns {
			index[schema.Fold(column.Name)] = column
		}
		if b.columns == nil {
			b.columns = map[*graph.Table]map[string]*graph.Column{}
		}
		b.columns[table] = index
	}
	return index[schema.Fold(name)]
}

// resolveFromRoot resolves a name on its own: in a query without from, starting at the table that it names.
func (b *binder) resolveFromRoot(n *node) reference {
	outer := b.table
	if b.byTable {
		b.table = b.rootOf(n)
	}
	ref := b.resolve(n)
	b.table = outer
	return ref
}

func (b *binder) columnHint(table *graph.Table, name string, bare bool) string {
	if join := table.Join(name); join != nil && b.visible(join.Parent) {
		return "; that is a join, so add a dot and a column of " + join.Parent.String()
	}
	if folded := schema.Fold(name); folded == "current_date" || folded == "current_timestamp" {
		return "; nothing reads the clock, so pass the time as a parameter"
	}
	var names []string
	if bare {
		names = slices.Sorted(maps.Keys(b.outputs))
	}
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	return suggestion(name, names)
}

// walk follows the parts of a name that come before its column, and returns the table that they reach.
func (b *binder) walk(steps []string, at int) (graph.Path, *graph.Table) {
	b.require(b.table)
	path, steps := b.start(steps, at)
	for _, join := range path {
		b.require(join)
	}
	table := path.End(b.table)
	for {
		if len(path) > 0 {
			b.require(table)
		}
		if len(steps) == 0 {
			break
		}
		join := table.Join(steps[0])
		if join == nil {
			b.fail(at, "%s has no join %s%s", table, quoted(steps[0]), suggestion(steps[0], b.joinNames(table)))
		}
		b.require(join)
		path, table, steps = append(path, join), join.Parent, steps[1:]
	}
	if len(b.prefix) > 0 {
		path = slices.Concat(b.prefix, path)
	}
	if len(path) > maxPathJoins {
		b.fail(at, "a name may take at most %d joins", maxPathJoins)
	}
	return slices.Clip(path), table
}

// start resolves the table that steps begin with, if they do, and returns the steps that are left.
func (b *binder) start(steps []string, at int) (graph.Path, []string) {
	if b.byTable {
		table, rest := b.rootTable(steps, at)
		path, found := b.pathTo(func(t *graph.Table) bool { return t == table }, table.Name, at)
		if !found {
			b.fail(at, "an aggregate runs from %s, which does not reach %s", b.table, table)
		}
		return path, rest
	}
	if len(steps) == 0 || b.table.Join(steps[0]) != nil {
		return nil, steps
	}
	if path, found := b.pathTo(func(t *graph.Table) bool { return schema.SameName(t.Name, steps[0]) }, steps[0], at); found {
		return path, steps[1:]
	}
	if len(steps) > 1 {
		named := func(t *graph.Table) bool {
			return schema.SameName(t.Name, steps[1]) && schema.SameName(t.Schema, steps[0])
		}
		if path, found := b.pathTo(named, steps[1], at); found {
			return path, steps[2:]
		}
	}
	hint := suggestion(steps[0], append(b.joinNames(b.table), b.reachableNames()...))
	if table := b.env.Graph.Table(b.table.Schema, steps[0]); table != nil && b.visible(table) {
		hint = "; joins lead only from child to parent, so start from a table that reaches both"
	}
	b.fail(at, "%s is not a join of %s, nor a table that it reaches%s", quoted(steps[0]), b.table, hint)
	return nil, nil
}

// pathTo returns the one path from the scope's table to a wanted table. The scope's table itself comes first.
func (b *binder) pathTo(wanted func(*graph.Table) bool, name string, at int) (path graph.Path, found bool) {
	if wanted(b.table) {
		return nil, true
	}
	paths := b.paths(b.table, wanted, map[*graph.Table][]graph.Path{})
	if len(paths) == 0 {
		return nil, false
	}
	if len(paths) > 1 {
		spellings := make([]string, len(paths))
		for i, path := range paths {
			var steps []string
			if b.byTable {
				steps = append(steps, spelled(b.table.Name))
			}
			for _, join := range path {
				steps = append(steps, spelled(join.Name))
			}
			spellings[i] = strings.Join(steps, ".")
		}
		b.failWith(schema.CodeAmbiguousPath, at, "%s reaches %s by several paths; write one of: %s", b.table, quoted(name), listed(spellings))
	}
	return paths[0], true
}

// paths returns the first few paths from a table to wanted ones, without self-joins. It visits each table once.
func (b *binder) paths(from *graph.Table, wanted func(*graph.Table) bool, known map[*graph.Table][]graph.Path) []graph.Path {
	found, visited := known[from]
	if visited {
		return found
	}
	known[from] = nil
	if wanted(from) {
		found = append(found, nil)
	}
	b.spend(len(from.Joins))
	for _, join := range from.Joins {
		if join.Parent == from || !b.visible(join.Parent) {
			continue
		}
		for _, rest := range b.paths(join.Parent, wanted, known) {
			if len(found) <= maxListed {
				b.spend(len(rest) / termWeight)
				found = append(found, slices.Concat(graph.Path{join}, rest))
			}
		}
	}
	known[from] = found
	return found
}

func (b *binder) joinNames(table *graph.Table) (names []string) {
	for _, join := range table.Joins {
		if b.visible(join.Parent) {
			names = append(names, join.Name)
		}
	}
	return names
}

func (b *binder) reachableNames() (names []string) {
	b.paths(b.table, func(t *graph.Table) bool {
		names = append(names, t.Name)
		return false
	}, map[*graph.Table][]graph.Path{})
	return names
}
