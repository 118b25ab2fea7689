package dashboard_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	installed "errand/internal/research/browser"
)

// patience is long because other packages' tests share the machine.
const patience = 2 * time.Minute

// startChromium starts the one browser that a test's subtests share.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	path, _ := installed.Find("")
	if path == "" && os.Getenv("CI") != "" {
		t.Fatal("Chromium is not installed, and CI needs it")
	} else if path == "" {
		t.Skip("install Chromium to test the dashboard in a browser")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.StartTimeout(patience), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("allow-pre-commit-input", true), // or a click is lost if it comes before a page is first painted
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, free := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(free)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// A tab does what a person does: it finds controls by their words, and uses the mouse and the keyboard.
// Any error in its console fails the test, which includes whatever the content security policy blocks.
type tab struct {
	t      *testing.T
	ctx    context.Context
	origin string

	mu         sync.Mutex
	complaints []string
}

func newTab(t *testing.T, chromium context.Context, origin string) *tab {
	t.Helper()
	ctx, stopListening := context.WithCancel(chromium)
	b := &tab{t: t, ctx: ctx, origin: origin}
	t.Cleanup(func() {
		// The next test gets the same tab, since a new window costs more than most tests do.
		_, _ = run(b, chromedp.Evaluate[bool](`!document.querySelector("[data-edited]")?.removeAttribute("data-edited")`))
		_, _ = run(b, chromedp.Navigate("about:blank"))
		stopListening()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, complaint := range b.complaints {
			t.Errorf("in the console: %s", complaint)
		}
	})
	b.check(chromedp.Listen(ctx, b.hear))
	b.resize(1280, 800)
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		details, _ := json.Marshal(event.ExceptionDetails)
		b.complaints = append(b.complaints, string(details))
	case *log.EventEntryAdded:
		refusal := strings.Contains(event.Entry.Text, "status of 4") && !strings.Contains(event.Entry.URL, "/static/")
		if event.Entry.Level == "error" && !refusal {
			b.complaints = append(b.complaints, event.Entry.Text+" "+event.Entry.URL)
		}
	}
}

func (b *tab) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func run[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (b *tab) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := run(b, action)
	b.check(err)
}

// await runs a function's body in the page until it returns something. In it, root is the
// dialog on top or else the page, and shown finds the visible elements there.
func await[T any](b *tab, body string, arguments ...string) T {
	b.t.Helper()
	encoded, _ := json.Marshal(append([]string{}, arguments...))
	script := fmt.Sprintf(`((a, b) => {
		if (document.readyState !== "complete" || document.querySelector("form[aria-busy]")) return [];
		const root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
		const shown = (selector) => [...root.querySelectorAll(selector)].filter((e) => e.checkVisibility());
		const found = (() => { %s })();
		return found ? [found] : [];
	})(...%s)`, body, encoded)
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		found, err := run(b, chromedp.Evaluate[[]T](script)) // it fails while a page is being replaced
		if len(found) > 0 {
			return found[0]
		}
		if time.Now().After(deadline) {
			page, _ := run(b, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			b.t.Fatalf("gave up waiting for %q (%v) on %s", arguments, err, page)
		}
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.origin + strings.TrimPrefix(path, b.origin)))
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

func (b *tab) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		await[bool](b, `return (root.innerText + document.getElementById("notices")?.textContent).replace(/\s+/g, " ").includes(a)`, text) // a notice fades
	}
	b.checkWording()
}

// arrive waits for an address that contains the text, and returns it.
func (b *tab) arrive(text string) string {
	b.t.Helper()
	return await[string](b, `return location.href.includes(a) && location.href`, text)
}

// read returns the text of an element, or the value of a field.
func (b *tab) read(selector string) string {
	b.t.Helper()
	return await[string](b, `const e = shown(a)[0]; return e?.value ?? e?.innerText`, selector)
}

// press clicks the last control with these words, once nothing covers it.
func (b *tab) press(words string) {
	b.t.Helper()
	at := await[[2]float64](b, `
		const e = shown("button, a, label, summary").findLast((e) => (e.ariaLabel ?? e.innerText).trim().split("\n")[0] === a);
		if (!e) return;
		e.scrollIntoView({ block: "center", inline: "center" });
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		return e.contains(document.elementFromPoint(x, y)) && [x, y];`, words)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// fill types over the last field of that name.
func (b *tab) fill(name, text string) {
	b.t.Helper()
	await[bool](b, `const e = shown("input, textarea").findLast((e) => e.name === a); e?.focus(); e?.select(); return !!e`, name)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.check(err)
}

func (b *tab) choose(name, option string) {
	b.t.Helper()
	await[bool](b, `
		const e = shown("select").findLast((e) => e.name === a), option = e && [...e.options].find((o) => o.text === b);
		if (!option) return;
		option.selected = true;
		return e.dispatchEvent(new Event("change", { bubbles: true }));`, name, option)
}

func (b *tab) upload(name, content string) {
	b.t.Helper()
	path := b.t.TempDir() + "/" + name
	b.check(os.WriteFile(path, []byte(content), 0o600))
	await[bool](b, `return shown(a).length > 0`, "[type=file]")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
}

// download presses a control, and returns the file that the browser saves.
func (b *tab) download(words string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	b.check(err)
	b.press(words)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if files, _ := os.ReadDir(dir); len(files) == 1 && !strings.HasSuffix(files[0].Name(), ".crdownload") {
			if content, _ := os.ReadFile(dir + "/" + files[0].Name()); len(content) > 0 {
				return string(content)
			}
		}
	}
	b.t.Fatalf("%s saved no file", words)
	return ""
}

// focus puts the caret at the end of the last field that a selector finds.
func (b *tab) focus(selector string) {
	b.t.Helper()
	await[bool](b, `const e = shown(a).at(-1); e?.focus(); e?.setSelectionRange?.(e.value.length, e.value.length); return !!e`, selector)
}

// paste adds text at the end of a field, without selecting what is there.
func (b *tab) paste(selector, text string) {
	b.t.Helper()
	b.focus(selector)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.check(err)
}

// enter presses Enter in a field, with Ctrl if asked.
func (b *tab) enter(selector string, withCtrl bool) {
	b.t.Helper()
	b.focus(selector)
	key := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13}
	if withCtrl {
		key.Modifiers, key.Text = 2, ""
	}
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, key)
	b.check(err)
}

// seeProblem waits for an error that stands beside a field, which is marked.
func (b *tab) seeProblem(selector, text string) {
	b.t.Helper()
	await[bool](b, `return shown(a + "[aria-invalid]")[0]?.closest(".field, [data-item]").querySelector(".problem")?.innerText.includes(b)`, selector, text)
}

func (b *tab) seeNo(text string) {
	b.t.Helper()
	await[bool](b, `return !root.innerText.includes(a)`, text)
}
