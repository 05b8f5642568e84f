// Package simd holds the AVX2 forms of the hottest loops. Each function does a prefix of its work and returns its
// length, which is 0 where there is no AVX2. The caller's portable loop does the rest, and is the definition of both.
package simd

import (
	"unsafe"
)

//go:generate go run ./gen -out kernels_amd64.s -stubs kernels_amd64.go -pkg simd

// Enabled says whether the kernels run. Tests turn it off, to compare them with the portable loops.
var Enabled = supported

// Unsigned is the types in which narrow integers are kept.
type Unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// MaxColumns is the most columns that AddColumns takes: each needs a register.
const MaxColumns = 6

// Op is an operation of Apply.
type Op int

// The operations. Comparisons give 1 or 0.
const (
	Add Op = iota
	Subtract
	Multiply
	And
	Or
	Equal
	Less
	AddDoubles
	SubtractDoubles
	MultiplyDoubles
	DivideDoubles
)

// Address returns an address for Prefetch.
func Address[T any](at *T) uintptr { return uintptr(unsafe.Pointer(at)) }
