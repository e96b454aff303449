// This file is what a language must supply to become a kernel.

package jupyter

import "context"

// Handler gives cells their meaning. Its methods are called one at a time. An
// interrupt or a shutdown cancels their context, and they should then return soon.
// A panic is reported to the client as an error, and the kernel carries on.
//
// Positions in code are byte offsets.
type Handler interface {
	// Execute runs a cell. Return an [*Error] to choose how a failure is shown.
	// It also evaluates a request's user expressions, whose value is the last
	// thing given to [Output.Result] or [Output.Display].
	Execute(ctx context.Context, code string, out *Output) error

	// Complete offers ways to go on from the cursor.
	Complete(ctx context.Context, code string, cursor int) Completion

	// Inspect describes what is at the cursor, or returns nil.
	Inspect(ctx context.Context, code string, cursor int, detailed bool) Bundle

	// IsComplete tells a console whether to run the code or ask for another line.
	IsComplete(ctx context.Context, code string) Completeness
}

// Completion offers each of Matches as a replacement for code[Start:End].
type Completion struct {
	Matches    []string
	Start, End int
}

// Completeness says whether code is ready to run.
type Completeness string

const (
	Complete   Completeness = "complete"
	Incomplete Completeness = "incomplete" // more lines are needed
	Invalid    Completeness = "invalid"    // more lines would not help
	Unknown    Completeness = "unknown"
)

// Info is how the kernel introduces itself.
type Info struct {
	Implementation string   `json:"implementation"`
	Version        string   `json:"implementation_version"`
	Banner         string   `json:"banner"`
	Language       Language `json:"language_info"`
}

// Language tells clients how to highlight and export cells.
type Language struct {
	Name           string `json:"name"`
	Version        string `json:"version"`
	MIMEType       string `json:"mimetype"`
	FileExtension  string `json:"file_extension"` // with its dot
	PygmentsLexer  string `json:"pygments_lexer,omitempty"`
	CodeMirrorMode string `json:"codemirror_mode,omitempty"`
}
