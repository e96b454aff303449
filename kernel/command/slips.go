package command

// This file explains a wrong command or flag.

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/spell"
)

func unknownCommand(parent *cobra.Command, name string) error {
	return fmt.Errorf("there is no command %q%s", name, cmp.Or(spell.Hint(name, commandNames(parent)), "; headroom help lists them"))
}

// unknownInCell knows the commonest slip: C without its magic.
func unknownInCell(root *cobra.Command, line []string) error {
	if strings.ContainsAny(strings.Join(line, " "), ";{(") {
		return fmt.Errorf("there is no command %q; a cell of C starts with a line %%%%c NAME", line[0])
	}
	return unknownCommand(root, line[0])
}

func explainFlag(c *cobra.Command, err error) error {
	help := strings.TrimSpace("; see headroom help " + pathOf(c))
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		typed, name := "--", unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			typed, name = "-", letters
		}
		var names []string
		c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		hint := spell.HintOr("--"+name, names, help)
		if takers := takersOf(c.Root(), name); hint == help && len(takers) > 0 {
			hint = "; it belongs to " + strings.Join(takers, ", ")
		}
		return fmt.Errorf("%s has no flag %s%s%s", c.Name(), typed, name, hint)
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", bad.GetFlag().Name, explainValue(bad.GetFlag(), bad.GetValue(), bad.Unwrap()))
	}
	return fmt.Errorf("%w%s", err, help)
}

// explainValue rewords the errors of package strconv.
func explainValue(f *pflag.Flag, value string, err error) error {
	switch _, numeric := errors.AsType[*strconv.NumError](err); {
	case numeric && strings.Contains(f.Value.Type(), "int"):
		return fmt.Errorf("%q is not a whole number, or is out of range", value)
	case numeric:
		return fmt.Errorf("%q is not a %s", value, strings.Replace(f.Value.Type(), "float64", "number", 1))
	}
	return err
}

func takersOf(root *cobra.Command, flag string) (names []string) {
	for _, c := range root.Commands() {
		if f := c.Flags().Lookup(flag); f != nil && !f.Hidden {
			names = append(names, c.Name())
		}
	}
	return names
}
