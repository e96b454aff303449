package command

// This file writes docs/commands.md from the table, and holds the committed page to it.

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const (
	manualFile    = "../../docs/commands.md"
	manualOpening = "# Commands\n\n<!-- make generate writes this page from the table in kernel/command. -->\n\n" +
		"```text\nheadroom COMMAND [PROGRAM] [flags] [-- the program's arguments]\n```\n\n" +
		"PROGRAM is source files, a bundled program's name, an executable from `headroom cc`, a `compile_commands.json`, or a trace. " +
		"A notebook's cell holds the same lines without `headroom`. A failure is a non-zero exit status and one message on standard error.\n"
)

func flagRows(flags *pflag.FlagSet) (rows []string) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			rows = append(rows, tableRow(describeFlag(f)))
		}
	})
	return rows
}

func flagTable(rows []string) string {
	if len(rows) == 0 {
		return ""
	}
	return tableHeading("flag", "what it does") + strings.Join(rows, "")
}

func manual() string {
	var shared []string
	common := "\n## Common flags\n"
	for _, group := range []struct {
		takers  string
		declare func(*pflag.FlagSet)
	}{
		{"Every command that takes a PROGRAM:", new(programFlags).declare},
		{"Every command that shows a table; the last two need a PROGRAM:", func(f *pflag.FlagSet) { new(view).declare(f, true) }},
		{"Every command but the compilers:", func(f *pflag.FlagSet) { new(outputFlags).declare(f, false) }},
	} {
		flags := newFlags()
		group.declare(flags)
		shared, common = append(shared, flagRows(flags)...), common+"\n"+group.takers+"\n"+flagTable(flagRows(flags))
	}
	root, _ := newSession().tree(nil, silence{})
	contents, sections := tableHeading("command", "what it answers"), ""
	for _, command := range commandTable() {
		c, anchor := findCommand(root, strings.Fields(command.Name)), strings.NewReplacer(" ", "-", "+", "").Replace(command.Name)
		contents += tableRow(fmt.Sprintf("[`%s`](#%s)", command.Name, anchor), command.Summary)
		sections += manualSection(c, shared)
	}
	return manualOpening + contents + common + sections
}

func manualSection(c *cobra.Command, shared []string) string {
	text := fmt.Sprintf("\n## %s\n\n`headroom %s`\n\n%s\n", pathOf(c), usageOf(c), c.Long)
	if c.Example != "" {
		text += "\n```\n" + strings.ReplaceAll(c.Example, examplePrefix, "headroom ") + "\n```\n"
	}
	return text + flagTable(slices.DeleteFunc(flagRows(c.Flags()), func(row string) bool { return slices.Contains(shared, row) }))
}

func TestManualIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile(manualFile, []byte(manual()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if committed, err := os.ReadFile(manualFile); err != nil || string(committed) != manual() {
		t.Errorf("docs/commands.md is not what the table says (%v); run make generate", err)
	}
}
