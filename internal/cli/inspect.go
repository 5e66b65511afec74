package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/unmix-dev/unmix/internal/analysis"
)

func newInspect(env Env) *cobra.Command {
	var (
		server serverFlags
		asJSON bool
		flags  = jobFlags{}
	)
	cmd := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Show how a recording would be read",
		Long:  "Show how a recording would be read. It takes the parameters of 'unmix separate'.",
		Args:  needs(1, "name the recording to inspect, or - for standard input"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			in, err := inspect(cmd.Context(), env, server, paths, flags)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(env.Stdout, in)
			}
			report := newReporter(env, false)
			warnAll(report, in.Warnings)
			if in.Refusal != "" {
				report.warn("This cannot be separated: " + in.Refusal + ".")
			}
			return printInspection(env.Stdout, in)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print what POST /inspect answers.")
	server.add(cmd.Flags(), "Ask the server at this `URL`.")
	flags.addAll(cmd)
	return cmd
}

func inspect(ctx context.Context, env Env, server serverFlags, paths []string, flags jobFlags) (analysis.Inspection, error) {
	api, err := server.connect("")
	if err != nil {
		return analysis.Inspection{}, err
	}
	if api != nil {
		return upload[analysis.Inspection](ctx, env, paths, flags, func(contentType string, body io.Reader) (*http.Response, error) {
			return api.InspectWithBody(ctx, nil, contentType, body)
		})
	}
	file, err := readRecording(ctx, env, paths, flags[layoutParam])
	if err != nil {
		return analysis.Inspection{}, err
	}
	return analysis.Inspect(file, flags.over(file))
}

func printInspection(w io.Writer, in analysis.Inspection) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s, %d samples × %d channels, ", printable(in.Format), in.Samples, in.Channels)
	if in.SampleRate > 0 {
		fmt.Fprintf(table, "%g Hz, %.6g s\n", in.SampleRate, float64(in.Samples)/in.SampleRate)
	} else {
		fmt.Fprintln(table, "no sample rate")
	}

	fmt.Fprintln(table, "\nCHANNEL\tNAME\tUSE\tFIRST VALUES")
	reasons := map[int]string{}
	for _, aside := range in.SetAside {
		if aside.Channel == nil {
			fmt.Fprintf(table, "-\t%s\tset aside: %s\t\n", printable(aside.Name), printable(aside.Reason))
		} else {
			reasons[*aside.Channel] = aside.Reason
		}
	}
	for c, name := range in.ChannelNames {
		use := "fitted"
		if reason, ok := reasons[c]; ok {
			use = "set aside: " + printable(reason)
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t", c, printable(name), use)
		for _, row := range in.Preview {
			if math.IsNaN(float64(row[c])) {
				fmt.Fprintf(table, "%-12s", "-")
			} else {
				fmt.Fprintf(table, "%-11.6g ", row[c])
			}
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
