package command

// This file sends a result where the flags say: to the screen, as JSON or CSV, or to a file.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
)

type outputFlags struct {
	json, csv bool
	file      string
}

func (o *outputFlags) declare(flags *pflag.FlagSet, ownsOutput bool) {
	flags.BoolVar(&o.json, "json", false, "print JSON, for programs")
	flags.BoolVar(&o.csv, "csv", false, "print the table as CSV")
	if !ownsOutput {
		flags.StringVarP(&o.file, "output", "o", "", "write a `FILE`: .html, .json, .csv, .md, .tex or .txt, or the chart as .svg, .pdf or .png")
	}
}

func (o *outputFlags) wantsCSV() bool { return o.csv || extensionOf(o.file) == ".csv" }

// check finds a bad flag before a long run and not after it.
func (o *outputFlags) check() error {
	if o.json && o.csv {
		return errors.New("choose one of --json and --csv")
	}
	if o.file == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Dir(o.file)); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.file, err)
	}
	if extensionOf(o.file) == ".json" {
		return nil
	}
	if _, err := render.ForFile(o.file); err != nil {
		return fmt.Errorf("%w .json", err)
	}
	return nil
}

func (c *Call) present(result *Result) error {
	o := &c.output
	if o.file != "" {
		if err := c.save(result, o.file); err != nil {
			return fmt.Errorf("cannot write %s: %w", o.file, err)
		}
	}
	notices := c.notices(result)
	if !o.json && !o.csv {
		if o.file != "" {
			return c.Screen.Show(doc.New("", append(notices, doc.Plain("Wrote ").Code(o.file))...))
		}
		return c.show(result)
	}
	for _, notice := range notices {
		if n, ok := notice.(doc.Notice); ok {
			c.Screen.Warn(n.Text.String())
		}
	}
	if c.printed != nil {
		c.Screen.Warn("the program printed:\n" + c.printed.String())
	}
	if o.json {
		return c.writeJSON(c.Screen.Text(), result)
	}
	return c.write(c.Screen.Text(), result, render.CSV)
}

func (c *Call) show(result *Result) error {
	d, err := c.document(result, true)
	if err != nil {
		return err
	}
	if n := c.Session.notebook; n != nil && !result.unrecorded && !c.wrote {
		n.shown.add(quoted(c.Line), d)
	}
	return c.Screen.Show(d)
}

func (c *Call) write(w io.Writer, result *Result, renderer render.Renderer) error {
	d, err := c.document(result, false)
	if err != nil {
		return err
	}
	return renderer(w, d)
}

func (c *Call) save(result *Result, name string) error {
	file, err := pendingFile(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if extensionOf(name) == ".json" {
		err = c.writeJSON(file, result)
	} else {
		renderer, _ := render.ForFile(name) // checked already
		err = c.write(file, result, renderer)
	}
	if err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func (c *Call) writeJSON(w io.Writer, result *Result) error {
	compact, err := c.view.json(result, c.subjects)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := json.Indent(&text, compact, "", "  "); err != nil {
		return err
	}
	_, err = text.WriteTo(w)
	return err
}

// notices say what was wrong with the runs behind an answer, and what they printed if that was asked for.
func (c *Call) notices(result *Result) (blocks []doc.Block) {
	for _, run := range result.native {
		blocks = append(blocks, reports.Outcome(run.Program, run.Outcome)...)
	}
	for _, subject := range c.subjects {
		blocks = append(blocks, reports.Outcome(subject.Program.Name, subject.Outcome)...)
	}
	if c.printed != nil {
		blocks = append(blocks, c.printed.blocks()...)
	}
	return blocks
}

func (c *Call) document(result *Result, brief bool) (*doc.Document, error) {
	d, err := c.view.document(result, brief, c.subjects)
	if err != nil {
		return nil, err
	}
	d.Blocks = slices.Concat(c.notices(result), d.Blocks)
	d.Provenance = doc.Facts{}.With("Command", doc.Code("headroom "+quoted(c.Line)))
	if c.defaulted {
		d.Provenance = d.Provenance.With("Program", doc.Code(quoted(c.Session.notebook.last.words())))
	}
	d.Provenance = d.Provenance.With("headroom", doc.Plain(buildVersion()))
	if tools := c.Session.tools; tools != nil {
		d.Provenance = d.Provenance.With("LLVM", doc.Plainf("%d", tools.Major))
	}
	if result.machine != nil {
		d.Provenance = d.Provenance.With("Machine", reports.Machine(result.machine))
	} else if len(c.subjects) > 0 {
		d.Provenance = d.Provenance.With("Machine", reports.Machine(c.subjects[0].Machine))
	}
	return d, nil
}

func quoted(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'\\$&|;<>()*?#`") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
