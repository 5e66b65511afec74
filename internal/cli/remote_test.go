package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/api/client"
)

const testKey = "a-key-for-this-test"

// startServer serves from a temporary folder until the test ends, and returns the flags that reach it.
func startServer(t *testing.T) string {
	t.Helper()
	spec := []byte(contents(t, "../../openapi.yaml"))
	log, logged := io.Pipe()
	args := []string{"serve", "--addr", "127.0.0.1:0", "--data-dir", t.TempDir(), "--api-keys", testKey, "--drain-time", "1s"}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer logged.Close()
		Run(t.Context(), args, Env{Stdout: io.Discard, Stderr: logged, OpenAPI: spec})
	}()
	t.Cleanup(func() { <-stopped })
	var line struct{ Addr string }
	for lines := json.NewDecoder(log); line.Addr == ""; {
		if err := lines.Decode(&line); err != nil {
			t.Errorf("the server did not start: %v", err)
			break
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return " --server http://" + line.Addr + " --api-key " + testKey
}

func listed(t *testing.T, flags string) (jobs []client.Job) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, "jobs --json "+flags).stdout), &jobs); err != nil {
		t.Fatal(err)
	}
	return jobs
}

func TestAServerGivesTheSameBytes(t *testing.T) {
	server := startServer(t)
	inFolder(t)
	succeed(t, "example eeg -o eeg.edf")
	succeed(t, "separate waves.csv -o mono-{}.wav")
	for _, line := range []string{
		"separate waves.csv -o out.csv --model out-model.json --summary out-summary.json --plot out.svg --plot history=out-history.svg --plot components=out.png",
		"separate waves.csv -o out-{}.npy --components 2,0 --start 5 --stop 500 --seed 3 --algorithm fastica --plot mixtures=out.svg",
		"separate eeg.edf -o out.edf --exclude 0,3 --channels Fp1,Fp2 --channels 4-7 --highpass 2 --algorithm fastica",
		"separate mono-0.wav mono-2.wav -o out.json --keep 1",
		"separate waves.csv --n-components 9",
		"inspect waves.csv --sample-rate 9",
		"inspect eeg.edf --json",
	} {
		var results [2]map[string]string
		for i, where := range []string{"", server} {
			got := runWith(t.Context(), nil, line+where)
			results[i] = map[string]string{"code": strconv.Itoa(got.code), "stdout": got.stdout}
			for message := range strings.Lines(got.stderr) {
				if !strings.HasPrefix(message, "Started job") {
					results[i]["stderr"] += message
				}
			}
			for _, name := range listing(t) {
				if strings.HasPrefix(name, "out") {
					results[i][name] = contents(t, name)
					os.Remove(name)
				}
			}
		}
		if refused := strings.Contains(line, "--n-components 9"); (results[0]["code"] == "0") == refused {
			t.Errorf("unmix %s: %s", line, results[0]["stderr"])
		}
		for name, want := range results[0] {
			if got := results[1][name]; got != want {
				t.Errorf("unmix %s: with a server, %s is\n%.300q, not\n%.300q", line, name, got, want)
			}
		}
	}
}

func TestJobs(t *testing.T) {
	server := startServer(t)
	inFolder(t)
	want := succeed(t, "separate waves.csv"+server).stdout
	succeed(t, "separate waves.csv --seed 1"+server)
	jobs := listed(t, server)
	if len(jobs) != 2 || len(listed(t, "--limit 1"+server)) != 1 || len(listed(t, "--status failed"+server)) != 0 {
		t.Fatalf("listed %+v", jobs)
	}
	id := jobs[1].ID
	if table, shown := succeed(t, "jobs"+server).stdout, succeed(t, "jobs show "+id+server).stdout; !strings.Contains(table, id+"  succeeded") || !strings.Contains(shown, `"waves.csv"`) {
		t.Errorf("%s%s", table, shown)
	}
	if got := succeed(t, "jobs fetch "+id+server).stdout; got != want {
		t.Errorf("fetched %.80q, want %.80q", got, want)
	}
	succeed(t, "jobs cancel "+id+server)
	succeed(t, "jobs delete "+id+server)
	for line, status := range map[string]string{"jobs show " + id + server: "404", "jobs" + server + "-wrong": "401"} {
		if got := runWith(t.Context(), nil, line); got.code != exitFailed || !strings.Contains(got.stderr, status) {
			t.Errorf("unmix %s: %+v", line, got)
		}
	}
}

// onWrite calls a function at each write.
type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestInterruptionEndsTheFit(t *testing.T) {
	server := startServer(t)
	inFolder(t)
	for _, where := range []string{"", server} {
		// The first message comes just before the wait for the fit.
		ctx, interrupt := context.WithCancel(t.Context())
		line := "separate waves.csv -o out.csv --patience 0 --max-epochs 1000000" + where
		if code := Run(ctx, strings.Fields(line), Env{Stdout: io.Discard, Stderr: onWrite(interrupt)}); code != exitInterrupted || len(listing(t)) != 1 {
			t.Errorf("unmix %s: exit code %d, leaving %v", line, code, listing(t))
		}
	}
	id := listed(t, server)[0].ID
	if got := runWith(t.Context(), nil, "jobs fetch "+id+server); got.code != exitFailed || !strings.Contains(got.stderr, "was canceled") {
		t.Errorf("%+v", got)
	}
}
