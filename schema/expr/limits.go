package expr

const (
	// maxTextBytes holds a written list of 100,000 UUIDs.
	maxTextBytes = 4 << 20
	// maxDepth keeps every recursion over a tree, here and in the engine, on a small stack.
	maxDepth = 500
	// maxTerms bounds a query's trees once shared parts and measures are written out, which could double them at each level.
	maxTerms = 100_000
	// maxOutputs is above the widest tables that people load.
	maxOutputs = 4096
	// maxPathJoins bounds the maps that reading one column walks.
	maxPathJoins = 64
	// maxNameBytes bounds the work of comparing a name with each column, join or table.
	maxNameBytes = 1024
	// maxScannedColumns is about where a few scans of a table's columns cost more than an index of them.
	maxScannedColumns = 64
	// maxListed bounds the paths or tables that a message lists.
	maxListed = 12
)

// Parts of a query count towards maxTerms by their cost in memory and time.
const (
	termWeight     = 16
	literalWeight  = 4
	valueWeight    = 1 // in a list
	bytesPerWeight = 16
	maxWeight      = maxTerms * termWeight
)

// budget counts weight towards maxWeight.
type budget int

func (b *budget) spend(weight int, text *source, at int) {
	if *b += budget(weight); *b > maxWeight {
		text.fail(at, "the query has more than %d terms once its lists and measures are written out; make it smaller", maxTerms)
	}
}

func checkDepth(depth int, text *source, at int) {
	if depth > maxDepth {
		text.fail(at, "the expression is more than %d levels deep; store a part of it as a formula", maxDepth)
	}
}
