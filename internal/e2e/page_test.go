//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/unmix-dev/unmix/api/client"
)

// The page's tests take turns, because a browser is heavy. They use the keyboard for all but dropping and dragging.
func TestPage(t *testing.T) {
	t.Parallel()
	t.Run("cleans the example EEG", cleansTheExample)
	t.Run("plays voices", playsVoices)
	t.Run("follows, cancels and deletes a job", followsAJob)
	t.Run("explains untidy and unusable files", explainsFiles)
	t.Run("shows a job wait and fail", showsAFailure)
	t.Run("asks for the API key", asksForTheKey)
}

// separate starts the chosen file's job, waits for its results and returns its path.
func (b *tab) separate() string {
	b.t.Helper()
	b.see("#reading", "Samples")
	b.press("form .method button", kb.Enter)
	b.see("#sources .plot", "")
	return evaluate[string](b, `location.hash.slice(1).split("?")[0]`)
}

func cleansTheExample(t *testing.T) {
	s := single(t)
	b := openTab(t, s)
	b.see(".jobs", "None yet")
	b.review("start")

	b.press("#example-eeg", kb.Enter)
	b.see("#reading th", "Fp1")
	b.review("inspection")
	path := b.separate()
	job := s.job(path)
	b.see(".jobs [aria-current]", "succeeded")
	b.see("#training .best", fmt.Sprint("best: epoch ", job.Result.BestEpoch))
	for _, chart := range []string{"Trace", "Spectrum", "Histogram", "Weights"} {
		if n := b.count(".component [aria-label^=" + chart + "]"); n != job.Result.NComponents {
			t.Errorf("%d of %d components show a %s", n, job.Result.NComponents, chart)
		}
	}
	if b.count(".play") > 0 {
		t.Error("the page offers to play an EEG")
	}
	b.review("results")

	whole := b.shape("#sources")
	b.press("#hide-drift", " ")
	await(t, "the drift to show", func() bool { return b.shape("#sources") != whole })
	b.press("#hide-drift", " ")
	await(t, "the drift to go", func() bool { return b.shape("#sources") == whole })

	b.press("#zoom-in", kb.Enter+kb.Enter)
	b.press(".timeline > input", kb.Home)
	b.press(".component:first-of-type input", " ")
	b.until(`location.hash.endsWith("?rows=0,%d&remove=0")`, job.Input.Samples/4)
	zoomed, cleaned := b.shape("#sources"), evaluate[string](b, `document.querySelector(".line.after").getAttribute("d")`)
	if zoomed == whole || cleaned == b.shape("#cleaning") {
		t.Errorf("zooming changed the sources: %v; removing changed the channel: %v", zoomed != whole, cleaned != b.shape("#cleaning"))
	}
	b.review("cleaning")

	b.do(chromedp.Reload())
	if b.shape("#sources") != zoomed || b.count(".component :checked") != 1 {
		t.Error("a reload lost the zoom or the ticks")
	}

	for _, file := range []struct{ button, name, part string }{
		{"#save-cleaned", "eeg-cleaned.edf", "/reconstruction?exclude=0&format=edf"},
		{"#save-sources", "eeg-sources.edf", "/sources?format=edf"},
		{"#save-model", "eeg-model.json", "/model"},
	} {
		if b.download(file.button, file.name) != s.get(path+file.part) {
			t.Errorf("%s is not %s", file.name, file.part)
		}
	}

	b.press("#zoom-all", kb.Enter)
	b.until(`!location.hash.includes("rows")`)
	box := evaluate[struct{ Left, Top, Width float64 }](b, `scrollTo(0, 0), document.querySelector("#sources .zoomable").getBoundingClientRect().toJSON()`)
	b.do(chromedp.DragAndDropXY(box.Left+0.55*box.Width, box.Top+9, box.Left+0.65*box.Width, box.Top+9))
	b.until(`location.hash.includes("rows")`)
	rows := evaluate[[]float64](b, `location.hash.match(/rows=(\d+),(\d+)/).slice(1).map(row => Math.round(100 * row / %d))`, job.Input.Samples)
	if rows[0] != 55 || rows[1] != 65 {
		t.Errorf("a drag from 55%% to 65%% shows %v", rows)
	}
}

func playsVoices(t *testing.T) {
	b := openTab(t, single(t))
	b.press("#example-voices", kb.Enter)
	b.separate()

	// A button shows as pressed only once the browser has decoded the sound and begun to play it.
	b.press(".component:first-of-type .play", kb.Enter)
	b.see(".component:first-of-type .play[aria-pressed=true]", "")
	b.press("#mixtures .play", kb.Enter)
	b.see("#mixtures .play[aria-pressed=true]", "")
	if n := b.count("[aria-pressed=true]"); n != 1 {
		t.Errorf("%d sounds play at once", n)
	}
	b.review("voices")
}

