package ir

// This file cuts a line of IR at its top level. Brackets and quotes hold a word together.

import (
	"strconv"
	"strings"
)

// split cuts at each separator outside brackets and quotes, and drops empty parts.
func split(text string, separator byte) []string {
	parts := make([]string, 0, 4)
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			i = closingQuote(text, i)
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		case separator:
			if depth == 0 {
				if part := strings.TrimSpace(text[start:i]); part != "" {
					parts = append(parts, part)
				}
				start = i + 1
			}
		}
	}
	if part := strings.TrimSpace(text[start:]); part != "" {
		parts = append(parts, part)
	}
	return parts
}

// closingQuote needs no escapes, since LLVM writes a quote inside a string as \22.
func closingQuote(text string, opening int) int {
	if length := strings.IndexByte(text[opening+1:], '"'); length >= 0 {
		return opening + 1 + length
	}
	return len(text) - 1
}

func fields(text string) []string { return split(text, ',') }
func words(text string) []string  { return split(text, ' ') }

// inner strips a word's outer brackets.
func inner(word string) string {
	if len(word) < 2 {
		return ""
	}
	return word[1 : len(word)-1]
}

// cutGroup splits a word such as @f(a, b) into @f and the text inside its last parentheses.
func cutGroup(word string) (head, group string, ok bool) {
	depth, opening := 0, -1
	for i := 0; i < len(word); i++ {
		switch word[i] {
		case '"':
			i = closingQuote(word, i)
		case '(':
			if depth++; depth == 1 {
				opening = i
			}
		case ')':
			depth--
		}
	}
	if opening < 0 || !strings.HasSuffix(word, ")") {
		return word, "", false
	}
	return word[:opening], inner(word[opening:]), true
}

// unquote decodes a string or a quoted name, and leaves a bare name alone.
func unquote(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	if text = inner(text); !strings.Contains(text, `\`) {
		return text
	}
	var decoded []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:min(i+3, len(text))], 16, 8); err == nil {
				c, i = byte(code), i+1
			}
			i++
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

// cutAttachments splits off a line's trailing metadata, such as ", !dbg !7, !tbaa !9".
func cutAttachments(line string) (text, attachments string) {
	text = line
	for {
		ref := strings.LastIndex(text, " !")
		if ref < 0 || strings.Trim(text[ref+2:], "0123456789") != "" {
			break
		}
		name := strings.LastIndexByte(text[:ref], ' ')
		if name < 0 || text[name+1] != '!' {
			break
		}
		text = strings.TrimSuffix(text[:name], ",")
	}
	return text, line[len(text):]
}

// attachment finds one kind of metadata among attachments.
func attachment(attachments, kind string) string {
	_, rest, found := strings.Cut(attachments, "!"+kind+" ")
	if !found {
		return ""
	}
	if end := strings.IndexAny(rest, ", "); end >= 0 {
		return rest[:end]
	}
	return rest
}

// Int gives the value of an integer constant.
func (v *Value) Int() (int64, bool) {
	if v.Op != OpConstant {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Name, 10, 64)
	return n, err == nil
}
