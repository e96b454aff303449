package analysis

// This file finds the loops and variables that users name.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

// FindLoop takes a loop's name, its file and line, or its line alone.
func FindLoop(p *trace.Program, name string) (uint32, error) {
	if id := slices.IndexFunc(p.Loops, func(loop trace.LoopInfo) bool { return loop.Name == name }); id >= 0 {
		return uint32(id), nil
	}
	names := make([]string, len(p.Loops))
	var onLine []string
	found := 0
	for id, loop := range p.Loops {
		names[id] = loop.Name
		if line := strconv.Itoa(loop.Line); name == line || filepath.Clean(name) == filepath.Clean(loop.File)+":"+line || name == filepath.Base(loop.File)+":"+line {
			onLine, found = append(onLine, loop.Name), id
		}
	}
	switch len(onLine) {
	case 0:
		return 0, fmt.Errorf("%s has no loop %q%s", p.Name, name, spell.Hint(name, names))
	case 1:
		return uint32(found), nil
	}
	return 0, fmt.Errorf("%q could be any of the loops %s", name, strings.Join(onLine, ", "))
}

// findLoops marks the named loops, and gives nil if there are none.
func findLoops(p *trace.Program, names []string) ([]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	marked := make([]bool, len(p.Loops))
	for _, name := range names {
		id, err := FindLoop(p, name)
		if err != nil {
			return nil, err
		}
		marked[id] = true
	}
	return marked, nil
}

// isPartOf reports whether a variable, as a site spells it, is the named one or lies within it.
func isPartOf(variable, name string) bool {
	rest, begins := strings.CutPrefix(strings.TrimLeft(variable, "(*"), name)
	return variable == name || begins && (rest == "" || strings.ContainsAny(rest[:1], "[.-)"))
}

func checkVariables(p *trace.Program, names []string) error {
	for _, name := range names {
		if slices.ContainsFunc(p.Sites, func(s trace.Site) bool { return isPartOf(s.Variable, name) }) {
			continue
		}
		var known []string
		for _, site := range p.Sites {
			known = append(known, site.Variable)
		}
		slices.Sort(known)
		known = slices.DeleteFunc(slices.Compact(known), func(variable string) bool { return variable == "" })
		return fmt.Errorf("%s has no dependence on a variable %q%s", p.Name, name, spell.Hint(name, known))
	}
	return nil
}
