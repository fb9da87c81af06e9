package tolerance

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestToleratedFaultsGiveTheSameCountAndAWarning(t *testing.T) {
	testenv.Slow(t)
	want := e2e.Measured(t, 0, "tokens", e2e.Server(t)).Targets[0].Tools.Tokens
	for fault, warning := range map[string]string{
		"stdout-clean": "stdout-noise", "log-lines": "stdout-noise", "glued": "stdout-noise", "goodbye": "stdout-noise",
		"flood": "", "chatty": "", "paged": "", "nulls": "", "id-echoed": "", "modern-only": "", "dies-unopened": "", "mute": "",
		"changing":     "",
		"false-cursor": "empty-cursor", "stable-order": "unstable-order", "late": "list-changed", "exits-on-eof": "ignores-eof",
		"child": "leaves-children",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			if target := e2e.Measured(t, 0, "tokens", "--settle", "1s", e2e.Server(t, fault)).Targets[0]; target.Tools.Count != 3 ||
				target.Tools.Tokens != want || e2e.Warned(target) != warning {
				t.Errorf("%+v %+v", target.Tools, target.Warnings)
			}
		})
	}
}

func TestAnExceededLimitIsNamed(t *testing.T) {
	testenv.Slow(t)
	for fault, want := range map[string]string{
		"endless": "size limit of 1 MiB; raise --max-message", "pages-end": "the pages form a loop",
		"endless-pages": "limit of 20000 pages",
		"deep=600":      "nested more than 500", "deep=9999": "nested more than 500",
	} {
		e2e.Run(t, 3, "tokens", "--max-message", "1MiB", e2e.Server(t, fault)).Shows(want)
	}
	e2e.Run(t, 0, "tokens", "--max-resources", "1", e2e.Server(t)).Shows("read only 1 of 2 resources")
}

func TestAServerWithoutToolsHasNone(t *testing.T) {
	if target := e2e.Measured(t, 0, "bench", "--runs", "1", e2e.Server(t, "no-tools")).Targets[0]; target.Tools.Count != 0 ||
		target.Startup == nil {
		t.Errorf("%+v", target)
	}
}

func TestClientCapabilitiesAreDeclaredAndRecorded(t *testing.T) {
	target := e2e.Measured(t, 0, "tokens", "--client-capabilities", "roots", e2e.Server(t, "chatty")).Targets[0]
	if target.Tools.Count != 4 || !slices.Equal(target.Protocol.ClientCapabilities, []string{"roots"}) {
		t.Errorf("%+v %+v", target.Tools, target.Protocol)
	}
}

func TestTheWholeProcessTreeIsStopped(t *testing.T) {
	testenv.Slow(t)
	for name, c := range map[string]struct {
		status int
		faults []string
	}{
		"ignores EOF and SIGTERM":      {0, []string{"exits-on-eof", "ignore-term"}},
		"child without an environment": {0, []string{"child-forgets"}},
		"after a timeout":              {3, []string{"silent"}},
		"after a crash":                {3, []string{"die-at=1"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log := filepath.Join(t.TempDir(), "log")
			e2e.Run(t, c.status, "tokens", "--timeout", "3s", "--call", "count", e2e.Server(t, append(c.faults, "child", "log="+log)...))
			e2e.NoneAlive(t, log)
		})
	}
}

func TestSecretsAreMaskedInAllOutputAfterTokensAreCounted(t *testing.T) {
	const fromEnv, fromFlag, fromHeader, password, inQuery = `s3cr3t"en'v-value`, "flag-s3cr3t-value", "header-s3cr3t", "pass-s3cr3t",
		"query-s3cr3t"
	dir := t.TempDir()
	// Requests to this server fail with a network error, whose text includes the URL.
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	talkative := e2e.Server(t, "stdout-clean", "describe=It uses "+fromFlag, "--api-key", fromFlag, fromEnv)
	want := e2e.Measured(t, 0, "tokens", e2e.Server(t, "describe=It uses "+fromFlag)).Targets[0].Tools.Tokens
	output := e2e.Run(t, 3, "tokens", "--detail", "--out", dir, "--env", "TEST_KEY="+fromEnv, "--header",
		"Authorization: Bearer "+fromHeader,
		talkative, e2e.Server(t, "crash", "--token="+fromFlag),
		"http://me:"+password+"@"+hangsUp.Listener.Addr().String()+"/mcp?api_key="+inQuery).
		Shows("the key *** was rejected")
	all := output.Stdout + output.Stderr
	testenv.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() {
			all += testenv.Read(t, path)
		}
		return err
	}))
	if i := strings.Index(all, "s3cr3t"); i >= 0 {
		t.Errorf("a secret is in the output: %s", all[max(0, i-200):i+20])
	}
	if got := e2e.ReadRun(t, dir, "run.json").Targets[0].Tools.Tokens; got != want {
		t.Errorf("counted %d tokens, want %d", got, want)
	}
}

func TestEveryModeOfTheAwkwardServer(t *testing.T) {
	testenv.Slow(t)
	script := testenv.Shared(t, "awkward_server.py")
	modes, err := exec.Command("python3", script).Output()
	testenv.Check(t, err)
	differs := map[string][2]int{"refs": {3, 1469}, "hard-text": {3, 36331}, "many=500": {500, 18500}}
	failures := map[string]string{"never-answers": "timeout", "exit-early": "API key *** was rejected",
		"endless-line": "size limit of 64 MiB", "cursor-loop": "loop"}
	mark := "awkward-" + filepath.Base(filepath.Dir(t.TempDir()))
	t.Cleanup(func() {
		processes, _ := process.Processes()
		for _, p := range processes {
			if line, _ := p.Cmdline(); strings.Contains(line, mark) && int(p.Pid) != os.Getpid() {
				t.Errorf("still running: %s", line)
			}
		}
	})
	for line := range strings.Lines(string(modes)) {
		mode := strings.Fields(line)[0]
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			args := []string{"--env", "AWKWARD_SECRET=hunter2222", "--env", "AWKWARD_MARK=" + mark, "--",
				"python3", script, mode}
			if mode == "never-answers" {
				args = append([]string{"--timeout", "1s"}, args...)
			}
			if want, fails := failures[mode]; fails {
				e2e.Run(t, 3, append([]string{"bench", "--runs=1", "--warmup=0"}, args...)...).Shows(want)
				return
			}
			want, given := differs[mode]
			if !given {
				want = [2]int{3, 134}
			}
			for _, command := range [][]string{{"bench", "--runs=1", "--warmup=0"}, {"tokens"}} {
				tools := e2e.Measured(t, 0, command[0], slices.Concat(command[1:], args)...).Targets[0].Tools
				if [2]int{tools.Count, tools.Tokens} != want {
					t.Errorf("%s: got %d tools and %d tokens, want %v", command, tools.Count, tools.Tokens, want)
				}
			}
		})
	}
}
