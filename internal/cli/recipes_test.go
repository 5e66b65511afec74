package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/unmix-dev/unmix/internal/example"
)

// likeness is the absolute correlation of some values with a true source of an example.
func likeness(values []float64, name string, source int) float64 {
	e, _ := example.Get(name)
	return math.Abs(stat.Correlation(values, column(e.Sources, source), nil))
}

// runBlocks runs each code block of a page that is in the language.
func runBlocks(t *testing.T, page, language, interpreter string) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		code := block[1]
		if language == "sh" {
			code = "set -e\n" + code
		}
		if output, err := exec.CommandContext(t.Context(), interpreter, "-c", code).CombinedOutput(); err != nil {
			t.Fatalf("%s%v\n%s", block[1], err, output)
		}
	}
}

func TestRecipes(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the recipes need sh")
	}
	page, bin := contents(t, "../../docs/recipes.md"), t.TempDir()
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, "unmix"))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Chdir(t.TempDir())
	runBlocks(t, page, "sh", "sh")

	t.Run("blinks", func(t *testing.T) {
		before, after := load(t, "eeg.edf"), load(t, "clean.edf")
		const forehead, back, blinks, alpha = 0, 6, 0, 1
		was, is := likeness(column(before, forehead), "eeg", blinks), likeness(column(after, forehead), "eeg", blinks)
		if kept := likeness(column(after, back), "eeg", alpha); was < 0.9 || is > 0.15 || kept < 0.9 {
			t.Errorf("blinks went from %.2f to %.2f on the forehead, and alpha is %.2f at the back", was, is, kept)
		}
	})
	t.Run("fetus", func(t *testing.T) {
		const fetus = 2
		if alone, lead := likeness(column(load(t, "fetus.csv"), 1), "ecg", fetus), likeness(column(load(t, "fetal-leads.csv"), 3), "ecg", fetus); min(alone, lead) < 0.98 {
			t.Errorf("the fetus is found with correlation %.3f, and %.3f in a lead", alone, lead)
		}
	})
	t.Run("voices", func(t *testing.T) {
		for voice := range 3 {
			var best float64
			for k := range 3 {
				best = max(best, likeness(column(load(t, fmt.Sprintf("voice-%d.wav", k)), 0), "voices", voice))
			}
			if best < 0.999 {
				t.Errorf("voice %d is found with correlation %.4f", voice, best)
			}
		}
	})
	t.Run("NumPy", func(t *testing.T) {
		python := cmp.Or(os.Getenv("UNMIX_TEST_PYTHON"), "python3")
		if err := exec.Command(python, "-c", "import numpy").Run(); err != nil && os.Getenv("UNMIX_TEST_PYTHON") == "" {
			t.Skip("python3 has no NumPy; name one that has in UNMIX_TEST_PYTHON")
		}
		runBlocks(t, page, "python", python)
		succeed(t, "apply ecg-model.json ecg.csv --exclude 0,1 -o ours.csv")
		for lead := range 6 {
			if off := floats.Distance(column(load(t, "cleaned.npy"), lead), column(load(t, "ours.csv"), lead+1), math.Inf(1)); !(off < 1e-2) {
				t.Errorf("lead %d differs from --exclude by %g µV", lead, off)
			}
		}
	})
}
