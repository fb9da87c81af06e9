package output

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestEachCommandFitsAScreenAndEndsWithTheNextStep(t *testing.T) {
	testenv.Slow(t)
	var calls []string
	for i := range 30 {
		calls = append(calls, "--call", fmt.Sprintf(`echo={"text":"%d"}`, i))
	}
	large := e2e.Server(t, "many=300")
	faulty := e2e.Server(t, strings.Fields("many=300 bad-cursor unknown-tool tool-names stable-order lists-well-formed ping id-echoed")...)
	for name, c := range map[string]struct {
		status int
		args   []string
	}{
		"review":    {1, []string{faulty}},
		"bench":     {0, []string{"--runs", "6", large}},
		"why":       {0, []string{"--runs", "6", large}},
		"tokens":    {0, append([]string{"--model", "gpt-oss", "--price", "3", large}, calls...)},
		"session":   {0, append([]string{"--runs", "2", large}, calls...)},
		"footprint": {0, []string{large}},
		"check":     {1, []string{faulty}},
		"load":      {0, []string{"--duration", "50ms", large}},
		"compare":   {1, append([]string{"--runs", "12", "--measure", "tools,session", e2e.Server(t), large}, calls...)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := e2e.Run(t, c.status, append([]string{name}, c.args...)...).Stdout
			lastParagraph := text[strings.LastIndex(text, "\n\n"):]
			if lines := strings.Count(text, "\n"); lines > screenLines || !strings.Contains(lastParagraph, "\nNext: ") {
				t.Errorf("%d lines:\n%s", lines, text)
			}
		})
	}
}

func TestDetailHasWhatTheScreenLeavesOut(t *testing.T) {
	saved := e2e.SavedRun(t, "tokens", e2e.Server(t, "many=300"))
	brief, whole := e2e.Run(t, 0, "report", saved).Shows("Add --detail for").Stdout, e2e.Run(t, 0, "report", saved, "--detail").Stdout
	if strings.Contains(brief, "Tokens by JSON path") || !strings.Contains(whole, "Tokens by JSON path") {
		t.Errorf("%s\n%s", brief, whole)
	}
}

func TestAFailureIsReportedOnce(t *testing.T) {
	output, _ := exec.Command(testenv.Binary(t, "cmd/mcpfine"), "bench", e2e.Server(t, "crash")).CombinedOutput()
	headline, rest, _ := strings.Cut(string(output), "\n")
	testenv.Equal(t, headline, "Not measured: the server failed at the initialize step")
	rest = strings.Join(strings.Fields(rest), " ")
	if strings.Count(rest, "was rejected") != 1 || strings.Count(rest, "failed at") != 1 {
		t.Errorf("%s", output)
	}
}

func TestTheMethodOfAChartOrTableIsOneParagraphAboutIt(t *testing.T) {
	for piece, c := range map[string]struct{ has, lacks string }{
		"--chart=launchers": {"Hodges-Lehmann", "o200k"},
		"--chart=startup":   {"binomial", "Hodges-Lehmann"},
		"--table=ranking":   {"o200k", "spawned"},
	} {
		for _, format := range []string{"method", "method-latex"} {
			text := e2e.Run(t, 0, "report", referenceRun, piece, "--format", format).Shows(c.has).Stdout
			if strings.Count(text, "\n") != 1 || strings.Contains(text, c.lacks) || len(strings.Fields(text)) > 220 {
				t.Errorf("%s: %s", piece, text)
			}
			if format == "method-latex" && strings.Contains(strings.ReplaceAll(text, `\%`, ""), "%") {
				t.Errorf("LaTeX would take this for a comment: %s", text)
			}
		}
	}
}
