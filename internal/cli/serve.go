package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/cobra"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/service"
)

const (
	clientPatience = time.Minute
	// lastAnswers is how long requests may go on once the workers have stopped, at the least.
	lastAnswers = 3 * time.Second
)

func newServe(env Env) *cobra.Command {
	var s settings
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the HTTP service, with its page and its workers",
		Long:  "Run the HTTP service, with its page and its workers.\n\n" + variablesHelp,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := s.complete(command.Flags()); err != nil {
				return err
			}
			if err := s.checkAccess(); err != nil {
				return usageError{err}
			}
			return s.run(command.Context(), env, api.New)
		},
	}
	s.addWorkerFlags(command.Flags(), "127.0.0.1:8080")
	s.addAPIFlags(command.Flags())
	return command
}

func newWorker(env Env) *cobra.Command {
	var s settings
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run workers for a cluster, with their metrics and no API",
		Long:  "Run workers for a cluster, with their metrics and no API.\n\n" + variablesHelp,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := s.complete(command.Flags()); err != nil {
				return err
			}
			if s.service.Storage.Database == "" || s.service.Workers == 0 {
				return usagef("a worker needs the cluster's --database and --blobs, and at least one of --workers; on one machine, unmix serve has workers of its own")
			}
			return s.run(command.Context(), env, func(jobs *service.Service, c api.Config) (http.Handler, error) {
				return api.NewProbes(jobs, c), nil
			})
		},
	}
	s.addWorkerFlags(command.Flags(), "127.0.0.1:8081")
	return command
}

// run serves until ctx ends, and then until the running jobs have drained, so that their clients get answers.
func (s *settings) run(ctx context.Context, env Env, newHandler func(*service.Service, api.Config) (http.Handler, error)) error {
	log := slog.New(slog.NewJSONHandler(env.Stderr, &slog.HandlerOptions{Level: s.logLevel}))
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.service.Log, s.service.Registry = log, registry
	s.api.Log, s.api.Registry, s.api.OpenAPI, s.api.Patience = log, registry, env.OpenAPI, clientPatience
	if os.Getenv("GOMEMLIMIT") == "" { // so that garbage cannot take what jobs have reserved
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(s.service.MaxMemory + s.service.MaxMemory/8))
	}

	listener, err := net.Listen("tcp", s.addr)
	if err != nil {
		return fmt.Errorf("%w: choose another --addr", err)
	}
	defer listener.Close()
	ctx, drain := context.WithCancel(ctx)
	defer drain()
	jobs, err := service.Open(ctx, s.service)
	if err != nil {
		return err
	}
	defer jobs.Close()
	defer drain()
	handler, err := newHandler(jobs, s.api)
	if err != nil {
		return err
	}

	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	stopped := make(chan error, 1)
	log.Info("listening", "addr", listener.Addr().String(), "workers", s.service.Workers)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}

	log.Info("draining")
	deadline := time.Now().Add(s.service.DrainTime)
	<-jobs.Drained()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(time.Until(deadline), lastAnswers))
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		log.Warn("cut off requests that outlasted the drain time")
	}
	log.Info("stopped")
	return nil
}
