package wrapper

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/toolchain"
)

func TestResponseFilesMeanWhatTheyDoToClang(t *testing.T) {
	tools, err := toolchain.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"outer": `-DA=(1;2) '-DB=x y' -DC=\"q\" "-DD=it's" @inner`,
		"inner": "-DE=a\\ b\r\n\t-DF=$HOME|`x`\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	preprocessed := func(flags ...string) string {
		text, err := toolchain.Run(t.Context(), folder, "A B C D E F", tools.Clang, append(flags, "-w", "-E", "-P", "-")...)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	words := parse(C, folder, []string{"@outer"}).frontEnd
	if got, want := preprocessed(words...), preprocessed("@outer"); got != want || len(words) != 6 {
		t.Errorf("%q give %q, and clang reads %q", words, got, want)
	}
}

func TestFrontEndGetsNoFlagThatWritesAFile(t *testing.T) {
	l := parse(CXX, "/", strings.Fields("-c -MD -MT x.o -MF x.c -Wp,-MMD,y.d -I inc.c -include pre.h --coverage -ox.o -save-temps -std=c++17 x.c"))
	if want := strings.Fields("-I inc.c -include pre.h -std=c++17"); !slices.Equal(l.frontEnd, want) {
		t.Errorf("flags are %q, want %q", l.frontEnd, want)
	}
	if !slices.Equal(l.sources, []source{{"x.c", "c++"}}) || l.output != "x.o" || l.links {
		t.Errorf("read as %+v", l)
	}
}

func TestNotesJoinAndRefuseToBeCut(t *testing.T) {
	want := []record{{LLVM: 19, Unit: &toolchain.Unit{Source: "a.c", IR: "text"}}, {Link: &link{Flags: []string{"-lm"}}}}
	var notes []byte
	var ends []int
	for _, r := range want {
		note, err := r.note()
		if err != nil {
			t.Fatal(err)
		}
		notes = append(notes, note...)
		ends = append(ends, len(notes))
	}
	if got, err := decode(notes); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for length := 1; length < len(notes); length++ {
		if _, err := decode(notes[:length]); errors.Is(err, errDamaged) == slices.Contains(ends, length) {
			t.Errorf("cut at %d: %v", length, err)
		}
	}
}

func TestAnotherLLVMIsRefused(t *testing.T) {
	old := &image{path: "app", records: []record{{LLVM: 16, Unit: &toolchain.Unit{Source: "a.c"}}}}
	err := new(Project).addUnits(&toolchain.Toolchain{Major: 19}, "app", []*image{old})
	if err == nil || !strings.Contains(err.Error(), "LLVM 16, and this is LLVM 19") {
		t.Errorf("got %v", err)
	}
}

func TestADatabaseMayBeginWithAByteOrderMark(t *testing.T) {
	path := filepath.Join(t.TempDir(), "compile_commands.json")
	if err := os.WriteFile(path, []byte("\ufeff[\r\n"+`{"directory": ".", "file": "a.c", "command": "cc -DN=3 -c a.c"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	if members, err := readDatabase(path, nil); err != nil || !slices.Equal(members[0].line.frontEnd, []string{"-DN=3"}) {
		t.Errorf("got %+v, %v", members, err)
	}
}
