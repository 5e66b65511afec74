package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestServeRefusesUnsafeOrUselessSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"serve --addr :0":                        "--api-keys",
		"serve --addr 0.0.0.0:0":                 "--open",
		"serve --addr 8080":                      "HOST:PORT",
		"serve --api-keys hunter2":               "shorter than 16",
		"serve --workers 0":                      "no job would ever run",
		"serve --max-queue 0":                    "above zero",
		"serve --retention -1h":                  "negative",
		"serve --max-upload lots":                "such as 500MB",
		"worker":                                 "--database",
		"worker --addr 127.0.0.1:0 --database x": "share their blobs",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel() // so that a server which does start stops again
		var stderr strings.Builder
		code := Run(ctx, strings.Fields(line), Env{Stdout: io.Discard, Stderr: &stderr})
		wantCode := exitUsage
		if strings.Contains(line, "--database") { // storage's own check
			wantCode = exitFailed
		}
		if code != wantCode || !strings.Contains(stderr.String(), want) || strings.Contains(stderr.String(), "hunter2") {
			t.Errorf("%s: exit %d with %q, want %q", line, code, stderr.String(), want)
		}
	}
}

func TestServeTakesVariablesUnderFlagsAndStopsCleanly(t *testing.T) {
	const key = "0123456789abcdef"
	t.Setenv("UNMIX_ADDR", "not an address")
	t.Setenv("UNMIX_DATA_DIR", t.TempDir())
	t.Setenv("UNMIX_API_KEYS", "another-key-of-some-length, "+key+"\n")
	t.Setenv("UNMIX_MAX_UPLOAD", "10B")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	logs, stderr := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		defer stderr.Close()
		exit <- Run(ctx, []string{"serve", "--addr", "127.0.0.1:0"}, Env{Stdout: io.Discard, Stderr: stderr})
	}()
	var first struct{ Msg, Addr string }
	line, _ := bufio.NewReader(logs).ReadBytes('\n')
	if err := json.Unmarshal(line, &first); err != nil || first.Msg != "listening" {
		t.Fatalf("the log begins %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, logs) }()

	for _, c := range []struct {
		key, body string
		want      int
	}{{"wrong", "1", 401}, {key, "", 400}, {key, "more than ten bytes", 413}} {
		request, err := http.NewRequest(http.MethodPost, "http://"+first.Addr+"/inspect", strings.NewReader(c.body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+c.key)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%+v: got %d", c, response.StatusCode)
		}
	}
	if stop(); <-exit != 0 {
		t.Error("a stop is not a failure")
	}
}
