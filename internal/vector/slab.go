package vector

import "unsafe"

// Slab copies strings into shared buffers, so that many cost few allocations. It never overwrites them.
type Slab struct{ buffer []byte }

// Slabs start small, for small queries, and stay small enough that one kept string pins little.
const minSlabBytes, maxSlabBytes = 1 << 10, 64 << 10

// Clone returns a copy of text.
func (s *Slab) Clone(text string) string {
	if text == "" {
		return ""
	}
	if len(text) > cap(s.buffer)-len(s.buffer) {
		s.buffer = make([]byte, 0, max(len(text), minSlabBytes, min(2*cap(s.buffer), maxSlabBytes)))
	}
	start := len(s.buffer)
	s.buffer = append(s.buffer, text...)
	return unsafe.String(&s.buffer[start], len(text))
}
