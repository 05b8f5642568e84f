package source

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joinmap/joinmap/internal/vector"
)

// pagePadding is the capacity that a page's buffer has beyond its end, since unpacking reads whole words.
const pagePadding = 64

var errShortPage = errors.New("a page holds fewer values than its header gives")

// valueDecoder turns a page's bytes into physical values: Ints, Floats, or Strings of any bytes.
type valueDecoder struct {
	// page is the buffer that strings point into. Decoding may swap it for spare.
	page, spare []byte
	numbers     []uint32
	int32s      []int32
}

func (d *valueDecoder) decode(c *parquetColumn, encoding format.Encoding, data []byte, n int, out *vector.Vector) (err error) {
	switch {
	case n == 0:
		return decodePlain(c, nil, 0, out)
	case encoding == format.Plain:
		return decodePlain(c, data, n, out)
	case encoding == format.RLE && c.physical == format.Boolean:
		if data, _, err = cutSized(data); err == nil {
			d.numbers, err = decodeRuns(d.numbers, data, 1, n)
		}
		widenInts(out, d.numbers)
		return err
	case encoding == format.ByteStreamSplit && c.width > 0:
		return d.decodeSplit(c, data, n, out)
	case encoding == format.DeltaBinaryPacked && c.physical == format.Int32 && deltaCount(data) == n:
		d.int32s, err = parquet.DeltaBinaryPacked.DecodeInt32(d.int32s, data)
		widenInts(out, d.int32s)
		return err
	case encoding == format.DeltaBinaryPacked && c.physical == format.Int64 && deltaCount(data) == n:
		out.Reset(vector.Ints, n)
		out.Ints, err = parquet.DeltaBinaryPacked.DecodeInt64(out.Ints, data)
		return err
	case (encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray) && c.isBinary() && deltaCount(data) == n:
		return d.decodeDeltaBytes(c, encoding, data, n, out)
	}
	return fmt.Errorf("a page does not hold %d values of type %s in the encoding %s", n, c.physical, encoding)
}

func widenInts[T int32 | uint32](out *vector.Vector, values []T) {
	out.Reset(vector.Ints, len(values))
	wide := out.Ints[:len(values)]
	for i, value := range values {
		wide[i] = int64(value)
	}
}

// decodePlain leaves strings pointing into data.
func decodePlain(c *parquetColumn, data []byte, n int, out *vector.Vector) error {
	const lengthBytes = 4
	if len(data) < n*c.width || c.physical == format.ByteArray && len(data) < n*lengthBytes || len(data) < (n+7)/8 {
		return errShortPage
	}
	switch c.physical {
	case format.Boolean:
		out.Reset(vector.Ints, n)
		for i := range out.Ints {
			out.Ints[i] = int64(data[i/8] >> (i % 8) & 1)
		}
	case format.Int32:
		widenInts(out, vector.View[int32](data[:n*c.width]))
	case format.Int64:
		out.Reset(vector.Ints, n)
		copy(out.Ints, vector.View[int64](data[:n*c.width]))
	case format.Float:
		out.Reset(vector.Floats, n)
		for i := range out.Floats {
			out.Floats[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[i*c.width:])))
		}
	case format.Double:
		out.Reset(vector.Floats, n)
		copy(out.Floats, vector.View[float64](data[:n*c.width]))
	case format.ByteArray:
		out.Reset(vector.Strings, n)
		for i := range out.Strings {
			value, rest, err := cutSized(data)
			if err != nil {
				return err
			}
			out.Strings[i], data = view(value), rest
		}
	default:
		out.Reset(vector.Strings, n)
		for i := range out.Strings {
			out.Strings[i] = view(data[i*c.width:][:c.width])
		}
	}
	return nil
}

// cutSized takes off bytes that follow their length.
func cutSized(data []byte) (value, rest []byte, err error) {
	if len(data) >= 4 {
		if size := int(binary.LittleEndian.Uint32(data)); size <= len(data)-4 {
			return data[4:][:size], data[4:][size:], nil
		}
	}
	return nil, nil, errShortPage
}

