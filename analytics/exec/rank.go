package exec

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

const (
	// maxTyingCodes is the most values of a sort key that leaves many rows tied.
	maxTyingCodes = 1024
	// maxSievedTies is that for one of the table's own integer columns, which a limit's threshold can sieve instead.
	maxSievedTies = 32
)

// ranked is a sort key whose values are few enough to be numbered in their order.
type ranked struct {
	ordering
	codes *plan.Node
	ranks []uint32 // by code, for strings
}

// packOrder joins the first sort keys into one integer, if the very first has few values. Few rows then tie, and a
// dictionary's strings are compared once.
func (r *run) packOrder(hop *plan.Hop, order []ordering) []ordering {
	if first := order[0].node; first.Stored != nil && first.Hop == hop && first.Codes() > maxSievedTies {
		return order
	}
	var digits []ranked
	size := uint64(1)
	for _, key := range order {
		digit := ranked{ordering: key, codes: key.node}
		if key.node.Stored != nil && key.node.Stored.Coded {
			digit.codes = key.node.Sole
		}
		count := digit.codes.Codes()
		few := count <= maxTyingCodes || len(digits) != 0 && digit.codes == key.node
		over, product := bits.Mul64(size, uint64(count))
		if count == 0 || !few || key.node.Fallible || over != 0 || product > math.MaxInt64 || !r.pays(maxTyingCodes, hop.Rows) {
			break
		}
		if digit.codes != key.node {
			digit.ranks = ranksOf(r.column(key.node.Stored).loadDictionary()[:count-1])
		}
		digits, size = append(digits, digit), product
	}
	if len(digits) == 0 || len(digits) == 1 && digits[0].ranks == nil {
		return order
	}
	packed := &plan.Node{Expr: expr.Expr{Type: schema.Type{Kind: schema.Integer}}, Hop: hop, Hi: int64(size - 1)}
	r.leaves[packed] = func(p *program) *op { return p.mixRanks(digits) }
	return append([]ordering{{node: packed}}, order[len(digits):]...)
}

// ranksOf returns, for each code of a dictionary, the code that it would have if the dictionary were in order.
func ranksOf(dictionary []string) []uint32 {
	sorted, ranks := make([]uint32, len(dictionary)), make([]uint32, len(dictionary)+1)
	kernel.Sequence(sorted, 0)
	slices.SortFunc(sorted, func(a, b uint32) int { return strings.Compare(dictionary[a], dictionary[b]) })
	for rank, entry := range sorted {
		ranks[entry+1] = uint32(rank + 1)
	}
	return ranks
}

func (p *program) mixRanks(digits []ranked) *op {
	codes := make([]*op, len(digits))
	for i, digit := range digits {
		codes[i] = p.code(digit.codes)
	}
	return p.newOp(func(f *frame, s *state) {
		s.values.Reset(vector.Ints, f.rows.N)
		clear(s.values.Ints)
		for i, digit := range digits {
			ranks := f.indexes(codes[i])
			if digit.ranks != nil {
				vector.Unpack(vector.AsPacked(digit.ranks), s.newIndexes(f.rows.N), 0, ranks)
				ranks = s.indexes
			}
			kernel.MixRanks(s.values.Ints, ranks, uint32(digit.codes.Codes()), digit.descending)
		}
	})
}
