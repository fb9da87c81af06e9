package proc

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestEveryRepositoryVariableOfGitIsKnown(t *testing.T) {
	testenv.Need(t, "git")
	listed, err := exec.Command("git", "rev-parse", "--local-env-vars").Output()
	testenv.Check(t, err)
	for name := range strings.FieldsSeq(string(listed)) {
		if len(Command{}.inherited([]string{name + "=x"})) > 0 {
			t.Errorf("%s is passed on", name)
		}
	}
}
