package expr

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/joinmap/joinmap/schema"
)

// excerptRunes is how much of a user's text a message repeats.
const excerptRunes = 80

// failure unwinds the parser and binder to the exported function that called them.
type failure struct{ err error }

// catch, deferred, turns a failure into *err.
func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case failure:
		*err = caught.err
	default:
		panic(caught)
	}
}

// attempt runs do and returns its failure.
func attempt(do func()) (err error) {
	defer catch(&err)
	do()
	return nil
}

func refuse(format string, args ...any) {
	panic(failure{schema.Errorf(schema.CodeInvalid, format, args...)})
}

// source is the text of one expression.
type source struct {
	place string // such as "where"; empty if the caller names it
	text  string
}

func (s *source) fail(at int, format string, args ...any) {
	s.failWith(schema.CodeInvalid, at, format, args...)
}

// failWith stops with an error that points at a byte of the text.
func (s *source) failWith(code schema.Code, at int, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if s.place != "" {
		message = s.place + ": " + message
	}
	if s.text != "" {
		position := utf8.RuneCountInString(s.text[:at]) + 1
		if utf8.RuneCountInString(s.text) <= excerptRunes {
			message += fmt.Sprintf(" (at position %d of %q)", position, s.text)
		} else {
			message += fmt.Sprintf(" (at position %d, before %s)", position, quoted(s.text[at:]))
		}
	}
	panic(failure{&schema.Error{Code: code, Detail: message}})
}

// quoted returns the start of a user's text, safe to print.
func quoted(text string) string {
	if utf8.RuneCountInString(text) > excerptRunes {
		return fmt.Sprintf("%.*q…", excerptRunes, text)
	}
	return fmt.Sprintf("%q", text)
}

func listed(items []string) string {
	if len(items) > maxListed {
		return strings.Join(items[:maxListed], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}

// suggestion returns the end of a message about an unknown name.
func suggestion(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "; did you mean " + quoted(nearest) + "?"
	}
	return ""
}

// Nearest returns the candidate that name most likely misspells, in any case, or "" if none is near.
func Nearest(name string, candidates []string) string {
	if len(name) > utf8.UTFMax*excerptRunes {
		return ""
	}
	folded := schema.Fold(name)
	typed := []rune(folded)
	allowed := min((len(typed)+2)/3, len(typed)-1, 3)
	nearest, least := "", allowed+2
	for _, candidate := range candidates {
		other := schema.Fold(candidate)
		distance := least
		if extra := utf8.RuneCountInString(other) - len(typed); max(extra, -extra) <= allowed {
			if edits := editDistance(typed, []rune(other)); edits <= allowed {
				distance = edits
			}
		}
		if strings.HasSuffix(other, "_"+folded) { // name for c_name
			distance = min(distance, allowed+1)
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j], old[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = min(row[j+1], old[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
