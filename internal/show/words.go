package show

import (
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

var (
	camelCaseJoint = lazy.Regexp(`(\p{Ll})(\p{Lu})`)
	word           = lazy.Regexp(`[\pL\pN]+`)
)

// Words splits a text or a name such as getUser_byId into lowercase words.
func Words(text string) []string {
	return word().FindAllString(strings.ToLower(camelCaseJoint().ReplaceAllString(text, "$1 $2")), -1)
}
