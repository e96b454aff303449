package trace

// This file has the kinds of dependence, and the models that say which count.

// A Dependence is one of the three kinds of conflict between two accesses.
type Dependence uint8

// The kinds of dependence. They are bits, so a Dependence also serves as a set.
const (
	Flow Dependence = 1 << iota
	Anti
	Output
	AnyDependence = Flow | Anti | Output
)

func (d Dependence) String() string {
	return map[Dependence]string{Flow: "flow", Anti: "anti", Output: "output"}[d]
}

// MarshalText gives the kind's name in JSON.
func (d Dependence) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// A Model says which dependences of a trace count.
type Model uint8

const (
	// Exact sees registers, every read before a write, and the ends of objects' lives.
	Exact Model = iota
	// Larus1990 sees only what the paper's simulator could.
	Larus1990
)

// ModelNames is indexed by Model.
var ModelNames = []string{"exact", "1990"}

// Adapt fits a step's instruction to the model, and says whether anything is left of it.
func (m Model) Adapt(p *Program, in *Instruction) bool {
	if m == Exact {
		return true
	}
	switch in.Kind {
	case Use, Define, Copy, Clear, Send, Receive, Free:
		return false
	case Read, Write:
		return !p.Sites[in.A].Register
	case Release:
		in.Kind = Write
	}
	return true
}
