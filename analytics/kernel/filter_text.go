package kernel

import (
	"bytes"

	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema/expr"
)

// maxNeedle is how much of a required text is searched for, so that each false start costs little.
const maxNeedle = 32

// RequiredText returns text that e's first argument must contain for e to be true, or "".
func RequiredText(e *expr.Expr) string {
	if len(e.Args) != 2 || e.Args[1].Op != expr.OpConstant {
		return ""
	}
	var (
		required string
		pattern  likePattern
	)
	switch constant := e.Args[1].Value.String; {
	case e.Op == expr.OpEqual, e.Function == "contains", e.Function == "starts_with", e.Function == "ends_with":
		required = constant
	case e.Function == "like" && pattern.compile(constant):
		for _, piece := range pattern.pieces {
			if !piece.wild && len(piece.text) > len(required) {
				required = piece.text
			}
		}
	}
	return required[max(len(required)-maxNeedle, 0):]
}

// MaskContaining clears the bits of strings that do not contain needle. It searches their text in one go, which is
// much faster than one by one. The strings lie in text between offsets.
func MaskContaining[T vector.Unsigned](mask Bitmap, offsets []T, text []byte, needle string) {
	text, wanted, rows := text[:offsets[len(offsets)-1]], []byte(needle), len(offsets)-1
	var word uint64 // of the rows found in mask[w]
	w := 0
	for row := 0; row < rows; row++ {
		at := int(offsets[row])
		at += simd.Skip(text[at:], needle)
		found := bytes.Index(text[at:], wanted)
		if found < 0 {
			break
		}
		const stride = 16
		for at += found; row+stride <= rows && int(offsets[row+stride]) <= at; {
			row += stride
		}
		for int(offsets[row+1]) <= at {
			row++
		}
		for ; w < row/64; w, word = w+1, 0 {
			mask[w] &= word
		}
		word |= uint64(oneIf(at+len(needle) <= int(offsets[row+1]))) << (row % 64)
	}
	mask[w] &= word
	clear(mask[w+1:])
}
