package launcher

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestSplitUndoesJoin(t *testing.T) {
	word := rapid.StringOf(rapid.RuneFrom([]rune(`ab '"\$*~{,}.=#;|日`)))
	rapid.Check(t, func(t *rapid.T) {
		words := append([]string{"program"}, rapid.SliceOf(word).Draw(t, "words")...)
		if got, err := Split(Join(words)); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%s: got %q, %v", Join(words), got, err)
		}
	})
}

func TestSplitRejectsShellOperators(t *testing.T) {
	for _, line := range []string{"cd x && node s.js", "node s.js | tee log", "node $(which s)", "node 'open"} {
		if _, err := Split(line); err == nil || !strings.Contains(err.Error(), "sh -c") {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestLeadingAssignmentsAreEnvironment(t *testing.T) {
	target, err := FromArgv([]string{"KEY=hunter2", "/usr/bin/node", "s.js", "--api-key", "sk-12345"})
	testenv.Check(t, err)
	if target.Name != "node s.js --api-key ***" || !slices.Equal(target.Env, []string{"KEY=hunter2"}) {
		t.Errorf("%+v", target)
	}
}
