package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/unmix-dev/unmix/internal/analysis"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/notice"
)

func newApply(env Env) *cobra.Command {
	var (
		o     outputs
		quiet bool
		flags = jobFlags{}
	)
	cmd := &cobra.Command{
		Use:   "apply MODEL FILE... -o OUT",
		Short: "Apply a saved model to a recording",
		Long: `Apply a saved model to a recording, with no new fit.

MODEL comes from 'unmix separate --model' or from the API. Channels are matched by name where both
have names, and otherwise by place.`,
		Example: `  unmix apply model.json tuesday.edf -o sources.csv
  unmix apply model.json tuesday.edf --exclude 0 -o clean.edf`,
		Args: needs(2, "name a model and the recording to apply it to"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if o.plotsHistory() {
				return usagef("a saved model has no history; plot that with 'unmix separate'")
			}
			if err := o.check(env, paths); err != nil {
				return err
			}
			model, err := interruptible(cmd.Context(), func() (*separation.Model, error) { return readModel(env, paths[0]) })
			if err != nil {
				return err
			}
			file, err := readRecording(cmd.Context(), env, paths[1:], flags[layoutParam])
			if err != nil {
				return err
			}
			separated, err := analysis.Match(model, file, nil, flags.over(file))
			if err != nil {
				return err
			}
			warnAll(newReporter(env, quiet), separated.Warnings())
			return o.write(cmd.Context(), env, paths, &local{Separated: separated})
		},
	}
	o.addFlags(cmd)
	flags.addLayout(cmd)
	flags.add(cmd, "", separation.Param{Name: "channels", Type: "list", Help: "The columns that stand for the model's channels, in its order, by name or number"})
	flags.add(cmd, "", separation.Param{Name: "sample_rate", Type: "number", Help: "In hertz. Overrides the file's"})
	addQuietFlag(cmd, &quiet)
	return cmd
}

func readModel(env Env, path string) (*separation.Model, error) {
	data, err := readAll(env, path)
	if err != nil {
		return nil, err
	}
	model, err := decodeModel(bytes.NewReader(data), isCompressed(path))
	if err != nil {
		return nil, notice.Malformed.Errorf("%s is no model that unmix can use: %v; save one with 'unmix separate --model'", path, err)
	}
	return model, nil
}

func decodeModel(r io.Reader, compressed bool) (_ *separation.Model, err error) {
	if compressed {
		if r, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
	}
	var model separation.Model
	// PowerShell's > saves text with a byte order mark.
	if err := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop))).Decode(&model); err != nil {
		return nil, err
	}
	return &model, model.Validate()
}
