package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

const oneTool = `[{"name": "find", "description": "Find a note.",
	"inputSchema": {"type": "object", "properties": {"id": {"title": "Id", "type": "string", "format": "uuid"}}}}]`

func savedTools(t *testing.T, text string) string {
	t.Helper()
	return testenv.Write(t, t.TempDir(), "tools.json", text)
}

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

func TestSharedCataloguesHaveTheirRenderedCounts(t *testing.T) {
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
			for i, target := range measured(t, 0, "tokens", append([]string{"--model", model}, files...)...).Targets {
				if got := strconv.Itoa(renderedFor(t, target, model)); got != strings.Fields(rows[i+1])[column+1] ||
					len(target.Refusals.Faults) > 0 {
					t.Errorf("%s, want %s; %s", got, rows[i+1], warned(target))
				}
			}
		})
	}
	cli(t, 0, "tokens", "--model", "gpt-oss", files[1]).shows("34 of the 74 descriptions")
}

// tokenizerFolder has a tokenizer that counts words, and a chat template.
func tokenizerFolder(t *testing.T, template string) string {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, "tokenizer.json", `{"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"},
		"model": {"type": "WordLevel", "vocab": {"?": 0, "find": 1}, "unk_token": "?"}}`)
	testenv.Write(t, dir, "tokenizer_config.json",
		fmt.Sprintf(`{"tokenizer_class": "PreTrainedTokenizerFast", "chat_template": %q}`, template))
	return dir
}

func TestAFoldersOwnTemplateCountsOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	testenv.Installs(t)
	testenv.Need(t, "python3")
	counts := tokenizerFolder(t, "{% for t in tools or [] %}{{ t.function.name }} {{ t.function.description }} {% endfor %} user hi")
	ignores := tokenizerFolder(t, "user {{ messages[0].content }}")
	run := measured(t, 3, "tokens", "--model", counts, "--model", "hf:"+ignores, savedTools(t, oneTool))
	ignored := run.Targets[0].Tools.Rendering("hf:" + ignores)
	if renderedFor(t, run.Targets[0], counts) != 4 || ignored.Tokens != nil || !strings.Contains(run.Verdict.Reasons[0], "ignores tools") {
		t.Errorf("%+v", run.Targets[0].Tools.Rendered)
	}
}

type providerRequest struct {
	Path, Key string
	Body      map[string]any
}

