//go:build unix

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of each state of the page: light, dark and narrow")

// A tab is a Chromium of its own, showing a server's page. An uncaught exception or a breach of the
// content security policy fails the test.
type tab struct {
	t         *testing.T
	ctx       context.Context
	downloads string
}

func openTab(t *testing.T, s *server) *tab {
	t.Helper()
	// The defaults turn background networking off, and turn the sandbox off only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU,
		chromedp.StartTimeout(patience),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &tab{t, ctx, t.TempDir()}

	messages, dialogs := chromedp.Console(ctx), chromedp.Events(ctx, page.JavascriptDialogOpening)
	faults := make(chan []string)
	go func() {
		var found []string
		for message, err := range messages {
			// The browser also logs each refused request, which the tests make on purpose.
			if err == nil && message.Source != "network" && (message.IsException() || message.Type == chromedp.ConsoleError) {
				found = append(found, message.String())
			}
		}
		faults <- found
	}()
	go func() {
		for _, err := range dialogs {
			if err == nil { // a dialog that stays open fails the test's next step
				_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}
		}
	}()
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`document.body.innerText`))
			t.Logf("the page says: %.1500s", text)
		}
		closeTab()
		stopBrowser()
		for _, fault := range <-faults {
			t.Error("in the browser:", fault)
		}
	})

	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	must(t, err)
	b.look(wide, "light")
	b.do(chromedp.Navigate(s.url("/")))
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, actions...))
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	must(b.t, err)
	return value
}

// until waits for a JavaScript expression to be true.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	await(b.t, fmt.Sprintf(format, args...), func() bool { return evaluate[bool](b, "Boolean("+format+")", args...) })
}

// see waits for a visible element that contains text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

// shape returns the first line drawn within selector.
func (b *tab) shape(selector string) string {
	b.t.Helper()
	b.see(selector+" .plot", "")
	return evaluate[string](b, `document.querySelector(%q).getAttribute("d")`, selector+" .line")
}

// press reaches a control with the Tab key alone, and types keys into it.
func (b *tab) press(selector, keys string) {
	b.t.Helper()
	b.see(selector, "")
	for tabs := 0; !evaluate[bool](b, `document.activeElement.matches(%q)`, selector); tabs++ {
		if tabs == 200 {
			b.t.Fatalf("the Tab key never reaches %s", selector)
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) drop(paths ...string) {
	b.t.Helper()
	b.see(".drop", "")
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 700, Y: 120, Data: data})
		must(b.t, err)
	}
}

// download presses a button and returns the file that the browser saves under name.
func (b *tab) download(button, name string) string {
	b.t.Helper()
	b.press(button, kb.Enter)
	var content []byte
	await(b.t, name+" to be saved", func() bool {
		content, _ = os.ReadFile(filepath.Join(b.downloads, name))
		return len(content) > 0
	})
	return string(content)
}

const wide, narrow = 1360, 360

func (b *tab) look(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 800))
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
}

// review checks that this state of the page fits a phone and turns dark, and takes its pictures if asked.
func (b *tab) review(state string) {
	b.t.Helper()
	const background = `getComputedStyle(document.body).backgroundColor`
	b.picture(state + "-light")
	light := evaluate[string](b, background)

	b.look(wide, "dark")
	b.picture(state + "-dark")
	if evaluate[string](b, background) == light {
		b.t.Errorf("%s: the page stays light in dark mode", state)
	}

	b.look(narrow, "light")
	b.picture(state + "-narrow")
	if width := evaluate[int](b, `document.documentElement.scrollWidth`); width > narrow {
		b.t.Errorf("%s: the page is %d wide on a screen of %d", state, width, narrow)
	}
	b.look(wide, "light")
}

func (b *tab) picture(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	// The browser does not draw traces that are out of view, so the window grows to hold the page.
	size := evaluate[[2]int64](b, `scrollTo(0, 0), [innerWidth, document.documentElement.scrollHeight]`)
	b.do(chromedp.EmulateViewport(size[0], size[1]))
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(b.t, err)
	must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o644))
}
