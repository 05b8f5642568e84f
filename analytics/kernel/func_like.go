package kernel

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema/expr"
)

// anyRune stands for _ in a compiled pattern. It is a byte that UTF-8 never has.
const anyRune = 0xFF

// likePattern is a pattern cut at each %. Taking each piece at its first place is always best, so matching never
// backtracks over pieces.
type likePattern struct {
	pieces []likePiece
	buffer []byte
}

type likePiece struct {
	text string
	wild bool // it holds anyRune
}

// compile returns false for a pattern that ends with its escape, or is past maxProbeBytes.
func (p *likePattern) compile(pattern string) bool {
	p.pieces, p.buffer = p.pieces[:0], vector.Sized(p.buffer, len(pattern))[:0]
	start, wild := 0, false
	for at := 0; at < len(pattern); at++ {
		switch c := pattern[at]; c {
		case '%':
			if wild && len(p.buffer)-start > maxProbeBytes {
				return false
			}
			if len(p.buffer) > start || len(p.pieces) == 0 {
				p.pieces = append(p.pieces, likePiece{borrowed(p.buffer[start:]), wild})
			}
			start, wild = len(p.buffer), false
		case '_':
			p.buffer, wild = append(p.buffer, anyRune), true
		case '\\':
			if at++; at == len(pattern) {
				return false
			}
			p.buffer = append(p.buffer, pattern[at])
		default:
			p.buffer = append(p.buffer, c)
		}
	}
	p.pieces = append(p.pieces, likePiece{borrowed(p.buffer[start:]), wild})
	return true
}

// cutPrefix returns what follows the piece at the start of text.
func (p likePiece) cutPrefix(text string) (rest string, found bool) {
	if !p.wild {
		return strings.CutPrefix(text, p.text)
	}
	for i := range len(p.text) {
		size := 1
		switch {
		case text == "":
			return "", false
		case p.text[i] == anyRune:
			_, size = utf8.DecodeRuneInString(text)
		case p.text[i] != text[0]:
			return "", false
		}
		text = text[size:]
	}
	return text, true
}

// cut returns what follows the piece at its first place in text.
func (p likePiece) cut(text string) (rest string, found bool) {
	if !p.wild {
		_, rest, found = strings.Cut(text, p.text)
		return rest, found
	}
	for at := 0; at+len(p.text) <= len(text); at++ {
		if first := p.text[0]; first == text[at] || first == anyRune && utf8.RuneStart(text[at]) {
			if rest, found = p.cutPrefix(text[at:]); found {
				return rest, true
			}
		}
	}
	return "", false
}

func (p likePiece) ends(text string) bool {
	if !p.wild {
		return strings.HasSuffix(text, p.text)
	}
	_, found := p.cutPrefix(rightOf(text, runeCount(p.text)))
	return found
}

func (p *likePattern) matches(text string) bool {
	last := len(p.pieces) - 1
	text, found := p.pieces[0].cutPrefix(text)
	if last == 0 {
		return found && text == ""
	}
	for i := 1; found && i < last; i++ {
		text, found = p.pieces[i].cut(text)
	}
	return found && p.pieces[last].ends(text)
}

// matcher returns the cheapest test that does what matches does.
func (p *likePattern) matcher() func(text string) int64 {
	first, last := p.pieces[0], p.pieces[len(p.pieces)-1]
	switch count := len(p.pieces); {
	case first.wild || last.wild:
	case count == 1:
		return func(text string) int64 { return oneIf(text == first.text) }
	case count == 2 && last.text == "":
		return func(text string) int64 { return oneIf(strings.HasPrefix(text, first.text)) }
	case count == 2 && first.text == "":
		return func(text string) int64 { return oneIf(strings.HasSuffix(text, last.text)) }
	case count == 3 && first.text == "" && last.text == "" && !p.pieces[1].wild:
		middle := p.pieces[1].text
		return func(text string) int64 { return oneIf(strings.Contains(text, middle)) }
	}
	return func(text string) int64 { return oneIf(p.matches(text)) }
}

func likeKernel(ignoreCase bool, patternArg *expr.Expr) Kernel {
	var pattern likePattern
	var buffer []byte
	folded := func(text string) string {
		if !ignoreCase {
			return text
		}
		buffer = appendCase(buffer[:0], text, unicode.LowerCase)
		return borrowed(buffer)
	}
	if patternArg.Op != expr.OpConstant || !pattern.compile(folded(patternArg.Value.String)) {
		return partial2(func(text, written string) (int64, vector.Mark) {
			if !pattern.compile(folded(written)) {
				return 0, vector.Invalid
			}
			return oneIf(pattern.matches(folded(text))), 0
		})
	}
	test := pattern.matcher()
	if ignoreCase {
		return total(func(text string) int64 { return test(folded(text)) })
	}
	return total(test)
}
