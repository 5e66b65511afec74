package cli

import (
	"github.com/spf13/cobra"
)

func newSeparate(env Env) *cobra.Command {
	var (
		o      outputs
		server serverFlags
		quiet  bool
		flags  = jobFlags{}
	)
	cmd := &cobra.Command{
		Use:   "separate FILE... -o OUT",
		Short: "Separate a recording into its sources",
		Long: `Separate a recording into its sources.

FILE is delimited text, JSON, NPY, WAV, FLAC, EDF or BDF, gzipped or not, or - for standard input.
Several files are one mono file for each microphone.`,
		Example: `  unmix separate mix.wav -o voice-{}.wav
  unmix separate eeg.edf --model model.json --plot components=components.png
  unmix separate eeg.edf --exclude 0 -o clean.edf`,
		Args: needs(1, "name the recording to separate, or - for standard input"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			api, err := server.connect("")
			if err != nil {
				return err
			}
			if err := o.check(env, paths); err != nil {
				return err
			}
			report := newReporter(env, quiet)
			defer report.clear()
			var f fitted
			if api == nil {
				f, err = fitLocally(cmd.Context(), env, paths, flags, &o, report)
			} else {
				f, err = fitRemotely(cmd.Context(), env, api, paths, flags, &o, report)
			}
			if err != nil {
				return err
			}
			return o.write(cmd.Context(), env, paths, f)
		},
	}
	o.addFlags(cmd)
	o.addModelFlag(cmd)
	addQuietFlag(cmd, &quiet)
	server.add(cmd.Flags(), "Run the job on the server at this `URL`.")
	flags.addAll(cmd)
	return cmd
}

func addQuietFlag(cmd *cobra.Command, quiet *bool) {
	cmd.Flags().BoolVarP(quiet, "quiet", "q", false, "Print only warnings and errors.")
}

// needs asks for at least n arguments.
func needs(n int, message string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < n {
			return usagef("%s", message)
		}
		return nil
	}
}
