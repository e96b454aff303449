package command

// This file answers the scripts that "headroom completion" writes. cobra knows
// the commands and flags; operands and values are those that a notebook offers.

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (s *Session) completeForShell(ctx context.Context, line []string, screen Screen) error {
	root, calls := s.tree(nil, silence{})
	n := newNotebook(s)
	for c, call := range calls {
		if !call.command.TakesProgram && call.command.OwnsOutput { // a compiler's arguments are files
			continue
		}
		c.ValidArgsFunction = func(c *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
			if slices.Contains(line[:len(line)-1], "--") {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return offer(n.operands(&place{command: c, call: call, rest: before}, typed), "", typed)
		}
		c.Flags().VisitAll(func(f *pflag.Flag) {
			// It fails only for a flag that has a function already.
			_ = c.RegisterFlagCompletionFunc(f.Name, func(c *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
				listed := strings.LastIndexByte(typed, ',') + 1
				return offer(n.values(ctx, &place{command: c, call: call, rest: before}, f, typed[listed:]), typed[:listed], typed)
			})
		})
	}
	root.SetOut(screen.Text())
	root.SetArgs(line)
	return root.ExecuteContext(ctx)
}

// offer gives the candidates that, after what is listed already, continue what was typed. The shell does its own quoting.
func offer(candidates []string, listed, typed string) (matches []string, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, candidate := range candidates {
		match := listed + strings.ReplaceAll(candidate, `\ `, " ")
		if candidate != "" && strings.HasPrefix(match, typed) && !slices.Contains(matches, match) {
			if matches = append(matches, match); strings.HasSuffix(match, "/") {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
		}
	}
	return matches, directive
}
