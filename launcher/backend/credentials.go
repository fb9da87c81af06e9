package backend

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// credentialName matches the query parameters and body fields that hold credentials. It is narrower than secret.IsName, because ordinary
// data has fields such as "project_key" and "next_page_token", and masking those would change what a tool returns.
var credentialName = lazy.Regexp(`(?i)^(auth|authorization|jwt|pass|pwd|assertion|appid|code_verifier)$|` +
	`(password|passwd|passphrase|secret|credentials?|signature)\]?$|` +
	`(access|refresh|id|auth|oauth|session|security|bearer|api|app|private|secret|subscription|license|bot|user|client|consumer)` +
	`[_-]?(token|key)$`)

var (
	// yesOrNo matches names such as has_password, which only say something about a credential.
	yesOrNo = lazy.Regexp(`^(has|is|use|needs|requires?)[_A-Z]`)
	// smallValue matches values that are too small to be a key, such as the 440 in appid=440.
	smallValue = lazy.Regexp(`^(true|false|null|\d{1,5})$`)
)

// isNamedAsCredential reports whether a field's name marks it as a credential.
func (f field) isNamedAsCredential() bool {
	return credentialName().MatchString(f.name) && !yesOrNo().MatchString(f.name) && (f.isPassword() || !smallValue().MatchString(f.value))
}

func (f field) isPassword() bool {
	return strings.Contains(strings.ToLower(f.name), "pass") || strings.EqualFold(f.name, "pwd")
}

// isCredential reports whether a field holds a credential. Under a vague name, only a long value does.
func (f field) isCredential() bool {
	name, value := strings.ToLower(f.name), f.value
	if name == "token" { // A token may be Base64. A key with a slash is usually a file's path.
		value = strings.ReplaceAll(value, "/", "+")
	}
	isVague := slices.Contains([]string{"token", "key", "sig", "code"}, name)
	return f.isNamedAsCredential() && len(value) >= 6 || isVague && randomText().FindString(value) == value && hasDigit(value)
}

// namedValue matches a name and its value in any text: a URL or a form, XML, a multipart body, or JSON within a stream or a string.
var namedValue = lazy.Regexp(`([\w-]+)(?:=|>|\\*"\s*:\s*\\*"|"\r\n(?:.+\r\n)*\r\n)([^\s"'<>&?#\\]+)`)

// credentialsInText returns the credentials in a text of any format.
func credentialsInText(text string) []string {
	var fields []field
	for _, match := range namedValue().FindAllStringSubmatch(strings.NewReplacer(`\u0026`, "&", `\/`, "/").Replace(text), -1) {
		fields = append(fields, field{name: match[1], value: match[2]}, field{name: match[1], value: unescaped(match[2])})
	}
	return slices.DeleteFunc(credentialsIn(fields), func(value string) bool { return value == "Bearer" })
}

var randomText = lazy.Regexp(`[\w:.~+=-]{20,}`)

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// Credentials returns the secrets in the request's headers, query and body.
func (x Exchange) Credentials() []string {
	return append(credentialsInHeader(x.Header), credentialsIn(x.fields())...)
}

func credentialsIn(fields []field) (secrets []string) {
	for _, f := range fields {
		if f.isCredential() {
			secrets = append(secrets, f.value)
		}
	}
	return secrets
}

func credentialsInHeader(header http.Header) (secrets []string) {
	for name, values := range header {
		for _, value := range values {
			switch {
			case name == "Cookie" || name == "Set-Cookie":
				for _, f := range queryFields("", strings.ReplaceAll(value, "; ", "&")) {
					if len(f.value) >= 16 && hasDigit(f.value) && !strings.Contains(f.value, " ") {
						secrets = append(secrets, f.value)
					}
				}
			case isCredentialHeader(name):
				secrets = append(secrets, secret.InHeader(value)...)
			}
		}
	}
	if user, password, isBasic := (&http.Request{Header: header}).BasicAuth(); isBasic {
		secrets = append(secrets, cmp.Or(password, user))
	}
	return slices.DeleteFunc(secrets, func(value string) bool { return len(value) < 8 })
}

func isCredentialHeader(name string) bool {
	return !strings.HasSuffix(name, "Idempotency-Key") && name != "Sec-Websocket-Key" && name != "Surrogate-Key" && secret.IsName(name)
}

var uuid = lazy.Regexp(`(?i)^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$`)

// KeysInPath returns the parts of the request's path that could be credentials, as in Telegram's API. Most are only long ids.
func (x Exchange) KeysInPath() (keys []string) {
	for _, text := range randomText().FindAllString(x.URL.Path, -1) {
		if hasDigit(text) && !uuid().MatchString(text) {
			keys = append(keys, text)
		}
	}
	return keys
}

func isLoopback(address *url.URL) bool { return origin.IsLoopback(address) }
