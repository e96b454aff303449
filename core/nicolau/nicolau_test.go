package nicolau

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/notebooks/programs"
)

// Every setting has cycles of its own, so an entry that is taken from the wrong one shows.
func TestEveryKernelHasItsRows(t *testing.T) {
	module, err := ir.Parse("define void @f() {\n  ret void\n}\n")
	if err != nil {
		t.Fatal(err)
	}
	cycles := map[string]uint64{schedule.None: 2400, schedule.Static: 1200, schedule.Rare: 300, schedule.Merged: 400, schedule.Hot: 600}
	var names []string
	printed := 0
	for _, p := range programs.Kernels.Programs() {
		run := &Run{Program: p.Name, Published: p.Name, Function: module.Functions[0], Results: map[Setting]*schedule.Result{}}
		for _, s := range append(StaticSettings(p.Name), RuntimeSettings()...) {
			run.Results[s] = &schedule.Result{Cycles: (cycles[s.Disambiguation] + cycles[s.Tests]) * uint64(s.Unwind)}
		}
		for _, row := range run.StaticRows() {
			if row.Paper != nil {
				printed++
			}
			if row.Gain != 2 || row.With != 1200*uint64(row.Unwind) {
				t.Errorf("Table 1 has %+v", row)
			}
		}
		for _, row := range run.RuntimeRows() {
			for c, e := range row.Entries {
				if e.Net != float64(3-c) || e.Paper == "" {
					t.Errorf("Table 2 has %+v for %s", e, p.Name)
				}
			}
		}
		names = append(names, p.Name)
	}
	if !slices.Equal(names, RuntimePrograms()) || printed != 12 {
		t.Errorf("the kernels are %v, and %d rows of Table 1 have the paper's figures", names, printed)
	}
}
