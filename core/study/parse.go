package study

// This file gives a study file its meaning, and refuses one that has none.

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/core/spell"
)

const (
	formatVersion  = 1
	maxPoints      = 100_000
	defaultTimeout = time.Hour
	defaultTasks   = 100
)

// A Flag is one of simulate's, which a study sets with a key of the same name.
type Flag struct {
	// List says that the flag can be given several times.
	List bool
	// Check finds what is wrong with a value.
	Check func(value string) error
}

// Flags go by their names, without dashes in front.
type Flags map[string]Flag

// Parse reads a study; source names it in errors.
func Parse(source string, text []byte, flags Flags) (*Study, error) {
	top, err := readTOML(source, text)
	if err != nil {
		return nil, err
	}
	if format := top.number("format", 1, math.MaxInt32, formatVersion); format != formatVersion {
		top.failf("format", "format %d is not the one this headroom reads (%d); upgrade headroom", format, formatVersion)
	}
	top.allow("format", "title", "timeout", "program", "input", "variant", "scenario", "baseline", "slurm")
	s := &Study{Title: cmp.Or(top.word("title"), source), Timeout: timeout(top), places: top.places}

	shared := flags.inputs(top, "[[input]]")
	programs := names{}
	for _, t := range top.tables("program", "[[program]]") {
		s.Programs = append(s.Programs, flags.program(t, programs, shared))
	}
	if len(s.Programs) == 0 {
		top.failf("program", `the study has no program; add [[program]], and under it name = "tour" or sources = ["solver.c"]`)
	}
	s.Variants = flags.parts(top.tables("variant", "[[variant]]"))
	s.Scenarios = flags.parts(top.tables("scenario", "[[scenario]]"))
	s.Baseline = s.baseline(top.table("baseline"))

	slurm := top.table("slurm")
	slurm.allow("options", "tasks")
	s.Slurm = Slurm{Options: slurm.words("options"), Tasks: slurm.number("tasks", 1, maxPoints, defaultTasks)}
	if i := slices.IndexFunc(s.Slurm.Options, func(option string) bool { return !strings.HasPrefix(option, "-") }); i >= 0 {
		slurm.failAt(slurm.at.Key("options").Item(i), `write each of sbatch's options as one word with its value, as in "--time=30"`)
	}
	if s.Size() > maxPoints {
		top.failf("program", "the study asks for %d simulations, and the limit is %d; split it", s.Size(), maxPoints)
	}
	return s, top.fault
}

func timeout(top table) time.Duration {
	if !top.has("timeout") {
		return defaultTimeout
	}
	limit, err := time.ParseDuration(top.word("timeout"))
	if err != nil || limit <= 0 {
		top.failf("timeout", `timeout must be a time such as "90s", "10m" or "2h"`)
	}
	return limit
}

// names are those of one list so far.
type names map[string]bool

func (n names) claim(t table, name string) string {
	if name == "" {
		t.failf("name", `%s needs a name; add name = "..."`, t.title)
	} else if n[name] {
		t.failf("name", "another %s is named %q; give each its own name", t.title, name)
	}
	n[name] = true
	return name
}

// A setting is one key that stands for a flag.
type setting struct {
	key, flag string
	values    []string
	// sweeps says that a flag which takes one value was given a list.
	sweeps bool
}

func (s setting) with(values ...string) (flags []string) {
	for _, value := range values {
		flags = append(flags, "--"+s.flag+"="+value)
	}
	return flags
}

// settings reads every key but the table's own. A key may have _ where its flag has -.
func (f Flags) settings(t table, own ...string) (settings []setting) {
	for _, key := range t.keys() {
		if slices.Contains(own, key) {
			continue
		}
		s := setting{key: key, flag: strings.ReplaceAll(key, "_", "-")}
		flag, known := f[s.flag]
		if !known {
			for _, name := range slices.Sorted(maps.Keys(f)) {
				own = append(own, strings.ReplaceAll(name, "-", "_"))
			}
			t.unknown(key, own)
			return nil
		}
		s.values = t.words(key)
		for index, value := range s.values {
			if err := flag.Check(value); err != nil {
				t.failAt(t.at.Key(key).Item(index), "%s: %v", key, err)
			}
		}
		if _, list := t.values[key].([]any); list && !flag.List {
			if s.sweeps = true; len(s.values) == 0 {
				t.failf(key, "%s is an empty list; give it a value, or leave it out", key)
			}
		}
		settings = append(settings, s)
	}
	return settings
}

