package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/unmix-dev/unmix/internal/format"
	"github.com/unmix-dev/unmix/separation"
	"github.com/unmix-dev/unmix/separation/signal"
)

// TestMain stands in for the binary when it is started under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "unmix" {
		os.Exit(Run(context.Background(), os.Args[1:], Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
	}
	os.Unsetenv("UNMIX_SERVER")
	os.Exit(m.Run())
}

type outcome struct {
	code           int
	stdout, stderr string
}

func runWith(ctx context.Context, stdin io.Reader, line string) outcome {
	var stdout, stderr bytes.Buffer
	code := Run(ctx, strings.Fields(line), Env{Stdin: stdin, Stdout: &stdout, Stderr: &stderr})
	return outcome{code, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, line string) outcome {
	t.Helper()
	got := runWith(t.Context(), nil, line)
	if got.code != 0 {
		t.Fatalf("unmix %s: %+v", line, got)
	}
	return got
}

// inFolder starts a test in an empty folder with waves.csv in it.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "example waves -o waves.csv")
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, path string) *format.File {
	t.Helper()
	file, err := readRecording(t.Context(), Env{}, []string{path}, "")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func column(x signal.Signal, c int) []float64 {
	return signal.Collect(signal.Columns(x, []int{c})).Data
}

func listing(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("*")
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestTheExtensionPicksTheFormat(t *testing.T) {
	inFolder(t)
	for path, want := range map[string]string{"s.csv": "csv", "s.JSON": "json", "s.npy.gz": "npy", "s.wav": "wav", "s.edf": "edf", "s": "csv", "s.dat --format npy": "npy"} {
		got := succeed(t, "separate waves.csv -o "+path)
		if d := load(t, strings.Fields(path)[0]).Description; d.Format != want || d.Samples != 2000 {
			t.Errorf("%s is %s of %d rows", path, d.Format, d.Samples)
		}
		if got.stdout != "" || !strings.Contains(got.stderr, `warning: Left "time" out`) || strings.Contains(got.stderr, "\r") {
			t.Errorf("%+v", got)
		}
	}
}

func TestPipesAndSavedModelsGiveTheSameBytes(t *testing.T) {
	inFolder(t)
	for _, picks := range []string{"", "--components 2,0 --start 10 --stop 90", "--exclude 1", "--keep 0,1"} {
		succeed(t, "separate waves.csv --model model.json -o out.csv "+picks)
		want := contents(t, "out.csv")
		if piped := runWith(t.Context(), strings.NewReader(contents(t, "waves.csv")), "separate - "+picks); piped.stdout != want {
			t.Errorf("%q: a pipe gives %.80q, want %.80q", picks, piped.stdout, want)
		}
		if applied := succeed(t, "apply model.json waves.csv -q "+picks); applied.stdout != want {
			t.Errorf("%q: the saved model gives %.80q, want %.80q", picks, applied.stdout, want)
		}
	}
}

func TestAModelOpensHoweverItWasSaved(t *testing.T) {
	inFolder(t)
	want := succeed(t, "separate waves.csv --model model.json.gz -o -").stdout
	put(t, "marked.json", "\ufeff"+succeed(t, "separate waves.csv --model -").stdout+"\r\n")
	for _, model := range []string{"model.json.gz", "marked.json"} {
		if got := succeed(t, "apply "+model+" waves.csv").stdout; got != want {
			t.Errorf("%s gives %.80q, want %.80q", model, got, want)
		}
	}
}

func TestMonoFilesOfAnotherTakeFitTheModel(t *testing.T) {
	inFolder(t)
	succeed(t, "separate waves.csv -o monday-{}.wav")
	succeed(t, "separate waves.csv -o tuesday-{}.wav")
	want := succeed(t, "separate monday-0.wav monday-1.wav --model model.json -o -").stdout
	if got := succeed(t, "apply model.json tuesday-0.wav tuesday-1.wav").stdout; got != want {
		t.Errorf("got %.80q, want %.80q", got, want)
	}
}

func TestFlagsOverrideADocumentsParameters(t *testing.T) {
	inFolder(t)
	succeed(t, "example waves -o waves.json")
	put(t, "job.json", strings.Replace(contents(t, "waves.json"), "{", `{"algorithm":"fastica","n_components":2,`, 1))
	for flags, want := range map[string]string{"": "2 sources with fastica", "--n_components 3": "3 sources", "--n-components 3": "3 sources"} {
		if got := succeed(t, "separate job.json "+flags); !strings.Contains(got.stderr, want) {
			t.Errorf("%q: %s", flags, got.stderr)
		}
	}
}

func TestEveryParameterIsAFlag(t *testing.T) {
	cmd := newSeparate(Env{})
	params := separation.CommonParams()
	for _, algorithm := range separation.Algorithms() {
		params = append(params, algorithm.Params...)
	}
	for _, param := range params {
		if _, ok := cmd.Flags().Lookup(flagName(param.Name)).Value.(paramValue); !ok {
			t.Errorf("the flag for %s means something else", param.Name)
		}
	}
	if got := succeed(t, "__complete separate --algorithm fast").stdout; !strings.Contains(got, "fastica\n") {
		t.Errorf("completion offers %q", got)
	}
}

func TestFaultsHaveTheirExitCodeAndLeaveNothing(t *testing.T) {
	inFolder(t)
	put(t, "prose.txt", "Dear reader,\nthis is no table.\n")
	put(t, "old.csv", "precious")
	put(t, "model.json", `{"kind":"instantaneous","channel_names":["a"]}`)
	if err := os.Link("waves.csv", "link-0.csv"); err != nil {
		t.Fatal(err)
	}
	before, input := listing(t), contents(t, "waves.csv")
	for line, want := range map[string]outcome{
		"separat":                          {code: exitUsage, stderr: "separate"},
		"separate":                         {code: exitUsage, stderr: "name the recording"},
		"separate waves.csv --colour x":    {code: exitUsage, stderr: "unknown flag"},
		"separate waves.csv -o out.xlsx":   {code: exitUsage, stderr: "csv, json"},
		"separate waves.csv --plot p.jpg":  {code: exitUsage, stderr: ".png or .svg"},
		"separate waves.csv -o waves.csv":  {code: exitUsage, stderr: "never overwrites"},
		"separate waves.csv -o link-0.csv": {code: exitUsage, stderr: "never overwrites"},

		"separate waves.csv -o link-{}.csv":             {code: exitUsage, stderr: "never overwrites"},
		"apply model.json waves.csv -o model.json":      {code: exitUsage, stderr: "never overwrites"},
		"separate waves.csv -o a.json --model ./a.json": {code: exitUsage, stderr: "two outputs"},
		"separate waves.csv --exclude 0 --keep 1":       {code: exitUsage, stderr: "not both"},
		"separate waves.csv --server localhost:1":       {code: exitUsage, stderr: "http://"},
		"example birds":                                    {code: exitUsage, stderr: "voices"},
		"separate absent.csv -o old.csv":                   {code: exitFailed, stderr: "absent.csv"},
		"separate waves.csv -o absent/out.csv":             {code: exitFailed, stderr: "cannot write absent/out.csv"},
		"separate prose.txt -o old.csv":                    {code: exitRefused},
		"separate waves.csv --seed x -o old.csv":           {code: exitRefused, stderr: "seed"},
		"separate waves.csv --exclude 3 -o old.csv":        {code: exitRefused, stderr: "no component 3"},
		"separate waves.csv --start 2000 --model new.json": {code: exitRefused, stderr: "past the last"},
		"apply model.json waves.csv -o old.csv":            {code: exitRefused, stderr: "is no model"},
	} {
		if got := runWith(t.Context(), nil, line); got.code != want.code || !strings.Contains(got.stderr, want.stderr) || got.stdout != "" {
			t.Errorf("unmix %s: got %+v, want %+v", line, got, want)
		}
		if after := listing(t); !slices.Equal(after, before) || contents(t, "old.csv") != "precious" || contents(t, "waves.csv") != input {
			t.Fatalf("unmix %s changed the folder: %v", line, after)
		}
	}

	stdin, err := os.Open("waves.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	if got := runWith(t.Context(), stdin, "separate - -o waves.csv"); got.code != exitUsage {
		t.Errorf("writing over redirected input: %+v", got)
	}
}

func TestInterruptionWhileWaitingForInput(t *testing.T) {
	inFolder(t)
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, feed := io.Pipe()
	defer feed.Close()
	go func() {
		_, _ = feed.Write([]byte("1,2\n"))
		interrupt()
	}()
	if got := runWith(ctx, stdin, "separate - -o out.csv"); got.code != exitInterrupted || len(listing(t)) != 1 {
		t.Errorf("%+v, leaving %v", got, listing(t))
	}
}

func TestInterruptionWhileWritingKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "out.csv", "precious")
	ctx, interrupt := context.WithCancel(t.Context())
	err := save(ctx, Env{}, "out.csv", func(w io.Writer) error {
		_, _ = io.WriteString(w, "first half")
		interrupt()
		_, err := io.WriteString(w, "second half")
		return err
	})
	if !errors.Is(err, context.Canceled) || contents(t, "out.csv") != "precious" || len(listing(t)) != 1 {
		t.Errorf("%v, leaving %v", err, listing(t))
	}
}

func TestInspectShowsNamesAsText(t *testing.T) {
	got := runWith(t.Context(), strings.NewReader("note,time,\x1b[2Ja,b\nx,0,1,\ny,0.5,3,2\nz,1,2,1\n"), "inspect -")
	for _, want := range []string{"3 samples × 3 channels, 2 Hz", "note", "set aside: time", "[2Ja", "cannot be separated"} {
		if all := got.stdout + got.stderr; !strings.Contains(all, want) || strings.Contains(all, "\x1b") {
			t.Errorf("%+v lacks %q", got, want)
		}
	}
}

func TestProgressIsWrittenOverAndCleared(t *testing.T) {
	var terminal bytes.Buffer
	report := &reporter{w: &terminal, live: true}
	report.progress("jade", 3, 9, 0.5)
	report.warn("odd")
	const line = "jade: epoch 3 of at most 9, SMI 0.5"
	if got, want := terminal.String(), "\r"+line+"\r"+strings.Repeat(" ", len(line))+"\rwarning: odd\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
