package access

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joinmap/joinmap/schema"
)

// maxNameBytes admits any e-mail address.
const maxNameBytes = 254

// CheckName checks the name of a new user or group. Unlike a table's, it may have dots, as an e-mail address does.
func CheckName(kind HolderKind, name string) error {
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) || r == '/' || r == utf8.RuneError }
	if len(name) > maxNameBytes || strings.Trim(name, ".") == "" || strings.TrimSpace(name) != name || strings.ContainsFunc(name, isOdd) {
		return schema.Errorf(schema.CodeInvalid,
			"%.80q cannot name a %s; use up to %d bytes of printable text, with no slash and no space at either end", name, kind, maxNameBytes)
	}
	return nil
}
