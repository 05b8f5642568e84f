package source

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var errPageSize = errors.New("a page is not of the size that its header gives")

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills page exactly. It calls the codecs itself, since parquet-go's grow their output without bound on
// damaged input.
func decompress(codec format.CompressionCodec, page, compressed []byte) (err error) {
	if len(page) == 0 {
		return nil
	}
	var size int
	switch codec {
	case format.Uncompressed:
		size = copy(page, compressed)
	case format.Snappy:
		if size, err = snappy.DecodedLen(compressed); size == len(page) {
			_, err = snappy.Decode(page, compressed)
		}
	case format.Zstd:
		size, err = decompressZstd(page, compressed)
	case format.Gzip:
		var reader io.Reader
		if reader, err = gzip.NewReader(bytes.NewReader(compressed)); err == nil {
			size, err = readExactly(page, reader)
		}
	case format.Brotli:
		size, err = readExactly(page, brotli.NewReader(bytes.NewReader(compressed)))
	case format.Lz4, format.Lz4Raw:
		if codec == format.Lz4 && decompressHadoopLZ4(page, compressed) {
			return nil
		}
		size, err = lz4.UncompressBlock(compressed, page)
	default:
		return fmt.Errorf("its compression, %s, is not supported", codec)
	}
	if err == nil && size != len(page) {
		return errPageSize
	}
	return err
}

func decompressZstd(page, compressed []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	decoded, err := decoder.DecodeAll(compressed, page[:0])
	return len(decoded), err
}

// readExactly fills page, then reads on to the stream's end, where its checksum is tested.
func readExactly(page []byte, reader io.Reader) (int, error) {
	size, err := io.ReadFull(reader, page)
	if err != nil {
		return size, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(reader, 1))
	return size + int(more), err
}

// decompressHadoopLZ4 reads blocks that each follow their two sizes. The format gave that framing and bare blocks the
// same codec number, so it reports whether this was it.
func decompressHadoopLZ4(page, compressed []byte) bool {
	const headerBytes = 8
	for len(compressed) >= headerBytes {
		size, stored := int(binary.BigEndian.Uint32(compressed)), int(binary.BigEndian.Uint32(compressed[4:]))
		if compressed = compressed[headerBytes:]; size > len(page) || stored > len(compressed) {
			return false
		}
		if n, err := lz4.UncompressBlock(compressed[:stored], page[:size]); err != nil || n != size {
			return false
		}
		page, compressed = page[size:], compressed[stored:]
	}
	return len(page) == 0
}
