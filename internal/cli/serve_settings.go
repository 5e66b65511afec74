package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/unmix-dev/unmix/api"
	"github.com/unmix-dev/unmix/service"
)

const (
	variablesHelp = "Each flag has a variable, such as UNMIX_DATA_DIR for --data-dir. The flag wins."
	minKeyLength  = 16
)

// settings are those of a server or a worker.
type settings struct {
	addr     string
	open     bool
	logLevel slog.Level
	service  service.Config
	api      api.Config
}

func (s *settings) addWorkerFlags(flags *pflag.FlagSet, addr string) {
	c := &s.service
	flags.SortFlags = false
	flags.StringVar(&s.addr, "addr", addr, "address to listen on")
	flags.StringVar(&c.Storage.Dir, "data-dir", "unmix-data", "folder for the database and the uploads")
	flags.StringVar(&c.Storage.Database, "database", "", "postgres:// URL, in place of the folder's database")
	flags.StringVar(&c.Storage.Blobs, "blobs", "", "s3://BUCKET[/PREFIX][?endpoint=URL][&region=REGION], or a folder, for the uploads")
	flags.IntVar(&c.Workers, "workers", runtime.GOMAXPROCS(0), "large jobs to run at once, and as many small ones")
	flags.Var((*byteSize)(&c.MaxMemory), "max-memory", "memory for jobs and uploads together (default 80% of the machine's or container's)")
	flags.DurationVar(&c.MaxJobTime, "max-job-time", time.Hour, "time after which a fit stops with its best model so far")
	flags.DurationVar(&c.Retention, "retention", 0, "delete jobs this long after their end (default never)")
	flags.DurationVar(&c.DrainTime, "drain-time", 25*time.Second, "time for running jobs to end after SIGTERM, before they go back to the queue")
	flags.TextVar(&s.logLevel, "log-level", slog.LevelInfo, "debug, info, warn or error")
}

func (s *settings) addAPIFlags(flags *pflag.FlagSet) {
	s.api.MaxUpload, s.service.MaxDecoded = 4<<30, 8<<30
	flags.StringSliceVar(&s.api.Keys, "api-keys", nil, "keys that clients must send; each sees only its own jobs")
	flags.BoolVar(&s.open, "open", false, "listen beyond loopback without keys, so that whoever connects sees every job")
	flags.StringSliceVar(&s.api.AllowedHosts, "allowed-hosts", nil, "names beside localhost that a loopback server without keys answers to")
	flags.Var((*byteSize)(&s.api.MaxUpload), "max-upload", "largest request")
	flags.Var((*byteSize)(&s.service.MaxDecoded), "max-decoded", "largest recording, once decoded")
	flags.IntVar(&s.service.MaxChannels, "max-channels", 1024, "most channels in a recording")
	flags.IntVar(&s.service.MaxQueue, "max-queue", 10000, "most jobs waiting")
	flags.IntVar(&s.api.RateLimit, "rate-limit", 6000, "requests a minute for each key, or with --open each address; 0 for no limit")
}

// complete fills in what the command line left out, from the environment and the machine.
func (s *settings) complete(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "UNMIX_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// The cause would repeat the value, which may be secret.
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" && !flag.Changed && flag.Value.Set(value) != nil {
			err = errors.Join(err, fmt.Errorf("%s is not a valid %s", variable, flag.Value.Type()))
		}
		value := flag.Value.String()
		switch flag.Value.Type() {
		case "int", "duration":
			if limit := strings.HasPrefix(flag.Name, "max-"); limit && (value == "0" || value == "0s") {
				err = errors.Join(err, fmt.Errorf("--%s must be above zero", flag.Name))
			} else if strings.HasPrefix(value, "-") {
				err = errors.Join(err, fmt.Errorf("--%s cannot be negative", flag.Name))
			}
		}
	})
	if err != nil {
		return usageError{err}
	}
	if s.service.MaxMemory > 0 {
		return nil
	}
	total, err := memlimit.FromSystem()
	if err != nil {
		return fmt.Errorf("the machine's memory is unknown (%w): give --max-memory", err)
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		total = min(total, container)
	}
	s.service.MaxMemory = int64(total / 5 * 4)
	return nil
}

// checkAccess refuses to let the network see jobs, unless that is asked for by name.
func (s *settings) checkAccess() error {
	for i, key := range s.api.Keys {
		if s.api.Keys[i] = strings.TrimSpace(key); len(s.api.Keys[i]) < minKeyLength {
			return fmt.Errorf("API key %d is shorter than %d characters: make one with `openssl rand -hex 24`", i+1, minKeyLength)
		}
	}
	host, _, err := net.SplitHostPort(s.addr)
	if err != nil {
		return fmt.Errorf("--addr must be HOST:PORT, such as 127.0.0.1:8080: %w", err)
	}
	s.api.LocalOnly = len(s.api.Keys) == 0 && !s.open
	if s.api.LocalOnly && !api.IsLoopback(host) {
		return fmt.Errorf("other machines can reach %s: give --api-keys, or --open to let anyone use the server and see every job", s.addr)
	}
	if s.service.Workers == 0 && s.service.Storage.Database == "" {
		return errors.New("with --workers 0 no job would ever run: that is for a cluster, with --database and unmix worker")
	}
	return nil
}

// A byteSize is a flag such as 500MB or 4GiB.
type byteSize int64

func (b *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > math.MaxInt64/2 {
		return errors.New("give a size such as 500MB or 4GiB")
	}
	*b = byteSize(n)
	return nil
}

func (b *byteSize) String() string {
	if *b == 0 {
		return "0" // which the help does not show as a default
	}
	return humanize.IBytes(uint64(*b))
}

func (*byteSize) Type() string { return "size" }
