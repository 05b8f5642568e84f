//go:build !amd64

package simd

const supported = false

// The functions of simd_amd64.go, which here leave all the work to their callers.

func Unpack[T int64 | uint32, Raw Unsigned]([]T, []Raw, T, T) int { return 0 }

func Gather[T int64 | uint32, Raw Unsigned]([]T, []Raw, int, []uint32, T, T) int { return 0 }

func Pack[T int64 | uint32, Raw Unsigned]([]Raw, []T, int64, int, uint64) int { return 0 }

func MaskRange[Raw Unsigned]([]uint64, []Raw, uint64, uint64) int { return 0 }

func MaskSet[Raw Unsigned]([]uint64, []Raw, []uint64, uint64) int { return 0 }

func Mix(_, _ []uint32, _ uint32, _ []uint32) int { return 0 }

func Bounds(values []int64) (least, greatest int64, n int) { return values[0], values[0], 0 }

func Sequence([]uint32, uint32) int { return 0 }

func AddColumns(_ []int64, _, _ int, _, _ []uint32, _ [][]int64) int { return 0 }

func Within(_, _ []int64, _, _ uint64) int { return 0 }

func Members([]uint32, []uint64, int, uint32) bool { return false }

func SumUnless([]int64, []uint32) (sum int64, n int) { return 0, 0 }

func Skip([]byte, string) int { return 0 }

func ReplaceMarked([]uint32, []uint8, uint32) int { return 0 }

func SpreadZeros([]uint8, []byte, uint8) int { return 0 }

func OrderWords([]int64, []float64) int { return 0 }

func Apply[T int64 | float64](_ Op, _, _, _ []T) int { return 0 }

func Count([]uint64) (total, n int) { return 0, 0 }

func Prefetch([]uintptr) {}