// fixed reads the flags of a table that cannot sweep.
func (f Flags) fixed(t table, own ...string) (flags []string) {
	for _, s := range f.settings(t, own...) {
		if s.sweeps {
			t.failf(s.key, "%s takes one value here; a list of them belongs in a [[scenario]] or a [[variant]]", s.key)
		}
		flags = append(flags, s.with(s.values...)...)
	}
	return flags
}

func (f Flags) program(t table, taken names, shared []Input) Program {
	p := Program{Part: Part{Flags: f.fixed(t, "name", "sources", "reads", "input")}, Sources: t.words("sources"), Reads: t.words("reads")}
	if p.Name = t.word("name"); len(p.Sources) == 0 {
		p.Sources = []string{p.Name}
	}
	p.Name = taken.claim(t, cmp.Or(p.Name, p.Sources[0]))
	if p.Inputs = f.inputs(t, "[[program.input]]"); p.Inputs == nil {
		p.Inputs = shared
	}
	if p.Inputs == nil {
		p.Inputs = []Input{{Part: Part{Name: Default}}}
	}
	return p
}

func (f Flags) inputs(parent table, title string) (inputs []Input) {
	if slices.ContainsFunc(parent.items("input"), isText) {
		parent.failf("input", `an input is a table, as in input = [{ args = ["100"] }, { stdin = "large.txt" }]`)
	}
	taken := names{}
	for _, t := range parent.tables("input", title) {
		input := Input{Part{Flags: f.fixed(t, "name", "args")}, t.words("args")}
		if lone, ok := t.values["args"].(string); ok && strings.ContainsAny(lone, " \t") {
			t.failf("args", `write args as a list with an item for each argument, as in ["-n", "100"]`)
		}
		input.Name = taken.claim(t, cmp.Or(t.word("name"), strings.Join(input.Args, " "), t.word("stdin")))
		inputs = append(inputs, input)
	}
	return inputs
}

func isText(item any) bool {
	_, text := item.(string)
	return text
}

// parts reads variants or scenarios. One that sweeps becomes a part for each combination of values.
func (f Flags) parts(tables []table) (all []Part) {
	taken := names{}
	for _, t := range tables {
		parts := []Part{{Name: t.word("name")}}
		for _, s := range f.settings(t, "name") {
			if len(all)+len(parts)*len(s.values) > maxPoints {
				t.failf(s.key, "with %s there are more than %d simulations, which is the limit; split the study", s.key, maxPoints)
				return nil
			}
			parts = s.apply(parts)
		}
		for _, part := range parts {
			taken.claim(t, part.Name)
		}
		all = append(all, parts...)
	}
	if all == nil {
		return []Part{{Name: Default}}
	}
	return all
}

func (s setting) apply(parts []Part) (applied []Part) {
	for _, part := range parts {
		if !s.sweeps {
			applied = append(applied, Part{part.Name, slices.Concat(part.Flags, s.with(s.values...))})
			continue
		}
		for _, value := range s.values {
			applied = append(applied, Part{strings.TrimSpace(part.Name + " " + s.key + "=" + value), slices.Concat(part.Flags, s.with(value))})
		}
	}
	return applied
}

func (s *Study) baseline(t table) Setup {
	t.allow("variant", "scenario")
	if len(t.values) == 0 && t.fault == nil {
		return Setup{s.Variants[0].Name, s.Scenarios[0].Name}
	}
	among := func(key string, parts []Part) string {
		var known []string
		for _, part := range parts {
			known = append(known, part.Name)
		}
		name := t.word(key)
		if t.has(key) && !slices.Contains(known, name) {
			t.failf(key, "the study has no %s %q%s", key, name, spell.Hint(name, known))
		}
		return name
	}
	return Setup{among("variant", s.Variants), among("scenario", s.Scenarios)}
}
