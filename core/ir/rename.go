package ir

import "strings"

// This file gives the names in a text of IR other names.

// ReplaceGlobals gives the text with each @name replaced by what rename returns for its symbol, unless that is "".
func ReplaceGlobals(text string, rename func(symbol string) string) string {
	return replaceNames(text, '@', func(name string) string { return rename(unquote(name[1:])) })
}

// ReplaceLocals gives the text with each %name replaced by what rename returns for it, unless that is "".
func ReplaceLocals(text string, rename func(name string) string) string {
	return replaceNames(text, '%', rename)
}

func replaceNames(text string, sigil byte, rename func(name string) string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case sigil:
			end := i + nameLength(text[i:])
			if name := rename(text[i:end]); name != "" {
				out.WriteString(text[done:i] + name)
				done = end
			}
			i = end - 1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
