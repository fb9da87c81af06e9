package output

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestAReviewCallsNoToolAndItsCommandsRun(t *testing.T) {
	testenv.Slow(t)
	log := filepath.Join(t.TempDir(), "launches")
	// die-at ends the server if review makes any call besides the check that calls a tool that does not exist.
	target := e2e.Measured(t, 0, "review", "--env", "MODE=a", e2e.Server(t, "many=400", "name=a.b", "die-at=3", "log="+log)).Targets[0]
	if target.Why == nil || target.Memory == nil || target.Footprint == nil || len(target.Checks) == 0 {
		t.Fatalf("%+v", target)
	}
	if launches := strings.Count(testenv.Read(t, log), "\n"); launches > 45 {
		t.Errorf("it took %d launches", launches)
	}
	if len(target.Actions) != 3 || target.Actions[0].ID != "refused" || target.Actions[2].ID != "heavy-catalogue" {
		t.Fatalf("%+v", target.Actions)
	}
	words, err := launcher.Split(target.Actions[0].Command)
	testenv.Check(t, err)
	e2e.Run(t, 0, words[1:]...).Shows("a.b")
}

func TestAReviewRanksTheServersOfAHostConfig(t *testing.T) {
	testenv.Slow(t)
	server := testenv.Server(t)[0]
	config := testenv.Write(t, t.TempDir(), "mcp.json", fmt.Sprintf(`{"mcpServers": {"small": {"command": %q},
		"large": {"command": %[1]q, "args": ["many=400"], "env": {"API_KEY": "a-secret-of-the-users"}}, "remote": {"url": %q}}}`,
		server, e2e.Listening(t, "many=20")))
	text := e2e.Run(t, 0, "review", "--runs", "2", "--config", config).Shows("--server large", "larger than").Stdout
	large, remote, small := strings.Index(text, "\nlarge "), strings.Index(text, "\nremote "), strings.Index(text, "\nsmall ")
	if large < 0 || large > remote || remote > small || strings.Contains(text, "a-secret") {
		t.Error(text)
	}
}

// suggestedCommands returns the mcpfine commands in a text report.
func suggestedCommands(t *testing.T, text string) (commands []string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "    mcpfine ") {
			commands = append(commands, strings.TrimSpace(line))
		}
	}
	if len(commands) == 0 {
		t.Fatalf("no command is suggested in:\n%s", text)
	}
	return commands
}

func TestSuggestedCommandsKeepTheSettingsAndRunWhenPasted(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "sh")
	t.Setenv("PATH", filepath.Dir(testenv.Binary(t, "cmd/mcpfine"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	// The server only starts if MODE is set, so a command that loses --env fails.
	e2e.Project(t, map[string]string{"my server": `test "$MODE" = dev && exec ` + e2e.Server(t, "many=400")})
	review := e2e.Run(t, 0, "review", "--runs", "1", "--era", "legacy", "--timeout", "50s", "--client-capabilities", "roots,sampling",
		"--max-message", "5MB", "--env", "MODE=dev", "sh 'my server'")
	for _, command := range suggestedCommands(t, review.Stdout) {
		e2e.Result{T: t, Stdout: command}.
			Shows("--era legacy", "--timeout 50s", "--client-capabilities roots,sampling", "--max-message 5000000B", "--env MODE=dev")
		e2e.Result{T: t, Stdout: e2e.Shell(t, command)}.Shows("the server has 404 tools") // the last is only listed for clients with roots
	}
}

func TestSuggestedCommandsMaskValuesThatCouldBeSecret(t *testing.T) {
	testenv.Slow(t)
	// The key's value looks ordinary, and only its name gives it away. With SEED it is the other way around.
	review := e2e.Run(t, 0, "review", "--runs", "1", "--env", "API_KEY=open-sesame", "--env", "SEED=Zx81Qq7", "--env", "PORT_HINT=8080",
		e2e.Server(t, "many=400")).Lacks("open-sesame", "Zx81Qq7")
	for _, command := range suggestedCommands(t, review.Stdout) {
		e2e.Result{T: t, Stdout: command}.Shows("--env 'API_KEY=***' --env 'SEED=***' --env PORT_HINT=8080")
	}
}

func TestAReviewListsTruncationAndOrphansBeforeCosts(t *testing.T) {
	testenv.Slow(t)
	// exits-on-eof makes the server fail that check. The rare letter takes several tokens, which makes the tool list
	// large without exceeding a host's limit.
	server := e2e.Server(t, "exits-on-eof", "many=90", "instructions="+strings.Repeat("x", 5000), "describe="+strings.Repeat("ꙮ", 1500))
	saved := e2e.SavedRun(t, "review", "--runs", "1", server)
	var ids []string
	for _, action := range e2e.ReadRun(t, saved).Targets[0].Actions {
		ids = append(ids, action.ID)
	}
	testenv.Equal(t, ids, []string{warning.HostDescriptionLength, warning.IgnoresEOF, "heavy-catalogue"})
	e2e.Run(t, 0, "report", saved).Shows("1 Shorten the text that hosts truncate, because the server's instructions have 5,000 characters",
		"2 Exit when stdin closes.", "3 List fewer tools, or shorten the largest")
}
