package exec

import (
	"math"
	"math/bits"
	"slices"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/hashtable"
	"github.com/joinmap/joinmap/internal/vector"
)

const (
	// maxCodes is the most codes that indexes hold, beside kernel.NoGroup.
	maxCodes = math.MaxUint32 - 1
	// hashedRowCost is parentRowCost for keys that must be hashed on the parent, which one worker does.
	hashedRowCost = 8
)

// coding is an op that gives each row a code below size.
type coding struct {
	size int
	op   *op
}

// keying tells rows apart by some keys: as small codes where it can, and by their values where it must.
type keying struct {
	codings []coding
	loose   []checked
}

func (p *program) keying(keys []plan.Key) (k keying) {
	for len(keys) != 0 {
		key := keys[0]
		parent := p.parentToEvaluateOn(key.Hop)
		if parent == nil || key.Node == nil && key.Hop == parent {
			k.add(p, key)
			keys = keys[1:]
			continue
		}
		// All keys behind the parent become one code there, and one lookup here.
		var behind, rest []plan.Key
		for _, other := range keys {
			if other.Hop.Behind(parent) {
				behind = append(behind, other)
			} else {
				rest = append(rest, other)
			}
		}
		k.addOnParent(p, parent, behind)
		keys = rest
	}
	return k
}

func (k *keying) add(p *program, key plan.Key) {
	n := key.Node
	if n != nil && n.Stored != nil && n.Stored.Coded {
		n = n.Sole
	}
	switch {
	case n == nil:
		k.codings = append(k.codings, coding{key.Hop.Rows + 1, p.slots(key.Hop)})
	case p.Strategy == Gather:
		k.loose = append(k.loose, checked{n, p.value(n)})
	case n.Stored == nil && p.hasSmallDomain(n):
		domain := p.domainProgram(n.Sole)
		k.codings = append(k.codings, p.lookUpCodes(domain.number(keying{loose: []checked{{n, domain.value(n)}}}), p.code(n.Sole)))
	case n.Codes() != 0:
		k.codings = append(k.codings, coding{n.Codes(), p.code(n)})
	default:
		k.loose = append(k.loose, checked{n, p.value(n)})
	}
}

func (k *keying) addOnParent(p *program, parent *plan.Hop, keys []plan.Key) {
	first := keys[0].Node
	stored := len(keys) == 1 && first != nil && first.Stored != nil && first.Hop == parent && first.Sole.Codes() != 0
	if !stored {
		there := p.newProgram(parent, parent.Rows)
		theirs := there.keying(keys)
		if size, dense := theirs.size(); dense && size <= max(parent.Rows, math.MaxUint16) {
			k.codings = append(k.codings, p.lookUpCodes(there.store(theirs.combine(there)), p.slots(parent)))
			return
		}
		if p.pays(hashedRowCost*parent.Rows, p.demand) || len(theirs.loose) != 0 && p.pays(p.Workers*parent.Rows, p.demand) {
			k.codings = append(k.codings, p.lookUpCodes(there.number(theirs), p.slots(parent)))
			return
		}
	}
	for _, key := range keys {
		k.add(p, key)
	}
}

// size returns the number of combined codes, and whether there are no other keys and the codes fit indexes.
func (k keying) size() (int, bool) {
	size := uint64(1)
	for _, c := range k.codings {
		if size *= uint64(c.size); size > maxCodes {
			return 0, false
		}
	}
	return int(size), len(k.loose) == 0
}

// combine returns the one coding of a keying whose size fits.
func (k keying) combine(p *program) coding {
	if len(k.codings) == 0 {
		return coding{1, p.newOp(func(f *frame, s *state) { clear(s.newIndexes(f.rows.N)) })}
	}
	all := k.codings[0]
	for _, next := range k.codings[1:] {
		before := all
		all = coding{before.size * next.size, p.newOp(func(f *frame, s *state) {
			kernel.Mix(s.newIndexes(f.rows.N), f.indexes(before.op), uint32(next.size), f.indexes(next.op))
		})}
	}
	return all
}

// newTable returns a hash table for the keys. Computed strings are copied, as a few could keep many others alive.
func (k keying) newTable(arena *vector.Arena) hashtable.Table {
	computed := func(key checked) bool { return key.node.Layout == vector.Strings && key.node.Stored == nil }
	return hashtable.Table{Arena: arena, SharesStrings: !slices.ContainsFunc(k.loose, computed)}
}

// addColumns adds the block's keys to columns, with the codes packed into as few words as hold them.
func (k keying) addColumns(columns *kernel.KeyColumns, f *frame) {
	codings := k.codings
	if len(codings) == 1 && len(k.loose) != 0 && columns.Tags == nil {
		columns.Tags, codings = f.indexes(codings[0].op), nil
	}
	var word []int64
	size := uint64(math.MaxUint64)
	for _, c := range codings {
		overflow, product := bits.Mul64(size, uint64(c.size))
		if size = product; overflow != 0 || word == nil {
			word, size = columns.AddWords(f.rows.N), uint64(c.size)
			vector.Unpack(vector.AsPacked(f.indexes(c.op)), word, 0, nil)
		} else {
			kernel.Mix(word, word, int64(c.size), f.indexes(c.op))
		}
	}
	for _, key := range k.loose {
		v := f.values(key.op)
		if columns.AddValues(v, key.node.Lo-1); (key.node.Nullable || key.node.Fallible) && v.Layout == vector.Ints && key.node.Lo-1 == key.node.Hi {
			columns.AddNulls(v)
		}
	}
}

// codeTable is a code for each slot of a hop.
type codeTable struct {
	size  int
	codes vector.Packed
}

func (p *program) lookUpCodes(table codeTable, slots *op) coding {
	return coding{table.size, p.newOp(func(f *frame, s *state) {
		vector.Unpack(table.codes, s.newIndexes(f.rows.N), 0, f.indexes(slots))
	})}
}

func (p *program) newCodeTable(size int) codeTable {
	p.charge(p.origin.Rows * vector.WidthFor(uint64(size-1)))
	return codeTable{size, vector.NewPacked(&p.arena, p.origin.Rows+1, 0, int64(size-1), 1)}
}

// store computes a coding for every slot of the origin.
func (p *program) store(c coding) codeTable {
	table := p.newCodeTable(c.size)
	p.eachSlot(func(f *frame, slot int) { vector.Pack(table.codes, slot, f.indexes(c.op)) })
	return table
}

// number gives every slot of the origin the number of its distinct key.
func (p *program) number(k keying) codeTable {
	var (
		distinct = k.newTable(&p.arena)
		columns  kernel.KeyColumns
		held     int
		ids      = make([]uint32, p.origin.Rows+1)
	)
	insert := func(f *frame, slot int) {
		columns.Reset()
		k.addColumns(&columns, f)
		distinct.Insert(columns.Keys, ids[slot:slot+f.rows.N])
		p.recharge(&held, distinct.Bytes()+4*len(ids))
	}
	p.visitNoRow(func(f *frame) { insert(f, 0) })
	f := p.newFrame()
	defer f.release()
	for first := 0; first < p.origin.Rows; first += p.origin.SegmentRows {
		p.eachBlock(first, min(p.origin.Rows, first+p.origin.SegmentRows), func(from, to int) {
			f.setRun(from, to-from)
			insert(f, from+1)
		})
	}
	p.recharge(&held, 0)
	table := p.newCodeTable(max(distinct.Len(), 1))
	vector.Pack(table.codes, 0, ids)
	return table
}
