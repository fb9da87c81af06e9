package wire

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSkimmingAgreesWithDecoding(t *testing.T) {
	members := rapid.SampledFrom([]string{
		`"jsonrpc":"2.0"`, `"jsonrpc":"2.0"`, `"jsonrpc":"1"`, `"id":1`, `"id": 22`, `"id":3`, `"id":0`, `"id":01`, `"id":"1"`, `"id":1.5`,
		`"result":{}`, `"result":{"id":1}`, `"result":[1]`, `"result":{`, `"result":NaN`, `"error":{}`, `"error":null`, `"method":"ping"`,
		`"id"`,
	})
	skimmedSome := false
	rapid.Check(t, func(t *rapid.T) {
		var s skimmer
		for range 60 {
			text := "{" + strings.Join(rapid.SliceOfN(members, 3, 4).Draw(t, "members"), ",") + "}"
			text += rapid.SampledFrom([]string{"", "", "\r\n", "x", "{}"}).Draw(t, "end")
			for _, text := range []string{text, strings.Replace(text, "1", "77", 1), strings.Replace(text, "3", "", 1)} {
				id, like := s.skim([]byte(text))
				if like == nil {
					continue
				}
				got := like.Message
				got.ID, skimmedSome = id, true
				if want, ok := Decode([]byte(text)); !ok || !reflect.DeepEqual(got, want) {
					t.Fatalf("%s gave %s", text, got)
				}
			}
		}
	})
	if !skimmedSome {
		t.Error("no text was skimmed")
	}
}
