package kernel

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/joinmap/joinmap/internal/vector"
)

// maxProbeBytes bounds what is tried in full at each place of a text: the characters to trim or translate, and a
// stretch of a like pattern that holds _. It keeps the time for one value linear.
const maxProbeBytes = 1024

func trimKernel(trim func(text, characters string) string) Kernel {
	return partial2(func(text, characters string) (string, vector.Mark) {
		if len(characters) > maxProbeBytes {
			return "", vector.Invalid
		}
		return trim(text, characters), 0
	})
}

func textFunction(name string, arguments int) Kernel {
	switch name {
	case "length":
		return total(runeCount)
	case "ascii":
		return total(firstCodePoint)
	case "btrim":
		return trimKernel(strings.Trim)
	case "ltrim":
		return trimKernel(strings.TrimLeft)
	case "rtrim":
		return trimKernel(strings.TrimRight)
	case "left":
		return total2(leftOf)
	case "right":
		return total2(rightOf)
	case "substring":
		if arguments == 2 {
			return total2(func(text string, start int64) string { return text[skipRunes(text, max(start, 1)-1):] })
		}
		return partial3(substring)
	case "split_part":
		return partial3(splitPart)
	case "strpos":
		return total2(func(text, part string) int64 {
			if at := strings.Index(text, part); at >= 0 {
				return runeCount(text[:at]) + 1
			}
			return 0
		})
	case "starts_with":
		return total2(func(text, part string) int64 { return oneIf(strings.HasPrefix(text, part)) })
	case "ends_with":
		return total2(func(text, part string) int64 { return oneIf(strings.HasSuffix(text, part)) })
	case "contains":
		return total2(func(text, part string) int64 { return oneIf(strings.Contains(text, part)) })
	}
	return new(textMaker).function(name)
}

// The lowest and the highest bit of each of a word's bytes.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// wordOf returns the first eight bytes of text.
func wordOf(text string) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// runeCount counts the bytes that continue no code point.
func runeCount(text string) int64 {
	count := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := wordOf(text)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits)
	}
	for i := range len(text) {
		count -= int(oneIf(!utf8.RuneStart(text[i])))
	}
	return int64(count)
}

// skipRunes returns the byte that follows the first n code points, or the length of a shorter text.
func skipRunes(text string, n int64) int {
	if n >= int64(len(text)) {
		return len(text)
	}
	for at := range len(text) {
		if utf8.RuneStart(text[at]) {
			if n--; n < 0 {
				return at
			}
		}
	}
	return len(text)
}

// lastRunes returns the byte at which the last n code points start, or 0 in a shorter text.
func lastRunes(text string, n int64) int {
	at := len(text)
	for n > 0 && at > 0 {
		if at--; utf8.RuneStart(text[at]) {
			n--
		}
	}
	return at
}

func firstCodePoint(text string) int64 {
	for _, r := range text {
		return int64(r)
	}
	return 0
}

func leftOf(text string, n int64) string {
	if n < 0 {
		return text[:lastRunes(text, -max(n, -math.MaxInt64))]
	}
	return text[:skipRunes(text, n)]
}

func rightOf(text string, n int64) string {
	if n < 0 {
		return text[skipRunes(text, -max(n, -math.MaxInt64)):]
	}
	return text[lastRunes(text, n):]
}

func substring(text string, start, count int64) (string, vector.Mark) {
	if count < 0 {
		return "", vector.Invalid
	}
	if start < 1 {
		start, count = 1, max(count+start, 1)-1
	}
	return leftOf(text[skipRunes(text, start-1):], count), 0
}

func splitPart(text, separator string, n int64) (string, vector.Mark) {
	switch {
	case n == 0:
		return "", vector.Invalid
	case separator == "" && (n == 1 || n == -1):
		return text, 0
	case separator == "":
		return "", 0
	case n < 0:
		n += int64(strings.Count(text, separator)) + 2
	}
	for found := true; found && n > 0; n-- {
		var part string
		if part, text, found = strings.Cut(text, separator); n == 1 {
			return part, 0
		}
	}
	return "", 0
}
