package command

import (
	"encoding/json"
	"testing"
)

func TestAScheduleCellIsCheckedAndRun(t *testing.T) {
	n := openNotebook(t)
	n.cell("%%c p\ndouble x[102], y[102];\nvoid f(void) { for (int i = 0; i < 100; i++) x[i + 2] = (x[i] + y[i]) * 0.5 + 3; }\nint main(void) { f(); return 0; }")
	n.cell("%%schedule mine\ninterval 7\n0: A E\n1: B C F\n2: D G\n3: H\n5: I")
	var got struct {
		Cycles   int
		Verified bool
	}
	if err := json.Unmarshal(n.cell("schedule --function f --schedule mine --json").Bytes(), &got); err != nil || !got.Verified || got.Cycles < 700 || got.Cycles > 720 {
		t.Errorf("100 iterations at an interval of 7 gave %+v (%v)", got, err)
	}
	n.fails("%%schedule mine\ninterval 7\n0: A A", "mine:3: A is on line 3 already")
	n.fails("schedule p --machine mine", "mine is a %%schedule cell")
	n.fails("schedule p --schedule p", "p is a %%c cell")
}
