// Package kernel computes on blocks of values. It is the one evaluator: queries, formulas and join filters all use it.
package kernel

import "github.com/joinmap/joinmap/internal/vector"

// Kernel computes one operation on a block. Its args are of one length, and are only read. It resets out, which it
// owns between calls, and marks what is null or fails instead of stopping. Strings that it makes are never
// overwritten, so callers may keep them. A Kernel holds scratch space, and so serves one goroutine.
type Kernel func(out *vector.Vector, args []*vector.Vector)
