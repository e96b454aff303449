// Syntax highlighting. The lexers are our own, on chroma's engine, because
// importing chroma's would parse hundreds of XML files at every start.

package render

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// A token is a run of source text on one line.
type token struct {
	text string
	kind chroma.TokenType // Text, Keyword, String, Comment or CommentPreproc
}

// Each rule costs a match attempt at every token, so plain text is taken in
// long runs and keywords are found by looking words up afterwards.
var (
	cFamily = newLanguage(`alignas alignof asm auto bool break case catch char class const constexpr continue default
		delete do double else enum explicit extern false float for friend goto if inline int long namespace new noexcept
		nullptr operator private protected public register restrict return short signed sizeof static struct switch
		template this throw true try typedef typename union unsigned using virtual void volatile while _Atomic _Bool`,
		func(word string) string { return word },
		chroma.Rule{Pattern: `[^"'/#]+`, Type: chroma.Text},
		chroma.Rule{Pattern: `//.*|/\*[\s\S]*?(?:\*/|\z)`, Type: chroma.Comment},
		chroma.Rule{Pattern: `"(?:[^"\\\n]|\\[\s\S])*"|(?<![0-9])'(?:[^'\\\n]|\\.)+'`, Type: chroma.String},
		chroma.Rule{Pattern: `# *(?:pragma.*|include *<.*?>|\w+)`, Type: chroma.CommentPreproc},
	)
	freeFortran  = newFortran()
	fixedFortran = newFortran(chroma.Rule{Pattern: `^[cC*].*`, Type: chroma.Comment})
)

func newFortran(first ...chroma.Rule) func() language {
	return newLanguage(`allocatable allocate call case character common complex concurrent contains continue cycle
		deallocate dimension do double else elseif end enddo endif exit forall function goto if implicit integer intent
		interface logical module none parameter precision print program read real recursive return select stop
		subroutine then type use where while write`,
		strings.ToLower,
		append(first,
			chroma.Rule{Pattern: `[^"'!\n]+\n?`, Type: chroma.Text},
			chroma.Rule{Pattern: `!\$.*`, Type: chroma.CommentPreproc},
			chroma.Rule{Pattern: `!.*`, Type: chroma.Comment},
			chroma.Rule{Pattern: `"[^"\n]*"|'[^'\n]*'`, Type: chroma.String},
		)...)
}

type language struct {
	lexer     chroma.Lexer
	isKeyword func(word string) bool
}

// newLanguage builds nothing until the language is first used.
func newLanguage(keywords string, fold func(string) string, rules ...chroma.Rule) func() language {
	return sync.OnceValue(func() language {
		known := map[string]bool{}
		for word := range strings.FieldsSeq(keywords) {
			known[word] = true
		}
		lexer := chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
			return chroma.Rules{"root": append(rules, chroma.Rule{Pattern: `[\s\S]`, Type: chroma.Text})}
		})
		return language{lexer, func(word string) bool { return known[fold(word)] }}
	})
}

func languageOf(file string) func() language {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".f", ".for", ".f77":
		return fixedFortran
	case ".f90", ".f95", ".f03", ".f08":
		return freeFortran
	case "", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".inc":
		return cFamily // a notebook cell's name has no extension
	}
	return nil
}

// highlight returns the tokens of each line; in an unknown language, one for each.
func highlight(file string, lines []string) [][]token {
	tokens := make([][]token, len(lines))
	if load := languageOf(file); load != nil {
		lang := load()
		if next, err := lang.lexer.Tokenise(nil, strings.Join(lines, "\n")); err == nil {
			line := 0
			for t := next(); t != chroma.EOF; t = next() {
				for i, text := range strings.Split(t.Value, "\n") {
					line += min(i, 1)
					if text != "" {
						tokens[line] = lang.extend(tokens[line], token{text, t.Type})
					}
				}
			}
			return tokens
		}
	}
	for i, line := range lines {
		tokens[i] = []token{{line, chroma.Text}}
	}
	return tokens
}

// extend appends t to a line, with the keywords of plain text picked out.
func (l language) extend(line []token, t token) []token {
	if t.kind != chroma.Text {
		return append(line, t)
	}
	plain := 0
	for start := 0; start < len(t.text); {
		end := start
		for end < len(t.text) && inWord(t.text[end]) {
			end++
		}
		if l.isKeyword(t.text[start:end]) {
			line = append(line, token{t.text[plain:start], chroma.Text}, token{t.text[start:end], chroma.Keyword})
			plain = end
		}
		start = end + 1
	}
	return append(line, token{t.text[plain:], chroma.Text})
}

func inWord(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
