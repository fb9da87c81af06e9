package tokens

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func renderedFor(t *testing.T, target *record.Target, model string) int {
	t.Helper()
	rendering := target.Tools.Rendering(model)
	if rendering == nil || rendering.Tokens == nil {
		t.Fatalf("%s: %+v", model, rendering)
	}
	return *rendering.Tokens
}

func needHuggingFace(t *testing.T) {
	t.Helper()
	testenv.Installs(t)
	testenv.Need(t, "python3")
	if os.Getenv("MCPFINE_TEST_HUB") == "" {
		t.Skip("downloads tokenizers from Hugging Face; set MCPFINE_TEST_HUB=1")
	}
}

func TestSharedToolListsHaveTheirRenderedCounts(t *testing.T) {
	t.Parallel()
	rows := strings.Split(strings.TrimSpace(testenv.Read(t, testenv.Shared(t, "data", "rendered.tsv"))), "\n")
	var files []string
	for _, row := range rows[1:] {
		files = append(files, testenv.Shared(t, "data", "catalogues", strings.Fields(row)[0]+".json"))
	}
	for column, model := range strings.Fields(rows[0])[1:] {
		t.Run(model, func(t *testing.T) {
			if model != "gpt-oss" {
				needHuggingFace(t)
			}
			for i, target := range e2e.Measured(t, 0, "tokens", append([]string{"--model", model}, files...)...).Targets {
				if got := strconv.Itoa(renderedFor(t, target, model)); got != strings.Fields(rows[i+1])[column+1] ||
					len(target.Refusals.Faults) > 0 {
					t.Errorf("%s, want %s; %s", got, rows[i+1], e2e.Warned(target))
				}
			}
		})
	}
	e2e.Run(t, 0, "tokens", "--detail", "--model", "gpt-oss", files[1]).Shows("34 of the 74 descriptions")
}

// tokenizerFolder returns a folder with a chat template and a tokenizer that counts words.
func tokenizerFolder(t *testing.T, template string) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, "tokenizer.json", `{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"},
		"model": {"type": "WordLevel", "vocab": {"?": 0, "find": 1}, "unk_token": "?"}}`)
	testenv.Write(t, dir, "tokenizer_config.json",
		fmt.Sprintf(`{"tokenizer_class": "PreTrainedTokenizerFast", "chat_template": %q}`, template))
	return dir
}

func TestATokenizerFoldersTemplateIsUsedUnlessItIgnoresTools(t *testing.T) {
	t.Parallel()
	testenv.Installs(t)
	testenv.Need(t, "python3")
	counts := tokenizerFolder(t, "{% for t in tools or [] %}{{ t.function.name }} {{ t.function.description }} {% endfor %} user hi")
	ignores := tokenizerFolder(t, "user {{ messages[0].content }}")
	run := e2e.Measured(t, 3, "tokens", "--model", counts, "--model", "hf:"+ignores, e2e.SavedTools(t, e2e.OneTool))
	ignored := run.Targets[0].Tools.Rendering("hf:" + ignores)
	if renderedFor(t, run.Targets[0], counts) != 4 || ignored.Tokens != nil || !strings.Contains(run.Verdict.Reasons[0], "ignores tools") {
		t.Errorf("%+v", run.Targets[0].Tools.Rendered)
	}
}

func TestProviderRequestsMatchThoseOfTheirSDKs(t *testing.T) {
	python, tools := testenv.Python(t, "anthropic==2.25.0", "openai==3.76.1", "google-genai==3.12.0"), e2e.SavedTools(t, e2e.OneTool)
	requests := e2e.MockProviders(t, nil)
	e2e.Shell(t, launcher.Join([]string{python, "testdata/ask_providers.py", tools}))
	theirs := *requests
	*requests = nil
	e2e.Run(t, 0, "tokens", "--model", "anthropic:m", "--model", "openai:m", "--model", "gemini:m", tools)

	// Google's API accepts this key in snake case or camel case. The SDK sends snake case, and mcpfine sends camel case.
	text, _ := json.Marshal(theirs[3].Body)
	var generating map[string]any
	testenv.Check(t, json.Unmarshal(bytes.ReplaceAll(text, []byte("parameters_json_schema"), []byte("parametersJsonSchema")), &generating))
	theirs[2].Body = e2e.Object{"generateContentRequest": e2e.Object{"model": "models/m", "contents": generating["contents"],
		"tools": generating["tools"]}}
	if diff := cmp.Diff(theirs[:3], []e2e.ProviderRequest{(*requests)[0], (*requests)[2], (*requests)[4]}); diff != "" {
		t.Error(diff)
	}
}

func TestAProvidersCountIsCachedAndItsKeyIsNeverSaved(t *testing.T) {
	requests := e2e.MockProviders(t, func(w http.ResponseWriter, n int) bool {
		switch n {
		case 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 4:
			http.Error(w, `{"error": {"message": "bad key key-of-openai"}}`, http.StatusUnauthorized)
		case 5:
			_, _ = w.Write([]byte(`{}`))
		}
		return n == 1 || n > 3
	})
	tools, out := e2e.SavedTools(t, e2e.OneTool), t.TempDir()
	e2e.Run(t, 0, "tokens", tools)
	e2e.Run(t, 0, "tokens", "--model", "anthropic:m", "--out", out, tools).Shows("sending the tool definitions",
		"The tool definitions were sent to 127.0.0.1")
	if got := renderedFor(t, e2e.Measured(t, 0, "tokens", "--model", "anthropic:m", tools).Targets[0], "anthropic:m"); got != 100 ||
		len(*requests) != 3 {
		t.Errorf("%d tokens after %d requests", got, len(*requests))
	}
	e2e.Run(t, 3, "tokens", "--model", "openai:m", "--out", out, tools).Shows("check OPENAI_API_KEY: bad key ***")
	e2e.Run(t, 3, "tokens", "--model", "gemini:m", tools).Shows("has no totalTokens")
	if found := e2e.Shell(t, "grep -rl key-of "+out+" $MCPFINE_CACHE || true"); found != "" {
		t.Error(found)
	}
	t.Setenv("OPENAI_API_KEY", "")
	e2e.Run(t, 2, "tokens", "--model", "openai:m", tools).Shows("needs an API key; set OPENAI_API_KEY")
	e2e.Run(t, 2, "tokens", "--model", "gpt-5", tools).Shows(`unknown model "gpt-5"; use gpt-oss`)
}

