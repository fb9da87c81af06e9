package setup

import (
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestAnyTextReadsBackFromOneLineOfYAML(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-zA-Z0-9 .:#,&@=/~-]{0,8}`)).Draw(r, "text")
		var got struct{ List []any }
		if err := yaml.Unmarshal([]byte("# "+scalar(text)+"\nlist: ["+scalar(text)+"]"), &got); err != nil || got.List[0] != text {
			r.Fatal(scalar(text), got, err)
		}
	})
}
