package tap

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// logged returns the content of each log line, grouped by sender. The launch and exit entries have no sender.
func logged(t *testing.T, path string) map[string][]string {
	t.Helper()
	bySide := map[string][]string{}
	for line := range strings.Lines(testenv.Read(t, path)) {
		var e entry
		testenv.Check(t, wire.Unmarshal([]byte(line), &e))
		content := e.Command + string(e.Message) + e.Exit
		if e.Text != "" {
			content = "text: " + e.Text
		}
		bySide[e.From] = append(bySide[e.From], content)
	}
	return bySide
}

func TestRunRelaysUnchangedAndLogsWithoutSecrets(t *testing.T) {
	testenv.Need(t, "sh", "cat")
	const sent = "{ \"said\": \"s3cr3t-value\" }\r\n\nno newline"
	path := filepath.Join(t.TempDir(), "log")
	argv := []string{"sh", "-c", "cat; exit 7", "--api-key=s3cr3t-value"}
	var received strings.Builder
	state, err := Run(argv, path, Streams{Stdin: strings.NewReader(sent), Stdout: &received, Stderr: os.Stderr})
	testenv.Check(t, err)
	if received.String() != sent || ExitLike(state) != 7 {
		t.Errorf("the host got %q and %v", &received, state)
	}
	want := map[string][]string{
		"":         {"sh -c 'cat; exit 7' --api-key=***", "exit status 7"},
		fromClient: {`{"said":"***"}`, "text: no newline"},
		fromServer: {`{"said":"***"}`, "text: no newline"},
	}
	if diff := cmp.Diff(want, logged(t, path)); diff != "" {
		t.Error(diff)
	}
}

func TestRunContinuesWithoutALog(t *testing.T) {
	testenv.Need(t, "cat")
	dir := t.TempDir()
	stderr, err := os.Create(filepath.Join(dir, "stderr"))
	testenv.Check(t, err)
	defer stderr.Close()
	var received strings.Builder
	host := Streams{Stdin: strings.NewReader("hello\n"), Stdout: &received, Stderr: stderr}
	_, err = Run([]string{"cat"}, filepath.Join(dir, "absent", "log"), host)
	testenv.Check(t, err)
	warning := testenv.Read(t, stderr.Name())
	if received.String() != "hello\n" || !strings.Contains(warning, "continuing without a log") {
		t.Errorf("the host got %q and the warning %q", &received, warning)
	}
}

func TestTheLogDoesNotDependOnWhereTheStreamIsCut(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		var want []string
		for _, text := range rapid.SliceOfN(rapid.StringMatching("[aé日 ]*"), 1, 5).Draw(r, "texts") {
			want = append(want, fmt.Sprintf(`{"text":"%s"}`, text))
		}
		path := testenv.Write(t, dir, "log", "")
		log := startLog(path, []string{"server"}, io.Discard)
		for piece := range slices.Chunk([]byte(strings.Join(want, "\n")), rapid.IntRange(1, 40).Draw(r, "size")) {
			log.enqueue(fromClient, piece)
			log.enqueue(fromServer, piece)
		}
		log.close("exit status 0")
		got := logged(t, path)
		if !slices.Equal(got[fromClient], want) || !slices.Equal(got[fromServer], want) {
			r.Fatalf("got %q, want %q from each side", got, want)
		}
	})
}
