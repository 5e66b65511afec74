//nolint:bodyclose // decode and copyTo close every body
package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/unmix-dev/unmix/api/client"
)

// localServer is where 'unmix serve' listens by default.
const localServer = "http://127.0.0.1:8080"

// A serverCommand is the body of a command that needs a server.
type serverCommand func(ctx context.Context, api *client.Client, args []string) error

func (s *serverFlags) run(body serverCommand) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		api, err := s.connect(localServer)
		if err != nil {
			return err
		}
		return body(cmd.Context(), api, args)
	}
}

func newJobs(env Env) *cobra.Command {
	var (
		server serverFlags
		status string
		limit  int
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List and manage the jobs on a server",
		Args:  cobra.NoArgs,
		RunE: server.run(func(ctx context.Context, api *client.Client, _ []string) error {
			jobs, err := listJobs(ctx, api, client.Status(status), limit)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(env.Stdout, jobs)
			}
			return printJobs(env.Stdout, jobs)
		}),
	}
	server.add(cmd.PersistentFlags(), "The server's `URL`; "+localServer+" by default.")
	cmd.Flags().StringVar(&status, "status", "", "List only queued, running, succeeded, failed or canceled jobs.")
	complete(cmd, "status", "queued", "running", "succeeded", "failed", "canceled")
	cmd.Flags().IntVar(&limit, "limit", 20, "The most jobs to list, newest first.")
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print the jobs as JSON.")

	forEach := func(use, short string, call func(*client.Client, context.Context, client.ID, ...client.RequestEditorFn) (*http.Response, error)) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: needs(1, "name a job by its id"),
			RunE: server.run(func(ctx context.Context, api *client.Client, ids []string) error {
				for _, id := range ids {
					if err := copyTo(io.Discard)(call(api, ctx, id)); err != nil {
						return err
					}
				}
				return nil
			})}
	}
	cmd.AddCommand(
		newShow(env, &server),
		newFetch(env, &server),
		forEach("cancel ID...", "Cancel jobs", (*client.Client).CancelJob),
		forEach("delete ID...", "Delete jobs and their data", (*client.Client).DeleteJob),
	)
	return cmd
}

func newShow(env Env, server *serverFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Print a job as JSON",
		Args:  cobra.ExactArgs(1),
		RunE: server.run(func(ctx context.Context, api *client.Client, ids []string) error {
			job, err := decode[client.Job](api.GetJob(ctx, ids[0], nil))
			if err != nil {
				return err
			}
			return writeJSON(env.Stdout, job)
		}),
	}
}

func newFetch(env Env, server *serverFlags) *cobra.Command {
	var (
		o     outputs
		quiet bool
	)
	cmd := &cobra.Command{
		Use:   "fetch ID -o OUT",
		Short: "Wait for a job and save its results",
		Args:  cobra.ExactArgs(1),
		RunE: server.run(func(ctx context.Context, api *client.Client, ids []string) error {
			if err := o.check(env, nil); err != nil {
				return err
			}
			job, err := decode[client.Job](api.GetJob(ctx, ids[0], nil))
			if err != nil {
				return err
			}
			r, report := &remote{api, job}, newReporter(env, quiet)
			defer report.clear()
			if err := r.await(ctx, report); err != nil {
				return err
			}
			return o.write(ctx, env, nil, r)
		}),
	}
	o.addFlags(cmd)
	o.addModelFlag(cmd)
	addQuietFlag(cmd, &quiet)
	return cmd
}

func listJobs(ctx context.Context, api *client.Client, status client.Status, limit int) ([]client.Job, error) {
	const longestPage = 1000
	var params client.ListJobsParams
	if status != "" {
		params.Status = &status
	}
	jobs := []client.Job{}
	for {
		params.Limit = new(min(limit-len(jobs), longestPage))
		page, err := decode[client.JobPage](api.ListJobs(ctx, &params))
		if err != nil {
			return nil, err
		}
		if jobs = append(jobs, page.Jobs...); page.NextCursor == "" || len(jobs) >= limit {
			return jobs, nil
		}
		params.Cursor = &page.NextCursor
	}
}

func printJobs(w io.Writer, jobs []client.Job) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATUS\tALGORITHM\tINPUT\tCREATED\tNAME")
	for _, job := range jobs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d × %d\t%s\t%s\n", job.ID, job.Status, job.Algorithm,
			job.Input.Samples, job.Input.Channels, job.CreatedAt.Local().Format(time.DateTime), printable(job.Name))
	}
	return table.Flush()
}
