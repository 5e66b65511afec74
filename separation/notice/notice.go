// Package notice holds what unmix tells people about their input: warnings, which accompany a
// result, and refusals, which take its place.
package notice

import "fmt"

// A Warning says what was done to the data, or why a result deserves doubt.
type Warning struct {
	Code    string `json:"code"` // stable, in snake case
	Message string `json:"message"`
}

// Warn makes a Warning with a formatted message.
func Warn(code, format string, args ...any) Warning {
	return Warning{code, fmt.Sprintf(format, args...)}
}

// A Kind sorts refusals by what the sender has to change.
type Kind int

// The kinds of refusal.
const (
	Malformed   Kind = iota + 1 // broken in its own format
	Unsupported                 // in a format that unmix does not read
	Unusable                    // well formed, but the data or parameters cannot give a result
	TooLarge                    // past a stated limit
)

// A Refusal is an error that lies in the input. Its message names the cause and the cure.
type Refusal struct {
	Kind    Kind
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Errorf makes a Refusal of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return &Refusal{k, fmt.Sprintf(format, args...)}
}
