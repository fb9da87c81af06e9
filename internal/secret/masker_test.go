package secret

import (
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

func TestSecretsInArguments(t *testing.T) {
	for line, want := range map[string]string{
		"s --api-key abcd1234 --path /srv/data --port 8080":                  "s --api-key *** --path /srv/data --port 8080",
		"s --access-token=abcd1234 --max-tokens 4096":                        "s --access-token=*** --max-tokens 4096",
		`s --config={"apiKey":"abcd1234","mode":"fast"} --api-keys efgh5678`: `s --config={"apiKey":"***","mode":"fast"} --api-keys ***`,
		"docker run -e DB=abcd1234 image":                                    "docker run -e DB=*** image",
		"s --header Authorization:abcd1234":                                  "s --header Authorization:***",
		"s postgres://me:p%40ssword@db/app":                                  "s postgres://me:***@db/app",
		"s --url=https://h/mcp?apiKey=abcd1234&mode=compact":                 "s --url=https://h/mcp?apiKey=***&mode=compact",
		"https://h/s/a1b2c3d4e5f6g7h8i9j0k1/mcp":                             "https://h/s/***/mcp",
	} {
		for _, args := range [][]string{strings.Fields(line), {line}} {
			if got := NewMasker(append(InArgs(args), Typed(args)...)...).Text(line); got != want {
				t.Errorf("%q gave %s", args, got)
			}
		}
	}
}

func TestShortValuesDoNotMaskOrdinaryText(t *testing.T) {
	t.Setenv("HOME", "/home/al")
	got := NewMasker("1", "true", "info").Text("1 true info information /home/al/x /home/alice")
	if got != "1 true *** information ~/x /home/alice" {
		t.Error(got)
	}
}

func TestNoFormOfASecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "SECRET" + rapid.StringOfN(rapid.RuneFrom([]rune(`ab"\/&' 日`)), 2, 12, -1).Draw(t, "value")
		quoted, _ := jsontext.AppendQuote(nil, value)
		document := struct {
			Texts []string
			JSON  jsontext.Value
			Map   map[string]string
		}{
			Texts: []string{"x" + value, url.QueryEscape(value), string(quoted)},
			JSON:  []byte(strings.ReplaceAll(string(quoted), "S", `\u0053`)),
			Map:   map[string]string{"k": value},
		}
		m := NewMasker(value)
		m.Scrub(&document)
		all := strings.Join(document.Texts, "") + string(document.JSON) + document.Map["k"] + m.Head(value, 6)
		if strings.Contains(all, "ECRET") || !document.JSON.IsValid() {
			t.Fatal(all)
		}
	})
}

func TestAnIdentifierIsOnlyMaskedIfItContainsASecret(t *testing.T) {
	for value, want := range map[string]string{
		"4b825dc642cb6eb9a060e54bf8d69288fbee4904": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
		"ghp_0123456789abcdef":                     "***",
		"https://h/file?token=abcd1234":            "https://h/file?token=***",
	} {
		if got := Only(InIdentifier("ref", value)).Text(value); got != want {
			t.Errorf("%s gave %s", value, got)
		}
	}
}
