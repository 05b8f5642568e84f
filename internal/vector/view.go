package vector

import (
	"unsafe"

	"github.com/joinmap/joinmap/internal/simd"
)

// Unsigned is the types in which narrow integers are kept.
type Unsigned = simd.Unsigned

// View reads the memory of a slice as elements of another pointer-free type. The memory must be aligned for To.
func View[To, From any](from []From) []To {
	var (
		one   From
		other To
	)
	n := uintptr(len(from)) * unsafe.Sizeof(one) / unsafe.Sizeof(other)
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(from))), n)
}

// WidthFor returns the fewest bytes, of 1, 2, 4 and 8, that hold every number up to largest.
func WidthFor(largest uint64) int {
	width := 1
	for width < 8 && largest>>(8*width) != 0 {
		width *= 2
	}
	return width
}
