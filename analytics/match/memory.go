package match

import (
	"context"
	"unsafe"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/vector"
)

// touchedZeros returns n zeros for an index that is read before it is written. It writes to each page first, as
// otherwise a new page would fault twice, and stop the other cores the second time.
func touchedZeros[T uint32 | uint64](ctx context.Context, n int) ([]T, error) {
	const pageBytes, pagesPerTask = 4096, 1024
	values := vector.MakeLarge[T](n)
	perPage := pageBytes / int(unsafe.Sizeof(T(0)))
	perTask := pagesPerTask * perPage
	return values, parallel.For(ctx, parallel.Workers(), n/perTask, func(_, task int) error {
		for at := task * perTask; at < (task+1)*perTask; at += perPage {
			values[at] = 0
		}
		return nil
	})
}
