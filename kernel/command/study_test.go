package command

import (
	"encoding/json"
	"os"
	"testing"
)

// A study's workers are this executable.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == studyCommand.Name {
		os.Exit(Main(os.Args))
	}
	os.Exit(m.Run())
}

func TestAStudyOfCellsAgreesWithSimulate(t *testing.T) {
	n := openNotebook(t)
	type ticks struct {
		Sequential uint64 `json:"sequential_ticks"`
		Parallel   uint64 `json:"parallel_ticks"`
	}
	agree := func() ticks {
		t.Helper()
		var direct ticks
		var studied struct{ Results []ticks }
		if err := json.Unmarshal(n.cell("simulate p --machine slow --procs 2 --json").Bytes(), &direct); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(n.cell("study s --json").Bytes(), &studied); err != nil || len(studied.Results) != 1 || studied.Results[0] != direct {
			t.Fatalf("the study found %v (%v), and simulate %v", studied.Results, err, direct)
		}
		return direct
	}
	const source = "\nint a[99]; int main(void) { for (int i = 0; i < N; i++) a[i] += i; return 0; }"
	n.cell("%%c p -DN=10" + source)
	n.cell("%%machine slow\n[latency]\nload = 9")
	n.cell("%%study s\nprogram = 'p'\n[scenario]\nname = 'two'\nprocs = 2\nmachine = 'slow'")
	first := agree()
	n.cell("%%machine slow\n[latency]\nload = 90")
	second := agree()
	n.cell("%%c p -DN=20" + source)
	if third := agree(); first == second || second == third {
		t.Errorf("new cells changed nothing: %v, %v, %v", first, second, third)
	}
	n.fails("study p", "p is a %%c cell")
	n.fails("loops s", "s is a %%study cell")
	n.fails("%%study s\nprogram = 'p'\nscenario.porcs = 2", `s:3:10: [[scenario]] has no key "porcs"; did you mean procs?`)
}
