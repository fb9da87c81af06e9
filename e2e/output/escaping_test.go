package output

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

const hostileText = "=cmd() <script>alert(1)</script> | \\input{x} \x1b[31m\u202e\n# [a](b) @all"

func TestHostileTextStaysTextInEveryFormat(t *testing.T) {
	dir := t.TempDir()
	file := e2e.SuiteFile(t, `{runs: 1, measure: [startup, tokens, check, load], load: {duration: 10ms, calls: [{tool: count}]}, targets: [
		{name: %[1]q, command: [%[2]q, %[3]q, %[4]q, stdout-clean], calls: [{tool: echo, arguments: {text: %[1]q, fail: 1}}]},
		{command: [%[2]q]}]}`,
		hostileText, testenv.Server(t)[0], "name="+hostileText, "describe="+hostileText)
	wantInert(t, e2e.Run(t, 1, "suite", file, "--detail", "--out", dir), dir, ".txt", ".md", ".csv", ".tex", ".html", ".svg", ".xml")
}

// wantInert checks that hostile text is escaped in the output and in every file in dir. To prove that the text reached them,
// some file with each of the extensions must contain "cmd". The terminal counts as .txt.
func wantInert(t *testing.T, output e2e.Result, dir string, extensions ...string) {
	t.Helper()
	files := map[string]string{"terminal.txt": output.Stdout + output.Stderr}
	testenv.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() && !strings.Contains(".png .pdf .json", filepath.Ext(path)) {
			files[path] = testenv.Read(t, path)
		}
		return err
	}))
	live := map[string]*regexp.Regexp{
		".md": regexp.MustCompile(`(^|[^\\])(<script|\[a\]\()| @all|(?m)^# \\?\[a`), ".tex": regexp.MustCompile(`\\input`),
		".html": regexp.MustCompile(`<script>alert|(src|href)="http`), ".svg": regexp.MustCompile(`<script`),
		".xml": regexp.MustCompile(`<script`),
	}
	shown := map[string]bool{}
	for path, text := range files {
		kind := filepath.Ext(path)
		shown[kind] = shown[kind] || strings.Contains(text, "cmd")
		if strings.ContainsAny(text, "\x1b\u202e") || live[kind] != nil && live[kind].MatchString(text) {
			t.Errorf("%s contains unescaped text", path)
		}
		if err := wellFormed(kind, text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, kind := range extensions {
		if !shown[kind] {
			t.Errorf("no %s file shows the text at all", kind)
		}
	}
}

func wellFormed(kind, text string) (err error) {
	switch kind {
	case ".csv":
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		for _, row := range rows {
			if strings.Contains("\n"+strings.Join(row, "\n"), "\n=") {
				return errors.New("a cell is a formula")
			}
		}
		return err
	case ".svg", ".xml":
		for decoder := xml.NewDecoder(strings.NewReader(text)); err == nil; {
			_, err = decoder.Token()
		}
	case ".md":
		columns := 0
		for line := range strings.Lines(strings.NewReplacer(`\\`, "", `\|`, "").Replace(text)) {
			if bars := strings.Count(line, "|"); columns > 0 && bars > 0 && bars != columns {
				return errors.New("a row has a different number of cells: " + line)
			}
			columns = strings.Count(line, "|")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func TestReportSelectsAndSortsWithoutChangingTheRecord(t *testing.T) {
	run := e2e.SavedRun(t, "tokens", "--name", "b", "--name", "a/x", "--name", "c", e2e.Server(t, "many=2"), e2e.Server(t, "many=1"),
		e2e.Server(t))
	names := func(flags ...string) (names string) {
		for _, target := range e2e.Measured(t, 0, "report", append(flags, run, "--out", filepath.Dir(run))...).Targets {
			names += target.Name + " "
		}
		return names
	}
	if got := names("--select", "c,a*") + "; " + names("--sort", "tokens") + "; " + names(); got != "c a/x ; c a/x b ; b a/x c " {
		t.Error(got)
	}
	e2e.Run(t, 2, "report", run, "--select", "d").Shows("the targets are b, a/x, c")
}
