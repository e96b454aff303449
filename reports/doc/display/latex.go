// Text that pdfLaTeX sets as it reads, with the T1 encoding and no further packages.

package display

import (
	"fmt"
	"strings"
)

var latexSpelling = map[rune]string{
	'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`,
	'#': `\#`, '$': `\$`, '%': `\%`, '&': `\&`, '_': `\_`, '{': `\{`, '}': `\}`,
	'`': `\textasciigrave{}`, '"': `\textquotedbl{}`,
	// After \\ or \item these would be read as arguments.
	'[': `{[}`, ']': `{]}`, '*': `{*}`,
	// These would form ligatures.
	'<': `\textless{}`, '>': `\textgreater{}`,

	'×': `\texttimes{}`, '–': `\textendash{}`, '—': `\textemdash{}`, '…': `\dots{}`,
	'‘': "`", '’': `'`, '“': "``", '”': `''`,
	'→': `$\rightarrow$`, '←': `$\leftarrow$`, '≤': `$\leq$`, '≥': `$\geq$`, '≠': `$\neq$`,
	'≈': `$\approx$`, '∞': `$\infty$`, '−': `$-$`, 'σ': `$\sigma$`, 'μ': `$\mu$`,
	'●': `$\bullet$`, '○': `$\circ$`, '▲': `$\bigtriangleup$`, '▼': `$\bigtriangledown$`, '■': `\rule{1ex}{1ex}`,
}

// LaTeX escapes one line. A character that pdfLaTeX would refuse is named, as in [U+4E2D].
func LaTeX(s string) string {
	var b strings.Builder
	var previous rune
	for _, r := range Line(s) {
		if r == previous && strings.ContainsRune(`-,'`, r) {
			b.WriteString("{}") // keeps the two hyphens of --procs apart
		}
		previous = r
		if spelling, ok := latexSpelling[r]; ok {
			b.WriteString(spelling)
		} else if r <= 'ÿ' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "{[}U+%04X{]}", r)
		}
	}
	return b.String()
}
