package match

import (
	"math"

	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// operand is a column that is compared with others. Either all of them are read as 64-bit numbers, or all as texts that
// order as their values do.
type operand struct {
	*store.Column
	reader *store.Reader
	factor schema.Int128 // brings a number or a time to the finest unit among the columns
	fold   bool          // strings are compared in lower case
}

func (in Input) operands(ignoreCase bool, columns ...*graph.Column) []*operand {
	scale, hasClock := 0, false
	for _, column := range columns {
		scale = max(scale, column.Type.Scale)
		hasClock = hasClock || column.Type.IsTime() && column.Type.Kind != schema.Date
	}
	operands := make([]*operand, len(columns))
	for i, column := range columns {
		factor := schema.Pow10(scale - column.Type.Scale)
		if hasClock && column.Type.Kind == schema.Date {
			factor = schema.Wide(schema.MicrosPerDay)
		}
		operands[i] = &operand{in.stored(column), in.Reader, factor, ignoreCase && column.Type.Kind == schema.String}
	}
	return operands
}

func areNumbers(operands []*operand) bool {
	for _, o := range operands {
		if _, _, ok := o.bounds(); !ok && o.Type.Kind != schema.Double {
			return false
		}
	}
	return true
}

// maxNumber bounds the size of numbers so that, negated or moved by one, they are neither null nor never.
const maxNumber = math.MaxInt64 - 2

// bounds returns the least and greatest value in the common unit, if all values are numbers within maxNumber.
func (o *operand) bounds() (least, greatest int64, ok bool) {
	least, greatest = maxNumber, -maxNumber
	for _, chunk := range o.Chunks {
		if chunk.Nulls == chunk.Rows {
			continue
		}
		if chunk.Encoding != store.EncodingPacked {
			return 0, 0, false
		}
		for _, end := range [...]int64{chunk.Min, chunk.Max} {
			wide, fits := schema.Wide(end).Mul(o.factor)
			value, isNarrow := wide.Int64()
			if !fits || !isNarrow || value < -maxNumber || value > maxNumber {
				return 0, 0, false
			}
			least, greatest = min(least, value), max(greatest, value)
		}
	}
	return min(least, greatest), greatest, true
}

// chunks is one worker's view of an operand, which keeps the chunk that it last read.
type chunks struct {
	*operand
	data   *store.Data
	values vector.Vector
}

func (c *chunks) open(segment int) (err error) {
	if c.data == nil || c.data.Chunk != c.Chunks[segment] {
		c.data, err = c.reader.Open(c.Chunks[segment])
	}
	return err
}

func (c *chunks) allNull() bool { return c.data.Nulls == c.data.Rows }

// blankNulls puts blank in place of each null of a block of the open chunk.
func blankNulls[T any](c *chunks, at block, out []T, blank T) {
	c.values.Marks = c.values.Marks[:0]
	c.data.MarkNulls(&c.values, store.Run(at.from, at.rows))
	for i, mark := range c.values.Marks {
		if mark != 0 {
			out[i] = blank
		}
	}
}

// numbers is the operand as a term. It needs areNumbers.
func (o *operand) numbers() reader {
	c := &chunks{operand: o}
	return func(at block, out []int64) error {
		if err := c.open(at.segment); err != nil {
			return err
		}
		switch {
		case c.allNull():
		case c.data.Encoding == store.EncodingDouble:
			for i, value := range vector.View[float64](c.data.Values)[at.from:][:at.rows] {
				out[i] = orderOfDouble(value)
			}
		default:
			vector.Unpack(c.data.Packed().Affine(int64(o.factor.Lo), 0), out, at.from, nil)
		}
		blankNulls(c, at, out, null)
		return nil
	}
}

// orderOfDouble orders the doubles of a version column as queries do: zero has no sign, and NaN is above all else.
func orderOfDouble(value float64) int64 {
	magnitude := int64(math.Float64bits(math.Abs(value)))
	switch {
	case math.IsNaN(value):
		return maxNumber
	case value < 0:
		return -magnitude
	}
	return magnitude
}