// mockProviders points every provider at one server, which counts 7 tokens and 100 more for any tools.
func mockProviders(t *testing.T, interfere func(http.ResponseWriter, int) bool) (requests *[]providerRequest) {
	t.Helper()
	requests = new([]providerRequest)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		key := r.Header.Get("X-Api-Key") + r.Header.Get("X-Goog-Api-Key")
		if key == "" {
			key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		}
		request := providerRequest{Path: r.URL.Path, Key: key}
		_ = json.Unmarshal(text, &request.Body)
		*requests = append(*requests, request)
		if interfere == nil || !interfere(w, len(*requests)) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"input_tokens": %d, "totalTokens": %[1]d}`, 7+100*bytes.Count(text, []byte(`"tools"`)))
		}
	}))
	t.Cleanup(mock.Close)
	for name, value := range map[string]string{
		"ANTHROPIC_BASE_URL": mock.URL, "OPENAI_BASE_URL": mock.URL + "/v1/", "GOOGLE_GEMINI_BASE_URL": mock.URL,
		"ANTHROPIC_API_KEY": "key-of-anthropic", "OPENAI_API_KEY": "key-of-openai", "GEMINI_API_KEY": "key-of-gemini",
		"MCPFINE_CACHE": t.TempDir(),
	} {
		t.Setenv(name, value)
	}
	return requests
}

func TestProvidersAreAskedAsTheirSDKsAsk(t *testing.T) {
	python, tools := testenv.Python(t, "anthropic==2.25.0", "openai==3.76.1", "google-genai==3.12.0"), savedTools(t, oneTool)
	requests := mockProviders(t, nil)
	shell(t, launcher.Join([]string{python, "testdata/ask_providers.py", tools}))
	theirs := *requests
	*requests = nil
	cli(t, 0, "tokens", "--model", "anthropic:m", "--model", "openai:m", "--model", "gemini:m", tools)

	// The SDK sends this key in the other of the two spellings that Google's JSON takes.
	text, _ := json.Marshal(theirs[3].Body)
	var generating map[string]any
	testenv.Check(t, json.Unmarshal(bytes.ReplaceAll(text, []byte("parameters_json_schema"), []byte("parametersJsonSchema")), &generating))
	theirs[2].Body = object{"generateContentRequest": object{"model": "models/m", "contents": generating["contents"],
		"tools": generating["tools"]}}
	if diff := cmp.Diff(theirs[:3], []providerRequest{(*requests)[0], (*requests)[2], (*requests)[4]}); diff != "" {
		t.Error(diff)
	}
}

func TestAProvidersCountIsCachedAndItsKeyKept(t *testing.T) {
	requests := mockProviders(t, func(w http.ResponseWriter, n int) bool {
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
	tools, out := savedTools(t, oneTool), t.TempDir()
	cli(t, 0, "tokens", tools)
	cli(t, 0, "tokens", "--model", "anthropic:m", "--out", out, tools).shows("sending the catalogue", "the catalogue is sent to 127.0.0.1")
	if got := renderedFor(t, measured(t, 0, "tokens", "--model", "anthropic:m", tools).Targets[0], "anthropic:m"); got != 100 ||
		len(*requests) != 3 {
		t.Errorf("%d tokens after %d requests", got, len(*requests))
	}
	cli(t, 3, "tokens", "--model", "openai:m", "--out", out, tools).shows("check OPENAI_API_KEY: bad key ***")
	cli(t, 3, "tokens", "--model", "gemini:m", tools).shows("has no totalTokens")
	if found := shell(t, "grep -rl key-of "+out+" $MCPFINE_CACHE || true"); found != "" {
		t.Error(found)
	}
	t.Setenv("OPENAI_API_KEY", "")
	cli(t, 2, "tokens", "--model", "openai:m", tools).shows("needs your key in OPENAI_API_KEY")
	cli(t, 2, "tokens", "--model", "gpt-5", tools).shows("is no model; give gpt-oss")
}

func TestAModelsCountIsGatedAndSorted(t *testing.T) {
	// Compact JSON finds the first heavier, and gpt-oss, which is shown no pattern, the second.
	patterned := savedTools(t, strings.Replace(oneTool, `"format": "uuid"`, `"pattern": "`+strings.Repeat("a-1 ", 50)+`"`, 1))
	wordy := savedTools(t, strings.Replace(oneTool, "Find a note.", strings.Repeat("Find a note. ", 9), 1))
	out := t.TempDir()
	cli(t, 0, "tokens", "--out", out, patterned)
	cli(t, 0, "compare", patterned, wordy, "--max-token-growth", "5%")
	cli(t, 1, "compare", "--model", "gpt-oss", filepath.Join(out, "run.json"), wordy).shows("tokens for gpt-oss went from")
	cli(t, 0, "tokens", "--max-model-tokens", "gpt-oss=40", patterned)
	cli(t, 1, "suite", suiteFile(t, "budgets: {models: {gpt-oss: 40}}\ntargets: [{saved: %q}]", wordy)).shows("tokens for gpt-oss is")
	for want, flags := range map[string][]string{
		"w,2 p,1": {"--sort", "tokens"}, "p,2 w,1": {"--sort", "gpt-oss"}, "w,1 p,2": {"--sort", "gpt-oss", "--reverse"},
	} {
		args := []string{"tokens", "--model", "gpt-oss", "--name", "p", "--name", "w", "--table", "ranking", "--format", "csv", patterned,
			wordy}
		if rows := strings.Fields(cli(t, 0, append(args, flags...)...).stdout); rows[1][:3]+" "+rows[2][:3] != want {
			t.Errorf("%v: %v", flags, rows)
		}
	}
	cli(t, 2, "tokens", "--sort", "gpt-oss", wordy).shows("--sort")
}

func TestSharedRefusedToolsAreNamedWithTheirEdit(t *testing.T) {
	for file, want := range map[string][]string{
		"top-level-any-of":    {"find_note at inputSchema.anyOf", "OpenAI and Anthropic", "remove it"},
		"no-object-type":      {"find_note at inputSchema.type", "OpenAI, Anthropic", `write "type": "object"`},
		"array-without-items": {"find_note at inputSchema.properties.tags", "OpenAI and Gemini", `write "items"`},
		"items-true":          {"inputSchema.properties.tags.items", "strict OpenAI-style", `write "items"`},
		"output-without-type": {"find_note at outputSchema.type", "TypeScript SDK's client", "legacy era", `write "type": "object"`},
		"dotted-name":         {"notes.find at name", "OpenAI and Anthropic", "name it notes_find"},
	} {
		if said := cli(t, 0, "tokens", testenv.Shared(t, "data", "refused", file+".json")).
			shows(want...); strings.Contains(said.stderr, "list_notes") {
			t.Error(said.stderr)
		}
	}
}

func TestRefusalsInTheGateAndInCheck(t *testing.T) {
	clean, faulty := savedTools(t, oneTool), savedTools(t, strings.Replace(oneTool, `"string"`, `"array"`, 1))
	cli(t, 0, "compare", clean, faulty).shows("newly refused: find at inputSchema.properties.id", "Newly refused")
	cli(t, 1, "compare", "--fail-on-refusal", clean, faulty).shows("Fail: a tool would be refused")
	cli(t, 0, "compare", "--fail-on-refusal", faulty, clean)
	if again := cli(t, 0, "compare", faulty, faulty); strings.Contains(again.stdout, "ewly refused") {
		t.Error(again.stdout)
	}
	cli(t, 0, "tokens", "--table", "providers", "--format", "csv", "--name", "a", "--name", "b", clean, faulty).
		shows("a,0,0,0,0,0 b,1,0,1,0,0")
	cli(t, 0, "check", server(t, "name=a.b")).shows("a.b at name")
	cli(t, 1, "check", "--fail-on-refusal", server(t, "name=a.b"))
}

func TestTheManualListsEveryRule(t *testing.T) {
	table := "The rules are as of " + refusal.Date + ".\n\n| Rule | Refused by | Warning | Source |\n|---|---|---|---|\n"
	for _, rule := range refusal.Rules {
		id := "`" + rule.ID + "`"
		if rule.ID == "" {
			id = "none, since hosts mend it"
		}
		table += fmt.Sprintf("| %s | %s | %s | %s |\n", rule.Rule, strings.Join(rule.By, ", "), id, rule.Source)
	}
	endsWith(t, "docs/models.md", "<!-- rules -->\n", table)
}

func TestAHeavyDescriptionIsFoundInItsSource(t *testing.T) {
	testenv.Need(t, "node")
	written := "\n\nconst description = 'Searches every note that you have written. ' +\n" +
		"  `It doesn't look into attachments, which have a tool of their own.\nResults come with the newest first.`;"
	project(t, map[string]string{
		"package.json":   `{}`,
		"src/server.ts":  "// first\n" + written,
		"dist/server.js": written + strings.Replace(testenv.NodeServer, `name: "ask"`, `name: "ask", description`, 1) + "serve();",
	})
	cli(t, 0, "tokens", "node dist/server.js").shows("src/server.ts:4")
}
