// Package cli is the unmix command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/unmix-dev/unmix/separation/notice"
)

// Env is what a command has of its process.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	OpenAPI        []byte // the API's description, which the server publishes
}

// Exit codes.
const (
	exitFailed      = 1 // a file, the network or the server failed
	exitUsage       = 2 // the command line is wrong
	exitRefused     = 3 // the data or the parameters cannot give a result
	exitInterrupted = 130
)

// A usageError is a fault in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run carries out one command line and returns its exit code. Ctrl-C or SIGTERM cancels the
// command's context, and a second one ends the process.
func Run(ctx context.Context, args []string, env Env) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	root := newRoot(env)
	root.SetArgs(args)
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteContextC(ctx)

	_, misused := errors.AsType[usageError](err)
	_, refused := errors.AsType[*notice.Refusal](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))):
		fmt.Fprintln(env.Stderr, "unmix: interrupted")
		return exitInterrupted
	case misused || !parsed:
		fmt.Fprintf(env.Stderr, "unmix: %s\nSee '%s --help'.\n", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(env.Stderr, "unmix:", printable(err.Error()))
	if refused {
		return exitRefused
	}
	return exitFailed
}

func newRoot(env Env) *cobra.Command {
	root := &cobra.Command{
		Use:   "unmix",
		Short: "Separate mixed signals into their sources",
		Example: `  unmix example -o mix.wav
  unmix separate mix.wav -o voices.wav --plot voices.png
  unmix serve`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	root.SetVersionTemplate("unmix {{.Version}}\n")
	// Messages spell parameters as the API does, so --n_components must work too.
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(flagName(name))
	})
	root.AddCommand(newServe(env), newWorker(env), newSeparate(env), newInspect(env), newApply(env), newJobs(env), newExample(env), newVersion(env))
	return root
}

func newVersion(env Env) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(env.Stdout, "unmix", version())
			return err
		},
	}
}

// version is the tag or commit that the Go tool stamped on the build.
func version() string {
	stamp := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		stamp = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", stamp, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
