package command

// This file writes a notebook's help, in Markdown, from the tables of commands and magics.

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/kernel/cells"
)

const cellHelp = "Any other cell holds commands, one a line, with `#` comments. " +
	"A command that names no program uses the last one named, with its flags and arguments. " +
	"`name = value` sets `$name`. Tab completes, Shift-Tab describes, and `help COMMAND` tells more."

// helpCommand fails on an unknown topic, which cobra's own does not.
func helpCommand(screen Screen) *cobra.Command {
	topics := func(c *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
		if parent := findCommand(c.Root(), before); parent != nil {
			return offer(commandNames(parent), "", typed)
		}
		return offer(nil, "", typed)
	}
	return &cobra.Command{Use: "help [COMMAND]", Short: "Explain a command", ValidArgsFunction: topics, RunE: func(c *cobra.Command, topic []string) error {
		if cell, ok := screen.(notebookScreen); ok && len(topic) == 1 {
			if m, err := findMagic(cells.Magic + strings.TrimPrefix(topic[0], cells.Magic)); err == nil && findCommand(c.Root(), topic) == nil {
				cell.markdown(m.markdown())
				return nil
			}
		}
		found := findCommand(c.Root(), topic)
		if found == nil {
			return unknownCommand(c.Root(), strings.Join(topic, " "))
		}
		return found.Help()
	}}
}

// findCommand returns nil unless all the words name a command.
func findCommand(root *cobra.Command, words []string) *cobra.Command {
	if found, rest, err := root.Find(words); err == nil && len(rest) == 0 {
		return found
	}
	return nil
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, c := range parent.Commands() {
		if !c.Hidden {
			names = append(names, c.Name())
		}
	}
	return names
}

func pathOf(c *cobra.Command) string {
	return strings.TrimSpace(strings.TrimPrefix(c.CommandPath(), kernelName))
}

func usageOf(c *cobra.Command) string {
	return pathOf(c) + strings.TrimPrefix(c.Use, c.Name())
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func tableHeading(first, second string) string { return "\n" + tableRow(first, second) + "|:--|:--|\n" }

func (m magic) markdown() string { return "**`" + m.name + " " + m.usage + "`**\n\n" + m.help + "\n" }

func markdownHelp(c *cobra.Command) string {
	if c.HasSubCommands() {
		return overview(c)
	}
	text := "**`" + usageOf(c) + "`**\n\n" + c.Long + "\n"
	if c.Example != "" {
		text += "\n```\n" + strings.ReplaceAll(c.Example, examplePrefix, "") + "\n```\n"
	}
	text += tableHeading("flag", "what it does")
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden && f.Name != "help" {
			text += tableRow(describeFlag(f))
		}
	})
	return text
}

func overview(parent *cobra.Command) string {
	text := tableHeading("command", "what it answers") + commandRows(parent)
	if parent.HasParent() {
		return text
	}
	text = parent.Short + ".\n" + text + tableHeading("a cell that starts with", "defines")
	for _, m := range magics {
		text += tableRow("`"+m.name+" NAME`", m.help)
	}
	return text + "\n" + cellHelp + "\n"
}

func commandRows(parent *cobra.Command) (rows string) {
	for _, c := range parent.Commands() {
		if c.HasSubCommands() {
			rows += commandRows(c)
		} else {
			rows += tableRow("`"+pathOf(c)+"`", c.Short)
		}
	}
	return rows
}

func describeFlag(f *pflag.Flag) (form, meaning string) {
	value, meaning := pflag.UnquoteUsage(f)
	if form = "--" + f.Name; f.Shorthand != "" {
		form = "-" + f.Shorthand + ", " + form
	}
	switch f.DefValue {
	case "", "0", "false", "[]":
	default:
		meaning += " (default " + f.DefValue + ")"
	}
	return "`" + strings.TrimSpace(form+" "+value) + "`", meaning
}
