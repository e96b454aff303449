package command

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/reports/render/pagetest"
)

// printedUnder gives what a program printed under schedule, and whether the cell had an answer already.
func (n testNotebook) printedUnder(line string) (stdout string, kept bool) {
	n.t.Helper()
	before := slices.Clone(n.answers)
	var answer struct {
		Stdout   string
		Verified bool
	}
	if r := n.cell(strings.Replace(line, "schedule", "schedule --json", 1)); json.Unmarshal(r.Bytes(), &answer) != nil || !answer.Verified {
		n.t.Fatalf("%s: got %s", line, r)
	}
	return answer.Stdout, len(n.answers) > 0 && len(n.answers) == len(before) && slices.Contains(before, n.answers[len(n.answers)-1])
}

func TestAScheduleIsNeverStale(t *testing.T) {
	n := openNotebook(t)
	echo := func(from string) string {
		return "#include <stdio.h>\nint main(void) { int n = 0; fscanf(" + from + `, "%d", &n); printf("%d", n); }`
	}
	n.cell("%%c opens\n" + echo(`fopen("input", "r")`))
	n.cell("%%c fed\n" + echo("stdin"))
	for _, line := range []string{"schedule opens", "schedule fed --stdin input"} {
		for _, text := range []string{"1", "2"} {
			n.write("input", text)
			if got, _ := n.printedUnder(line); got != text {
				t.Errorf("%s printed %q after the file became %q", line, got, text)
			}
		}
	}
	if got, kept := n.printedUnder("schedule fed --stdin input"); got != "2" || !kept {
		t.Errorf("asked again, it printed %q, and kept is %t", got, kept)
	}
}

func TestAScheduleInABrowser(t *testing.T) {
	browser := pagetest.Start(t) // before the notebook, whose temporary folder must end empty
	n := openNotebook(t)
	n.cell("schedule treeinsert -o page.html -- 20")
	page, err := os.ReadFile("page.html")
	if err != nil {
		t.Fatal(err)
	}
	for _, view := range []pagetest.View{{}, {Width: 380, Dark: true}, {NoScript: true}} {
		tab := browser.Open(t, page, view)
		tab.Check()
		if text := []byte(pagetest.Eval[string](tab, "document.body.innerText")); bytes.Count(text, []byte("A box is a node")) != 2 {
			t.Errorf("%+v: the page lacks a drawn graph:\n%s", view, text)
		}
	}
}
