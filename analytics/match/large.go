package match

import (
	"unsafe"

	"github.com/joinmap/joinmap/internal/vector"
)

const hugePageBytes = 2 << 20

// large returns n zeros of a pointer-free type, for an array that is read at random. In ordinary pages, most such
// reads would miss the TLB as well as the cache.
func large[T any](n int) []T {
	values := make([]T, n)
	if memory := vector.View[byte](values); len(memory) >= 2*hugePageBytes {
		toBoundary := -uintptr(unsafe.Pointer(&memory[0])) % hugePageBytes
		preferHugePages(memory[toBoundary:])
	}
	return values
}
