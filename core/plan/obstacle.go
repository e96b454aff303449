package plan

// This file names what keeps a pragma from a loop, and the cure.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/trace"
)

// A Pattern is a kind of obstacle.
type Pattern string

// The patterns.
const (
	RandomStream Pattern = "random stream"
	OrderedIO    Pattern = "ordered input or output"
	ReusedBuffer Pattern = "reused buffer"
	Arena        Pattern = "arena or queue"
	Position     Pattern = "position of an extremum"
	Scan         Pattern = "scan"
	ListWalk     Pattern = "list walk"
	Wavefront    Pattern = "wavefront"
	Recurrence   Pattern = "recurrence"
	OldValues    Pattern = "reads old values"
	SharedUpdate Pattern = "update out of reach"
	SharedScalar Pattern = "shared variable"
	EarlyExit    Pattern = "early exit"
	UnknownCall  Pattern = "unknown call"
	Form         Pattern = "form"
	HasPragma    Pattern = "has a pragma"
	Unproved     Pattern = "unproved"
	TooSmall     Pattern = "too small"
	Rejected     Pattern = "rejected by the compiler"
	Unsupported  Pattern = "unsupported"
)

var cures = map[Pattern]string{
	RandomStream: "Seed a generator for each iteration from its counter, which changes the numbers drawn; or draw them all in a loop before this one.",
	OrderedIO:    "Compute into an array, and read or write in a loop of its own.",
	ReusedBuffer: "Declare or allocate the buffer inside the loop, and pass it to the callees that use it.",
	Arena:        "Give each iteration or thread its own part, or count first and place by a prefix sum.",
	Position:     "Keep the value and its position in one struct, with a declare reduction that breaks ties by position.",
	Scan:         "If it is a running sum, use reduction(inscan, ...) with omp scan; or compute the terms in parallel and combine them in a second loop.",
	ListWalk:     "Collect the nodes in an array and loop over that, or make an omp task of each.",
	Wavefront:    "Cut it into tiles, as a rectangular nest of two loops whose body is a tile, which plan can give ordered depend; or run along the diagonals.",
	Recurrence:   "Each iteration needs an earlier one's result: look at the loops inside it, or change the algorithm.",
	OldValues:    "Read from a copy made before the loop, or write to a second array.",
	SharedUpdate: "Update a local variable and store it after the loop; or, if you know its length, name an array section, as in reduction(+:p[0:n]).",
	SharedScalar: "Assign it at the top of each iteration, or declare it there; a result belongs in a local reduction.",
	EarlyExit:    "Run every iteration and reduce to the first that would have left, or use omp cancel.",
	UnknownCall:  "Add the function's source to the program, so that it is traced.",
	Form:         "Write it on a line of its own as for (i = start; i < bound; i += step).",
	HasPragma:    "headroom audit checks the OpenMP pragmas that a program has.",
	Unproved:     "Add an --input on which it makes several trips.",
	TooSmall:     "Plan with an input of the real size, if this one is smaller.",
}

// An Obstacle says why a loop has no pragma.
type Obstacle struct {
	Pattern Pattern `json:"pattern"`
	Reason  string  `json:"reason"`
	Cure    string  `json:"cure,omitempty"`
}

func obstacle(pattern Pattern, format string, args ...any) *Obstacle {
	return &Obstacle{pattern, fmt.Sprintf(format, args...), cures[pattern]}
}

var (
	randomName = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:d?rand(?:om|48)?|seed|p?rng|lcg)(?:[^a-z]|$)`)
	streamName = regexp.MustCompile(`\bstd(?:in|out|err)\b|\bc(?:in|out|err)\b|standard (?:in|out|err)|the file system`)
	streamCall = regexp.MustCompile(`^(?:v?f?printf|f?scanf|f?put[sc]|putchar|f?get[sc]|getchar|getline|fread|fwrite)$`)
	rootName   = regexp.MustCompile(`[\pL_$][\pL\w$]*`)
)

// patternOrder begins with those that are the likeliest cause of a loop's other flows.
var patternOrder = []Pattern{RandomStream, OrderedIO, ListWalk, Arena, Position, Wavefront, Scan, Recurrence}

// blockedBy names the pattern of a loop's flows. Names and shapes suggest it, so it is advice and proves nothing.
func (p *planner) blockedBy(run *run, loop uint32) (found *Obstacle) {
	for _, d := range run.findings[loop].Dependences {
		if !d.Blocks() {
			continue
		}
		o := obstacle(p.patternOf(run, loop, &d), "%s flows from %s to %s in a later iteration", cmp.Or(d.Variable, "a value"), shortly(d.Source), shortly(d.Sink))
		if found == nil || slices.Index(patternOrder, o.Pattern) < slices.Index(patternOrder, found.Pattern) {
			found = o
		}
	}
	return found
}

func shortly(at trace.Position) string {
	at.File = filepath.Base(at.File)
	return at.String()
}

func (p *planner) patternOf(run *run, loop uint32, d *depend.Dependence) Pattern {
	written, read := p.tokensOf(d.Source.File).lines(d.Source.Line, d.Source.Line), p.tokensOf(d.Sink.File).lines(d.Sink.Line, d.Sink.Line)
	name, line := regexp.QuoteMeta(d.Variable), strings.ReplaceAll(written.String(), " ", "")
	shaped := func(pattern string) bool {
		matched, _ := regexp.MatchString(pattern, line) // a name that is no UTF-8 has no shape
		return matched && d.Variable != ""
	}
	site := &p.program.Sites[d.Sinks()[0]]
	_, farthest, _ := d.Distances.Range()
	switch {
	case randomName.MatchString(d.Variable):
		return RandomStream
	case streamName.MatchString(d.Variable) || written.matches(streamCall) && d.Source == d.Sink && !d.Register:
		return OrderedIO
	case shaped(name + `=` + name + `->\w+[;)]`):
		return ListWalk
	case shaped(`\[(?:\+\+`+name+`|`+name+`\+\+)\]|\*`+name+`\+\+`) || !d.Register && site.Update == "" && shaped(name+`(?:\+=|\+\+)`) && !p.inLoop(loop, d.Source):
		return Arena
	case d.Register && shaped(name+`=\w+;`) && read.at(0) == "if" && read.has("<", ">", "<=", ">=") && strings.Contains(strings.ReplaceAll(read.String(), " ", ""), "["+d.Variable+"]"):
		return Position
	case !p.inLoop(loop, d.Source) || farthest != 1:
		return Recurrence
	case site.Element && p.innerLoopWaits(run, loop, d) && shaped(name+`\[\w+[-+]1\]`):
		return Wavefront
	case shaped(name+`[-+*]=|`+name+`=`+name+`[-+*][^*]*;`) && !site.Element || shaped(name+`\[\w+\](?:\+=`+name+`\[\w+-1\];|=`+name+`\[\w+-1\]\+)`):
		return Scan
	}
	return Recurrence
}

func (p *planner) innerLoopWaits(run *run, loop uint32, outer *depend.Dependence) bool {
	for inner, info := range p.program.Loops {
		if info.Parent == loop+1 && slices.ContainsFunc(run.findings[inner].Dependences, func(d depend.Dependence) bool {
			return d.Blocks() && d.Variable == outer.Variable
		}) {
			return true
		}
	}
	return false
}
