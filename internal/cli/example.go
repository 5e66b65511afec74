package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/unmix-dev/unmix/internal/example"
	"github.com/unmix-dev/unmix/internal/format"
)

func newExample(env Env) *cobra.Command {
	var out destination
	long := "Generate a recording to try. NAME is one of these, by default the first:\n"
	for _, kind := range example.Kinds() {
		long += fmt.Sprintf("\n  %-7s %s", kind.Name, kind.Summary)
	}
	cmd := &cobra.Command{
		Use:       "example [NAME] -o OUT",
		Short:     "Generate a recording to try",
		Long:      long,
		Example:   "  unmix example -o mix.wav\n  unmix example eeg -o eeg.edf",
		ValidArgs: example.Names(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := example.Get(strings.Join(args, ""))
			if err != nil {
				return usageError{err}
			}
			if err := out.resolve(env, e.Format); err != nil {
				return err
			}
			return save(cmd.Context(), env, out.path, func(w io.Writer) error { return format.Write(w, out.format, e.Table) })
		},
	}
	out.addFlags(cmd, "The `file` for the recording, or - for standard output.")
	return cmd
}