func followsAJob(t *testing.T) {
	s := single(t)
	b := openTab(t, s)
	b.drop(writeFile(t, "mixture.csv", mixture))
	b.press("[name=algorithm]", "anica")
	b.press("summary", kb.Enter)
	b.press("[name=max_epochs]", "1000000")
	b.press("[name=patience]", "0")
	b.press("[name=preset]", "paper")
	b.review("options")
	b.press("form .method button", kb.Enter)

	b.see("#training figcaption", "discriminator loss")
	b.see("#training .best", "best: epoch")
	first := b.shape("#training")
	await(t, "the curve to grow", func() bool { return b.shape("#training") != first })
	b.review("running")

	s.stop()
	b.see(".notice", "Trying again")
	b.review("offline")
	s.start()
	b.until(`!document.querySelector("main").textContent.includes("Trying again")`)

	b.press("#cancel", kb.Enter)
	b.see(".job .status", "canceled")
	canceled := evaluate[string](b, `location.hash.slice(1)`)
	if job := s.job(canceled); job.Status != client.Canceled {
		t.Errorf("the job is %s", job.Status)
	}

	b.press("#again", kb.Enter)
	b.see("#refit", "")
	b.review("canceled")
	b.press("#refit [type=submit]", kb.Enter)
	b.see("#sources .plot", "")

	b.press(".jobs li:last-child a", kb.Enter)
	b.see(".job .status", "canceled")
	b.press("#delete", kb.Enter)
	b.see(".drop", "")
	b.until(`document.querySelectorAll(".jobs a").length === 1`)
	b.do(chromedp.NavigateBack())
	b.see("[role=alert]", "")
	b.review("missing")
	if status, _, _ := send(http.MethodGet, s.url(canceled), nil); status != http.StatusNotFound {
		t.Errorf("the deleted job answers %d", status)
	}
}

func explainsFiles(t *testing.T) {
	b := openTab(t, single(t))
	b.drop(writeFile(t, "one.csv", oneChannel))
	b.see("#reading [role=alert]", "two different channels")
	b.review("refused")

	const markup = "<img src=x onerror=alert(1)>"
	untidy := []byte("time," + markup + ",middle,right,flat\n")
	for i, row := range bytes.Fields(mixture)[1:] {
		untidy = fmt.Appendf(untidy, "%.2f,%s,7\n", float64(i)/100, row)
	}
	b.drop(writeFile(t, markup+".csv", untidy))
	b.see("#reading th.aside", "flat")
	b.see("#reading", "100 Hz")
	b.review("untidy")

	b.press("summary", kb.Enter)
	b.press("[name=sample_rate]", "250"+kb.Tab)
	b.see("#reading", "250 Hz")
	b.separate()
	b.see(".job .warning", "flat")
	for _, place := range []string{"h1", ".jobs a", "#mixtures .names", ".component .axis"} {
		b.see(place, markup)
	}
	if n := b.count("#mixtures .plot"); n != 3 {
		t.Errorf("%d mixtures are drawn, of 3 that were fitted", n)
	}
	b.review("warnings")
}

func showsAFailure(t *testing.T) {
	s := single(t, "--workers", "1")
	b := openTab(t, s)
	s.underWay(s.submit(endless))
	path := s.submit(endless)
	b.do(chromedp.Navigate(s.url("/?#" + path)))
	b.see("#training", "Waiting for a worker")
	b.review("queued")

	s.stop()
	s.command = append(s.command, "--max-job-time", "1ns")
	s.start()
	b.see(".job [role=alert]", "--max-job-time")
	b.see(".jobs [aria-current]", "failed")
	b.review("failed")
}

func asksForTheKey(t *testing.T) {
	b := openTab(t, single(t, "--api-keys", apiKey))
	b.see("dialog", "needs an API key")
	b.review("key")
	b.press("#key", "not-the-right-key"+kb.Enter)
	b.see("dialog", "did not accept")
	b.press("#key", apiKey+kb.Enter)
	b.see(".jobs", "None yet")

	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{writeFile(t, "mixture.csv", mixture)}))
	b.separate()
	b.do(chromedp.Reload())
	if sources := b.download("#save-sources", "mixture-sources.csv"); strings.Count(sources, "\n") != bytes.Count(mixture, []byte("\n")) {
		t.Errorf("the sources begin %.100q", sources)
	}
}
