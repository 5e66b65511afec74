//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	root = "../.."
	// patience bounds every wait. It only turns a hang into a failure, so it is generous.
	patience = 90 * time.Second
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "unmix-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "unmix")
	m.Run()
}

var build = sync.OnceValue(func() error {
	// go test keeps a result until a folder that the test has read changes, so read them all.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if path != root && strings.HasPrefix(entry.Name(), ".") && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-ldflags=-w", "-o", binary, root).CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
})

// need returns the path of the first of these programs that is installed.
func need(t *testing.T, programs ...string) string {
	t.Helper()
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	if os.Getenv("UNMIX_TEST_NO_SKIP") != "" {
		t.Fatalf("%s is not installed", programs[0])
	}
	t.Skipf("%s is not installed", programs[0])
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

var portsTaken atomic.Int32
var firstPort = 10000 + rand.IntN(10000)

// freePorts returns the first of n free ports in a row. They lie below the range that the system
// hands out, so they stay free while their server restarts.
func freePorts(n int) int {
	for {
		first := firstPort + int(portsTaken.Add(int32(n))) - n
		free := 0
		for port := first; port < first+n; port++ {
			if listener, err := net.Listen("tcp", loopback(port)); err == nil {
				listener.Close()
				free++
			}
		}
		if free == n {
			return first
		}
	}
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

// A process is a program that a test can signal and start again. It ends with the test, which
// shows its log on failure.
type process struct {
	t       *testing.T
	command []string
	ready   func() bool
	last    syscall.Signal // ends it at the end of the test
	log     *os.File
	cmd     *exec.Cmd
	exited  chan struct{}
}

func launch(t *testing.T, last syscall.Signal, ready func() bool, command ...string) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	p := &process{t: t, command: command, ready: ready, last: last, log: log}
	t.Cleanup(p.finish)
	p.start()
	return p
}

func (p *process) start() {
	p.t.Helper()
	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Stdout, cmd.Stderr = p.log, p.log
	cmd.Env = append(environment(), "AWS_ACCESS_KEY_ID=unmix", "AWS_SECRET_ACCESS_KEY=unmix-secret")
	must(p.t, cmd.Start())
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // wait reports the exit code
		close(exited)
	}()
	await(p.t, p.command[0]+" to start", func() bool { return !p.running() || p.ready() })
	if !p.running() {
		p.t.Fatalf("%s: %s", p.command[0], cmd.ProcessState)
	}
}

// environment leaves out the settings of whoever runs the tests, which may name real storage.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "UNMIX_") || strings.HasPrefix(variable, "AWS_") || strings.HasPrefix(variable, "PG")
	})
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

// wait returns the exit code.
func (p *process) wait() int {
	p.t.Helper()
	await(p.t, p.command[0]+" to exit", func() bool { return !p.running() })
	return p.cmd.ProcessState.ExitCode()
}

// stop ends the process without giving it time to tidy up.
func (p *process) stop() {
	p.t.Helper()
	p.signal(p.last)
	p.wait()
}

func (p *process) finish() {
	if p.cmd != nil && p.running() {
		p.stop()
	}
	p.log.Close()
	if p.t.Failed() {
		log, _ := os.ReadFile(p.log.Name())
		p.t.Logf("the log of %q ends:\n%s", p.command, log[max(0, len(log)-3000):])
	}
}