func TestAModelsCountIsGatedAndSorted(t *testing.T) {
	// The first tool is larger as compact JSON. The second is larger for gpt-oss, whose format leaves out patterns.
	patterned := e2e.SavedTools(t, strings.Replace(e2e.OneTool, `"format": "uuid"`, `"pattern": "`+strings.Repeat("a-1 ", 50)+`"`, 1))
	wordy := e2e.SavedTools(t, strings.Replace(e2e.OneTool, "Find a note.", strings.Repeat("Find a note. ", 9), 1))
	out := t.TempDir()
	e2e.Run(t, 0, "tokens", "--out", out, patterned)
	e2e.Run(t, 0, "compare", patterned, wordy, "--max-token-growth", "5%")
	e2e.Run(t, 1, "compare", "--model", "gpt-oss", filepath.Join(out, "run.json"), wordy).Shows("tokens for gpt-oss went from")
	e2e.Run(t, 0, "tokens", "--max-model-tokens", "gpt-oss=40", patterned)
	e2e.Run(t, 1, "suite", e2e.SuiteFile(t, "budgets: {models: {gpt-oss: 40}}\ntargets: [{saved: %q}]",
		wordy)).Shows("tokens for gpt-oss measured")
	for want, flags := range map[string][]string{
		"w,2 p,1": {"--sort", "tokens"}, "p,2 w,1": {"--sort", "gpt-oss"}, "w,1 p,2": {"--sort", "gpt-oss", "--reverse"},
	} {
		args := []string{"tokens", "--model", "gpt-oss", "--name", "p", "--name", "w", "--table", "ranking", "--format", "csv", patterned,
			wordy}
		if rows := strings.Fields(e2e.Run(t, 0, append(args, flags...)...).Stdout); rows[1][:3]+" "+rows[2][:3] != want {
			t.Errorf("%v: %v", flags, rows)
		}
	}
	e2e.Run(t, 2, "tokens", "--sort", "gpt-oss", wordy).Shows("--sort")
}

func TestSharedRejectedToolsAreNamedWithTheirFix(t *testing.T) {
	for file, want := range map[string][]string{
		"top-level-any-of":    {"find_note at inputSchema.anyOf", "OpenAI and Anthropic", "remove it"},
		"no-object-type":      {"find_note at inputSchema.type", "OpenAI, Anthropic", `set "type": "object"`},
		"array-without-items": {"find_note at inputSchema.properties.tags", "OpenAI and Gemini", `set "items"`},
		"items-true":          {"inputSchema.properties.tags.items", "strict OpenAI-style", `set "items"`},
		"output-without-type": {"find_note at outputSchema.type", "TypeScript SDK's client", "protocol 2025-11-25 and earlier",
			`set "type": "object"`},
		"dotted-name": {"notes.find at name", "OpenAI and Anthropic", "rename it to notes_find"},
	} {
		if said := e2e.Run(t, 0, "tokens", testenv.Shared(t, "data", "refused", file+".json")).
			Shows(want...); strings.Contains(said.Stderr, "list_notes") {
			t.Error(said.Stderr)
		}
	}
}

func TestRejectedToolsInCompareAndCheck(t *testing.T) {
	clean, faulty := e2e.SavedTools(t, e2e.OneTool), e2e.SavedTools(t, strings.Replace(e2e.OneTool, `"string"`, `"array"`, 1))
	e2e.Run(t, 1, "compare", clean, faulty).Shows("newly rejected: find at inputSchema.properties.id", "Newly rejected")
	e2e.Run(t, 1, "compare", "--fail-on-refusal", clean, faulty).Shows("Failed: a provider or client would reject 1 tool")
	e2e.Run(t, 0, "compare", "--fail-on-refusal", faulty, clean)
	if again := e2e.Run(t, 0, "compare", faulty, faulty); strings.Contains(again.Stdout, "ewly rejected") {
		t.Error(again.Stdout)
	}
	e2e.Run(t, 0, "tokens", "--table", "providers", "--format", "csv", "--name", "a", "--name", "b", clean, faulty).
		Shows("a,0,0,0,0,0 b,1,0,1,0,0")
	e2e.Run(t, 0, "check", e2e.Server(t, "name=a.b")).Shows("a.b at name")
	e2e.Run(t, 1, "check", "--fail-on-refusal", e2e.Server(t, "name=a.b"))
}

func TestALongDescriptionIsFoundInItsSource(t *testing.T) {
	testenv.Need(t, "node")
	written := "\n\nconst description = 'Searches every note that you have written. ' +\n" +
		"  `It doesn't look into attachments, which have a tool of their own.\nResults come with the newest first.`;"
	e2e.Project(t, map[string]string{
		"package.json":   `{}`,
		"src/server.ts":  "// first\n" + written,
		"dist/server.js": written + strings.Replace(testenv.NodeServer, `name: "ask"`, `name: "ask", description`, 1) + "serve();",
	})
	e2e.Run(t, 0, "tokens", "node dist/server.js").Shows("src/server.ts:4")
}
