package advice

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAdviceIsAnInstructionThatStandsAlone(t *testing.T) {
	verbs := []string{"Change", "Move", "Omit", "Pass", "Remove", "Replace", "Return", "Shorten"}
	for cause, bySDK := range instructions {
		for sdk, text := range bySDK {
			words := strings.Fields(text)
			if !slices.Contains(verbs, words[0]) || slices.Contains([]string{"it", "them"}, words[1]) {
				t.Errorf("the advice on %s for SDK %q should start with a verb and name its object: %s", cause, sdk, text)
			}
		}
	}
}

func TestAdviceNamesTheSDKOnlyForWhatItGenerates(t *testing.T) {
	general, ofSDK := General(record.Defaults), instructions[record.Defaults][TypeScriptSDK]
	for want, paths := range map[string][]string{
		general:               {"inputSchema.required"},
		ofSDK:                 {"execution"},
		ofSDK + " " + general: {"execution", "inputSchema.required"},
	} {
		saving := record.Saving{Cause: record.Defaults, Safe: true, Places: []record.Place{{Paths: paths}}}
		testenv.Equal(t, advise(saving, TypeScriptSDK), want)
	}
}
