package lex

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCWithAnyLineEnds(t *testing.T) {
	const text = "#pragma omp for /* a\ncomment */ nowait \\\n simd\nx = 1'000 + '\\''; // #\ns = R\"(\n\")\" y\n"
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		tokens := C(strings.ReplaceAll(text, "\n", ending))
		if got := Join(tokens[0].Words()); got != "pragma omp for nowait simd" {
			t.Errorf("%q: the pragma is %q", ending, got)
		}
		if got, last := Join(tokens[1:7]), tokens[len(tokens)-1]; got != `x = 1'000 + '\'';` || last.Text != "y" || last.Line != 6 || len(tokens) != 11 {
			t.Errorf("%q: the tokens are %+v", ending, tokens)
		}
	}
}

func TestBothFormsOfFortran(t *testing.T) {
	want := []string{"1-2 1: parallel do private ( t )", "3-3 0: do 10 i = 1 , n", "4-6 0: s = '' / / t", "7-7 0: t = 1", "7-7 0: u = 2", "8-8 2: v = 3", "9-9 0:10 continue"}
	for file, text := range map[string]string{
		"free.f90": "!$omp parallel do &\n!$omp& private(t)\nDO 10 I = 1, N\ns = 'a!b; &\n! note\n &c' // t\nt = 1; u = 2 ! it's\n!$ v = 3\n10 continue",
		"fixed.f": "C$OMP PARALLEL DO\nC$OMP+PRIVATE(T)\n" + fmt.Sprintf("%-72sSUB00010\n", "      DO 10 I = 1, N") +
			"      S = 'A!B;\nCOMMENT\n     1C' // T\n      T = 1; U = 2\nc$    V = 3\n  010 CONTINUE",
	} {
		all, got := Fortran(file, text), []string{}
		for _, s := range all {
			got = append(got, fmt.Sprintf("%d-%d %d:%s %s", s.First, s.Last, s.Kind, s.Label, s.Spaced()))
		}
		if do := all.On(3); !slices.Equal(got, want) || all[do].DoVariable() != "i" || all.EndOfDo(do) != len(all)-1 {
			t.Errorf("%s reads as %q", file, got)
		}
	}
}
