//go:build unix

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/api/client"
)

const apiKey = "a-key-for-the-tests"

func TestExampleClients(t *testing.T) {
	t.Parallel()
	s := single(t, "--api-keys", apiKey)
	key := []string{"Authorization", "Bearer " + apiKey}
	job := decode[client.Job](t, s.call(http.MethodPost, "/jobs", mixture, append(key, "Prefer", "wait=60")...))
	want := string(s.call(http.MethodGet, pathOf(job)+"/sources", nil, key...))

	clients := map[string]struct{ needs, command []string }{
		"curl":   {[]string{"bash", "curl", "jq"}, []string{"examples/curl/separate.sh"}},
		"python": {[]string{"python3"}, []string{"python3", "examples/python/separate.py"}},
		"go":     {nil, []string{"go", "run", "./examples/go"}},
	}
	for name, example := range clients {
		t.Run(name, func(t *testing.T) {
			for _, program := range example.needs {
				need(t, program)
			}
			run := func(path string) (stdout, stderr string, err error) {
				var out, messages strings.Builder
				cmd := exec.Command(example.command[0], append(example.command[1:], path)...)
				cmd.Dir, cmd.Stdout, cmd.Stderr = root, &out, &messages
				cmd.Env = append(environment(), "UNMIX_URL="+s.url(""), "UNMIX_API_KEY="+apiKey)
				err = cmd.Run()
				return out.String(), messages.String(), err
			}

			if sources, messages, err := run(writeFile(t, "mixture.csv", mixture)); err != nil || sources != want {
				t.Errorf("%v, %s: got %.100q, want %.100q", err, messages, sources, want)
			}
			sources, messages, err := run(writeFile(t, "one.csv", oneChannel))
			if err == nil || sources != "" || !strings.Contains(messages, "two different channels") {
				t.Errorf("a refused upload gave %v, %q and %.100q", err, messages, sources)
			}
		})
	}
}

var oneChannel = []byte("only\n" + strings.Repeat("0.3\n-1.2\n0.8\n2.1\n-0.4\n", 100))

func writeFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
