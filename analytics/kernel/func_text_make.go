package kernel

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/joinmap/joinmap/internal/vector"
)

const (
	// maxMadeBytes bounds a string that is longer than each of the arguments it was made from, so that a short
	// expression cannot fill memory one block at a time.
	maxMadeBytes = 256 << 10
	maxMadeRunes = maxMadeBytes / utf8.UTFMax
)

// textMaker holds the functions that make new strings.
type textMaker struct {
	slab   vector.Slab
	buffer []byte
}

func (m *textMaker) function(name string) Kernel {
	switch name {
	case "lower":
		return total(func(text string) string { return m.changedCase(text, unicode.LowerCase) })
	case "upper":
		return total(func(text string) string { return m.changedCase(text, unicode.UpperCase) })
	case "initcap":
		return total(m.initcap)
	case "translate":
		return partial3(m.translate)
	case "chr":
		return partial(m.character)
	case "reverse":
		return total(m.reverse)
	case "repeat":
		return partial2(m.repeat)
	case "replace":
		return partial3(m.replace)
	case "lpad", "rpad":
		atEnd := name == "rpad"
		return partial3(func(text string, n int64, fill string) (string, vector.Mark) { return m.pad(text, n, fill, atEnd) })
	case "||":
		return func(out *vector.Vector, args []*vector.Vector) {
			eachUnmarked(out, strictResults[string](out, args), func(i int) (string, vector.Mark) { return m.join(args, i, "") })
		}
	case "concat_ws":
		return func(out *vector.Vector, args []*vector.Vector) {
			eachUnmarked(out, strictResults[string](out, args[:1]), func(i int) (string, vector.Mark) {
				return m.join(args[1:], i, args[0].Strings[i])
			})
		}
	}
	panic("kernel: the binder gave an unknown function " + name)
}

// borrowed returns bytes as a string that is valid only until they change.
func borrowed(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// keep returns a lasting copy of what was appended to m.buffer[:0].
func (m *textMaker) keep(made []byte) string {
	m.buffer = made
	return m.slab.Clone(borrowed(made))
}

// appendCase appends text in unicode.LowerCase or unicode.UpperCase.
func appendCase(dst []byte, text string, to int) []byte {
	first := byte('A')
	if to == unicode.UpperCase {
		first = 'a'
	}
	for text != "" {
		if len(text) >= 8 {
			if word := wordOf(text); word&highBits == 0 { // eight ASCII bytes at once
				letters := (word + (utf8.RuneSelf-uint64(first))*lowBits) &^ (word + (utf8.RuneSelf-uint64(first)-26)*lowBits)
				dst, text = binary.LittleEndian.AppendUint64(dst, word^(letters&highBits)>>2), text[8:]
				continue
			}
		}
		for text != "" && text[0] < utf8.RuneSelf {
			dst, text = append(dst, text[0]^byte(oneIf(text[0]-first <= 'z'-'a'))*('a'-'A')), text[1:]
		}
		if r, size := utf8.DecodeRuneInString(text); size != 0 {
			dst, text = utf8.AppendRune(dst, unicode.To(to, r)), text[size:]
		}
	}
	return dst
}

func (m *textMaker) changedCase(text string, to int) string {
	if m.buffer = appendCase(m.buffer[:0], text, to); string(m.buffer) == text {
		return text
	}
	return m.keep(m.buffer)
}

func (m *textMaker) initcap(text string) string {
	made, to := m.buffer[:0], unicode.UpperCase
	for _, r := range text {
		if made, to = utf8.AppendRune(made, unicode.To(to, r)), unicode.UpperCase; unicode.IsLetter(r) || unicode.IsDigit(r) {
			to = unicode.LowerCase
		}
	}
	return m.keep(made)
}

func (m *textMaker) translate(text, from, to string) (string, vector.Mark) {
	if len(from) > maxProbeBytes {
		return "", vector.Invalid
	}
	made := m.buffer[:0]
	for _, r := range text {
		if at := strings.IndexRune(from, r); at < 0 {
			made = utf8.AppendRune(made, r)
		} else {
			made = append(made, leftOf(to[skipRunes(to, runeCount(from[:at])):], 1)...)
		}
	}
	if len(made) > max(maxMadeBytes, len(text)) {
		return "", vector.Overflow
	}
	return m.keep(made), 0
}

func (m *textMaker) character(code int64) (string, vector.Mark) {
	if code <= 0 || code > unicode.MaxRune || !utf8.ValidRune(rune(code)) {
		return "", vector.Invalid
	}
	return m.keep(utf8.AppendRune(m.buffer[:0], rune(code))), 0
}

func (m *textMaker) reverse(text string) string {
	made := m.buffer[:0]
	for text != "" {
		last := lastRunes(text, 1)
		made, text = append(made, text[last:]...), text[:last]
	}
	return m.keep(made)
}

func (m *textMaker) repeat(text string, n int64) (string, vector.Mark) {
	if text == "" || n == 1 {
		return text, 0
	}
	if n > int64(maxMadeBytes/len(text)) {
		return "", vector.Overflow
	}
	made := m.buffer[:0]
	for range n {
		made = append(made, text...)
	}
	return m.keep(made), 0
}

func (m *textMaker) replace(text, from, to string) (string, vector.Mark) {
	before, rest, found := strings.Cut(text, from)
	if !found || from == "" {
		return text, 0
	}
	made, limit := m.buffer[:0], max(maxMadeBytes, len(text), len(to))
	for ; found && len(made) <= limit; before, rest, found = strings.Cut(rest, from) {
		made = append(append(made, before...), to...)
	}
	if len(made)+len(before) > limit {
		return "", vector.Overflow
	}
	return m.keep(append(made, before...)), 0
}

func (m *textMaker) pad(text string, n int64, fill string, atEnd bool) (string, vector.Mark) {
	n = max(n, 0)
	missing := n - runeCount(text)
	if missing <= 0 || fill == "" {
		return leftOf(text, n), 0
	}
	fillRunes := runeCount(fill)
	copies, tail := missing/fillRunes, leftOf(fill, missing%fillRunes)
	if limit := int64(max(maxMadeBytes, len(fill))); copies > limit || int64(len(text)+len(tail))+copies*int64(len(fill)) > limit {
		return "", vector.Overflow
	}
	made := m.buffer[:0]
	if atEnd {
		made, text = append(made, text...), ""
	}
	for range copies {
		made = append(made, fill...)
	}
	return m.keep(append(append(made, tail...), text...)), 0
}

// join joins the strings at one position, skipping nulls.
func (m *textMaker) join(args []*vector.Vector, i int, separator string) (string, vector.Mark) {
	size, limit := -len(separator), max(maxMadeBytes, len(separator))
	for _, arg := range args {
		if !arg.Marked(i) {
			size, limit = size+len(separator)+len(arg.Strings[i]), max(limit, len(arg.Strings[i]))
		} else if failed := arg.Marks[i] & vector.Failed; failed != 0 {
			return "", failed
		}
	}
	if size > limit {
		return "", vector.Overflow
	}
	made, before := m.buffer[:0], ""
	for _, arg := range args {
		if !arg.Marked(i) {
			made, before = append(append(made, before...), arg.Strings[i]...), separator
		}
	}
	return m.keep(made), 0
}
