package output

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// browser is a headless Chromium, controlled through WebDriver.
type browser struct {
	t       *testing.T
	address string
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "chromium", "chromedriver")
	driver, err := proc.Prepare(proc.Command{Argv: []string{"chromedriver", "--port=0"}})
	testenv.Check(t, errors.Join(err, driver.Start()))
	t.Cleanup(func() { driver.Stop(proc.Grace{Term: time.Second}) })
	b := browser{t: t}
	for lines := bufio.NewScanner(driver.Stdout); b.address == "" && lines.Scan(); {
		if _, port, found := strings.Cut(lines.Text(), "successfully on port "); found {
			b.address = "http://127.0.0.1:" + strings.TrimSuffix(port, ".") + "/session"
		}
	}
	binary, _ := exec.LookPath("chromium")
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run " +
		"--disable-background-networking --disable-component-update")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	opened := b.post("", e2e.Object{"capabilities": e2e.Object{"alwaysMatch": e2e.Object{"goog:chromeOptions": e2e.Object{"binary": binary,
		"args": args}}}})
	b.address += "/" + opened.(e2e.Object)["sessionId"].(string)
	return b
}

func (b browser) post(path string, body e2e.Object) any {
	b.t.Helper()
	text, _ := json.Marshal(body)
	response, err := http.Post(b.address+path, "application/json", bytes.NewReader(text))
	testenv.Check(b.t, err)
	defer response.Body.Close()
	var reply struct{ Value any }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		b.t.Fatal(path, err, reply)
	}
	return reply.Value
}

func (b browser) devTools(command string, params e2e.Object) any {
	b.t.Helper()
	return b.post("/goog/cdp/execute", e2e.Object{"cmd": command, "params": params})
}

// wants fails the test unless the script returns true. The script can use all(selector), and can return a promise.
func (b browser) wants(what, script string) {
	b.t.Helper()
	if got := b.post("/execute/sync", e2e.Object{"script": "const all = (s) => [...document.querySelectorAll(s)]; " + script,
		"args": []any{}}); got != true {
		b.t.Errorf("%s: %v", what, got)
	}
}

func (b browser) run(script string) {
	b.t.Helper()
	b.wants("the script runs", script+"; return true")
}

// waitsFor is like wants, but it evaluates a condition repeatedly for up to 10 seconds.
func (b browser) waitsFor(what, condition string) {
	b.t.Helper()
	b.wants(what, `return (async () => {
		for (let i = 0; i < 200 && !(`+condition+`); i++) await new Promise((resolve) => setTimeout(resolve, 50));
		return `+condition+`})()`)
}

func (b browser) resize(width, height int) {
	b.t.Helper()
	b.devTools("Emulation.setDeviceMetricsOverride", e2e.Object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// open loads a file as a new page, even if it is already displayed.
func (b browser) open(path string) {
	b.t.Helper()
	b.post("/url", e2e.Object{"url": "about:blank"})
	b.post("/url", e2e.Object{"url": "file://" + path})
}

// WebDriver's codes for special keys.
const (
	keyTab    = "\uE004"
	keyEnter  = "\uE007"
	keyEscape = "\uE00C"
	keyRight  = "\uE014"
)

func (b browser) press(key string) {
	b.t.Helper()
	strokes := []e2e.Object{{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}}
	b.post("/actions", e2e.Object{"actions": []e2e.Object{{"type": "key", "id": "keyboard", "actions": strokes}}})
}

// capture runs a DevTools command that produces a file, such as a screenshot or a PDF. If MCPFINE_CHARTS names a folder,
// the file is saved there for inspection.
func (b browser) capture(command, name string) {
	b.t.Helper()
	data, err := base64.StdEncoding.DecodeString(b.devTools(command, e2e.Object{}).(e2e.Object)["data"].(string))
	testenv.Check(b.t, err)
	if dir := os.Getenv("MCPFINE_CHARTS"); dir != "" {
		testenv.Write(b.t, dir, name, string(data))
	}
}

func (b browser) screenshot(name string) {
	b.t.Helper()
	if os.Getenv("MCPFINE_CHARTS") != "" {
		b.capture("Page.captureScreenshot", name+".png")
	}
}
