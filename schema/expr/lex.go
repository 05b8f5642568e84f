package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a name or a keyword
	tokenName             // in double quotes, or next to a dot: never a keyword
	tokenNumber           // without a sign
	tokenString
	tokenParam
	tokenSymbol
)

type token struct {
	kind     tokenKind
	text     string // without quotes
	key      string // a word in lower case, or a symbol's usual spelling; else empty
	from, to int
}

// symbols lists longer spellings before their prefixes.
var symbols = []struct{ spelling, key string }{
	{"(", "("}, {")", ")"}, {",", ","}, {".", "."}, {"=", "="}, {"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"},
	{"<=", "<="}, {">=", ">="}, {"<>", "<>"}, {"!=", "<>"}, {"<", "<"}, {">", ">"}, {"::", "::"}, {"||", "||"},
	{"%", "%"}, {"^", "^"}, {"≠", "<>"}, {"≤", "<="}, {"≥", ">="},
}

// after returns the token that follows previous.
func (s *source) after(previous token) token {
	from := s.skipBlanks(previous.to)
	rest := s.text[from:]
	switch {
	case rest == "":
		return token{from: from, to: from}
	case rest[0] == '\'':
		return s.quotedToken(tokenString, from)
	case rest[0] == '"':
		return s.quotedToken(tokenName, from)
	case isDigit(rest, 0) || rest[0] == '.' && isDigit(rest, 1):
		return s.numberToken(from)
	case rest[0] == ':' && wordLength(rest[1:]) > 0:
		n := 1 + wordLength(rest[1:])
		return token{kind: tokenParam, text: rest[1:n], from: from, to: from + n}
	}
	if n := wordLength(rest); n > 0 {
		if previous.key == "." || strings.HasPrefix(rest[n:], ".") && !isDigit(rest, n+1) {
			return token{kind: tokenName, text: rest[:n], from: from, to: from + n}
		}
		return token{tokenWord, rest[:n], strings.ToLower(rest[:n]), from, from + n}
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol.spelling) {
			return token{tokenSymbol, symbol.spelling, symbol.key, from, from + len(symbol.spelling)}
		}
	}
	s.fail(from, "unexpected character %.1q", rest)
	return token{}
}

func (s *source) skipBlanks(at int) int {
	for {
		rest := strings.TrimLeftFunc(s.text[at:], unicode.IsSpace)
		at = len(s.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "--"):
			line, _, _ := strings.Cut(rest, "\n")
			at += len(line)
		case strings.HasPrefix(rest, "/*"):
			at = s.skipComment(at)
		default:
			return at
		}
	}
}

// skipComment passes a block comment, which may hold others.
func (s *source) skipComment(from int) int {
	open := 0
	for at := from; at+2 <= len(s.text); at++ {
		switch s.text[at : at+2] {
		case "/*":
			open, at = open+1, at+1
		case "*/":
			if open, at = open-1, at+1; open == 0 {
				return at + 1
			}
		}
	}
	s.fail(from, "this comment has no closing */")
	return 0
}

func isDigit(text string, at int) bool { return at < len(text) && text[at]-'0' <= 9 }

func skipDigits(text string, at int) int {
	for isDigit(text, at) {
		at++
	}
	return at
}

func wordLength(text string) int {
	for at, r := range text {
		if r != '_' && !unicode.IsLetter(r) && (r < utf8.RuneSelf || !unicode.IsMark(r)) && !unicode.IsDigit(r) && (r != '$' || at == 0) {
			return at
		}
	}
	return len(text)
}

func (s *source) numberToken(from int) token {
	to := skipDigits(s.text, from)
	if strings.HasPrefix(s.text[to:], ".") {
		to = skipDigits(s.text, to+1)
	}
	if to+1 < len(s.text) && (s.text[to] == 'e' || s.text[to] == 'E') {
		exponent := to + 1
		if s.text[exponent] == '+' || s.text[exponent] == '-' {
			exponent++
		}
		if isDigit(s.text, exponent) {
			to = skipDigits(s.text, exponent)
		}
	}
	if n := wordLength(s.text[to:]); n > 0 {
		s.fail(from, "%s is not a number; a name that starts with a digit needs double quotes", quoted(s.text[from:to+n]))
	}
	return token{kind: tokenNumber, text: s.text[from:to], from: from, to: to}
}

// quotedToken reads up to the closing quote. A doubled quote stands for one.
func (s *source) quotedToken(kind tokenKind, from int) token {
	quote := s.text[from : from+1]
	for to := from + 1; ; to++ {
		n := strings.Index(s.text[to:], quote)
		if n < 0 {
			s.fail(from, "this %s is never closed", quote)
		}
		if to += n + 1; !strings.HasPrefix(s.text[to:], quote) {
			text := s.text[from+1 : to-1]
			if kind == tokenName && text == "" {
				s.fail(from, "a name cannot be empty; text takes single quotes")
			}
			return token{kind: kind, text: strings.ReplaceAll(text, quote+quote, quote), from: from, to: to}
		}
	}
}
