package e2e

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"labeltrail/internal/testrig"
)

// browser is Chromium on a rig's server. The test fails if a page opens a dialog, breaks
// its content security policy or asks for anything from elsewhere.
type browser struct {
	*rig
	ctx context.Context
}

func (r *rig) browse() browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testrig.Chromium(r.T)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(testrig.Patience))
	ctx, cancel := context.WithTimeout(context.Background(), 2*testrig.Patience)
	r.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	r.Cleanup(cancel)

	var mu sync.Mutex
	var faults []string
	origin := r.server.URL + "/"
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *page.EventJavascriptDialogOpening:
			faults = append(faults, "a dialog: "+e.Message)
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, origin) {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" && e.Entry.Source != "network" {
				faults = append(faults, e.Entry.Text)
			}
		}
	}))
	r.Cleanup(func() {
		cancel()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			r.Error(fault)
		}
	})
	b := browser{r, ctx}
	b.look(1280, "light")
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b browser) look(width int64, scheme string) {
	b.do(chromedp.EmulateViewport(width, 800))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.must(err)
}

// load does something that leads to a page, which must have the given status.
func (b browser) load(status int, steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	resp, err := chromedp.RunResponse(b.ctx, steps...)
	b.must(err)
	if int(resp.Status) != status {
		b.Fatalf("%s: got %d, want %d\n%s", resp.URL, resp.Status, status, b.texts("main"))
	}
}

func (b browser) visit(status int, path string) {
	b.Helper()
	b.load(status, chromedp.Navigate(b.server.URL+path))
}

// enter replaces a field's text, and presses Enter.
func (b browser) enter(status int, field chromedp.CSS, text string) {
	b.Helper()
	b.eval(`document.querySelector(` + strconv.Quote(string(field)) + `).value = ""`)
	b.load(status, chromedp.SendKeys(field, text+"\r"))
}

func (b browser) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`String(`+expression+`)`))
	b.must(err)
	return value
}

// texts returns what can be seen of the matching elements, with "; " between.
func (b browser) texts(selector string) string {
	b.Helper()
	return b.eval(`[...document.querySelectorAll(` + strconv.Quote(selector) + `)].filter(e => e.checkVisibility())
		.map(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim()).join("; ")`)
}

func (b browser) see(selector, want string) {
	b.Helper()
	if got := b.texts(selector); got != want {
		b.Errorf("%s\n got: %s\nwant: %s", selector, got, want)
	}
}

func (b browser) seePart(selector, want string) {
	b.Helper()
	if got := b.texts(selector); !strings.Contains(got, want) {
		b.Errorf("%s\n got: %s\nwant it to hold: %s", selector, got, want)
	}
}

func (b browser) holds(expression string) {
	b.Helper()
	if got := b.eval(expression); got != "true" {
		b.Errorf("on %s, %s is %s", b.eval("location"), expression, got)
	}
}

// maxTabs is how many presses of Tab may lead to any main part of a page.
const maxTabs = 20

// tabTo presses Tab until a matching element has the focus.
func (b browser) tabTo(selector string) {
	b.Helper()
	focused := `document.activeElement.matches(` + strconv.Quote(selector) + `)`
	for tabs := 0; tabs < maxTabs && b.eval(focused) != "true"; tabs++ {
		b.do(chromedp.KeyEvent("\t"))
	}
	b.holds(focused)
}

// noNameIsCut looks for text that users wrote, and that a box hides in part. Text that
// can be scrolled to is not cut.
func (b browser) noNameIsCut() {
	b.Helper()
	if cut := b.eval(`[...document.querySelectorAll("main bdi")].filter(e => {
		const range = document.createRange()
		range.selectNodeContents(e)
		const text = range.getBoundingClientRect()
		for (; e; e = e.parentElement) {
			const overflow = getComputedStyle(e).overflowX, box = e.getBoundingClientRect()
			if (overflow == "auto" || overflow != "visible" && text.top >= box.bottom) return false
			if (overflow != "visible" && (text.right > box.right + 1 || text.bottom > box.bottom + 1)) return true
		}
	}).map(e => e.textContent)`); cut != "" {
		b.Errorf("on %s at %s px, these are cut: %s", b.eval("location"), b.eval("innerWidth"), cut)
	}
}