// decodeSplit reads values whose first bytes all come first, then their second bytes, and so on.
func (d *valueDecoder) decodeSplit(c *parquetColumn, data []byte, n int, out *vector.Vector) error {
	if len(data) != n*c.width {
		return errShortPage
	}
	d.page, d.spare = vector.Sized(d.spare, len(data)), d.page
	for part := range c.width {
		for i, b := range data[part*n:][:n] {
			d.page[i*c.width+part] = b
		}
	}
	return decodePlain(c, d.page, n, out)
}

// deltaCount returns the number of values in the header of a delta encoding, which its decoder would allocate unchecked.
func deltaCount(data []byte) int {
	var field uint64
	for range 3 { // block size, miniblocks, values
		var size int
		if field, size = binary.Uvarint(data); size <= 0 {
			return -1
		}
		data = data[size:]
	}
	return int(field)
}

func (d *valueDecoder) decodeDeltaBytes(c *parquetColumn, encoding format.Encoding, data []byte, n int, out *vector.Vector) error {
	text, offsets, err := parquet.LookupEncoding(encoding).DecodeByteArray(d.spare, data, d.numbers)
	if err != nil {
		return err
	}
	if d.page, d.spare, d.numbers = text, d.page, offsets; len(offsets) != n+1 {
		return errShortPage
	}
	out.Reset(vector.Strings, n)
	for i := range out.Strings {
		if out.Strings[i] = view(text)[offsets[i]:offsets[i+1]]; c.width > 0 && len(out.Strings[i]) != c.width {
			return errors.New("a value is not of its column's fixed length")
		}
	}
	return nil
}

// nextRun takes off the header of a run of the hybrid encoding: count values that are bit-packed, or all the same.
func nextRun(data []byte) (count int, packed bool, rest []byte, err error) {
	header, size := binary.Uvarint(data)
	if size <= 0 || header > math.MaxUint32 {
		return 0, false, nil, errShortPage
	}
	if count, packed = int(header>>1), header&1 == 1; packed {
		count *= 8
	}
	return count, packed, data[size:], nil
}

// decodeRuns reads n numbers of the given bits in the hybrid encoding. data must have pagePadding.
func decodeRuns(buffer []uint32, data []byte, bits, n int) ([]uint32, error) {
	if bits > 32 {
		return nil, fmt.Errorf("a page has numbers of %d bits", bits)
	}
	numbers := vector.Sized(buffer, n)
	for rest := numbers; len(rest) > 0; {
		count, packed, body, err := nextRun(data)
		run, size := rest[:min(count, len(rest))], (bits+7)/8
		if packed {
			size = (len(run)*bits + 7) / 8
		}
		switch {
		case err != nil || size > len(body):
			return nil, errShortPage
		case bits == 0:
			clear(run)
		case packed:
			bitpack.Unpack(run, body[:size+bitpack.PaddingInt32], uint(bits))
		default:
			var word [4]byte
			copy(word[:], body[:size])
			value := binary.LittleEndian.Uint32(word[:])
			for i := range run {
				run[i] = value
			}
		}
		rest, data = rest[len(run):], body[size:]
	}
	return numbers, nil
}

// decodePresence reads the definition levels of an optional column: 1 for each row with a value, else 0. It returns
// none if all rows have one.
func decodePresence(buffer []uint32, data []byte, rows int) (levels []uint32, values int, err error) {
	if count, packed, body, err := nextRun(data); err == nil && !packed && count >= rows && len(body) > 0 && body[0] == 1 {
		return buffer[:0], rows, nil
	}
	if levels, err = decodeRuns(buffer, data, 1, rows); err != nil {
		return nil, 0, err
	}
	for _, level := range levels {
		if values += int(level); level > 1 {
			return nil, 0, errors.New("a page has a definition level above 1")
		}
	}
	return levels, values, nil
}
