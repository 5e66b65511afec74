package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// printable keeps text from a file or a server from steering the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// A reporter tells the user how a fit is going, on standard error.
type reporter struct {
	w     io.Writer
	quiet bool
	live  bool // whether progress is shown, on a line that is written over
	shown time.Time
	width int // of that line
}

func newReporter(env Env, quiet bool) *reporter {
	return &reporter{w: env.Stderr, quiet: quiet, live: !quiet && isTerminal(env.Stderr)}
}

func (r *reporter) progress(algorithm string, epoch, maxEpochs int, smi float64) {
	const interval = 100 * time.Millisecond
	if !r.live || time.Since(r.shown) < interval {
		return
	}
	line := fmt.Sprintf("%s: epoch %d of at most %d, SMI %.4g", algorithm, epoch, maxEpochs, smi)
	if epoch == 0 {
		line = algorithm + ": starting"
	}
	r.shown, r.width = time.Now(), max(r.width, len(line))
	fmt.Fprintf(r.w, "\r%-*s", r.width, line)
}

func (r *reporter) clear() {
	if r.width > 0 {
		fmt.Fprintf(r.w, "\r%*s\r", r.width, "")
		r.width = 0
	}
}

func (r *reporter) warn(message string) {
	r.clear()
	fmt.Fprintln(r.w, "warning:", printable(message))
}

func (r *reporter) say(format string, args ...any) {
	r.clear()
	if !r.quiet {
		fmt.Fprintln(r.w, printable(fmt.Sprintf(format, args...)))
	}
}

func (r *reporter) finished(algorithm string, components, epochs int, stopReason string, smi float64) {
	r.say("Found %d sources with %s, which stopped at epoch %d (%s) with SMI %.4g.", components, algorithm, epochs, stopReason, smi)
}
