package exec

import (
	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
)

// needleShare says when a search of all text pays: if over one in this many rows is left, and under that will pass.
const needleShare = 4

// needle is text that a string column of the scanned table must contain. It spares most rows a step, which still decides.
type needle struct {
	column *column
	text   string
}

// addNeedle adds the needle that a condition implies, if there is one.
func (s *scan) addNeedle(c condition) {
	text := kernel.RequiredText(&c.node.Expr)
	if text == "" || c.node.Hop != s.origin || c.share*needleShare > 1 && s.Strategy != Eager {
		return
	}
	if subject := c.node.Inputs[0]; subject.Stored != nil && !subject.Stored.Coded {
		s.needles = append(s.needles, needle{s.column(subject.Stored), text})
	}
}

func (n needle) mask(mask kernel.Bitmap, segment, first, rows int) {
	switch data := n.column.chunk(segment); {
	case data.Encoding != store.EncodingPlain:
	case data.Width == 4:
		kernel.MaskContaining(mask, vector.View[uint32](data.Values)[first:first+rows+1], data.Text, n.text)
	default:
		kernel.MaskContaining(mask, vector.View[uint64](data.Values)[first:first+rows+1], data.Text, n.text)
	}
}
