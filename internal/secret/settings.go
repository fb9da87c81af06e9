package secret

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	// secretWord matches a word anywhere in the name of a secret, as in SECRET_KEY_BASE or GITHUB_TOKEN_2.
	secretWord = regexp.MustCompile(`(?i)secret|passw|passphrase|credential|apikey|` +
		`(^|[_.-])(key|token|auth|pat|pass|pw|hmac|salt|pin)($|[_.-])|` +
		`session[_-]?id|conn(ection)?[_-]?str`)
	// settingWord matches the prefix or suffix of a name that is not itself a secret, as in KEY_FILE or MAX_TOKENS.
	settingWord = regexp.MustCompile(`(?i)[_.-](file|path|dir|sock|url|uri|endpoint|type|mode|method|name|limit|ttl|enabled)$|` +
		`^(max|min|num)[_-]`)
	// issuedForm matches the formats of well-known API keys and tokens.
	issuedForm = regexp.MustCompile(`^(sk|pk|rk)[-_]\S{8}|` +
		`^(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|ntn_|secret_|hf_|npm_|pypi-|AKIA|ASIA|AIza)\S{8}|` +
		`^eyJ[\w-]+\.[\w-]+|-----BEGIN |^(?i:bearer|basic|token) \S+$`)
	longRun = regexp.MustCompile(`[A-Za-z0-9]{16,}|^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	// pairInText matches a name=value pair in a connection string or a cookie.
	pairInText = regexp.MustCompile(`([\w-]+)=([^;&\s]+)`)
)

// namesASecret is like IsName but matches more names, because a variable or header rarely has such a name by chance.
func namesASecret(name string) bool {
	return IsName(name) || secretWord.MatchString(name) && !settingWord.MatchString(name)
}

// hasSecretForm reports whether a value looks like a key, whatever its name.
func hasSecretForm(value string) bool {
	if issuedForm.MatchString(value) {
		return true
	}
	isPlace := strings.Contains(value, "://") || strings.HasPrefix(value, "/") || strings.HasPrefix(value, "~") ||
		strings.Contains(value, `:\`)
	if isPlace || strings.Contains(value, " ") {
		return false
	}
	if longRun.MatchString(value) && strings.ContainsAny(longRun.FindString(value), digits) {
		return true
	}
	const shortestMixed = 12
	return len(value) >= shortestMixed && strings.ContainsAny(value, digits) && value != strings.ToLower(value) &&
		value != strings.ToUpper(value)
}

const digits = "0123456789"

// InSetting returns the secrets in a variable or header: the whole value if its name or format suggests a secret, and any secrets
// embedded in it. An ordinary value such as "production" is not a secret, because masking it would alter the server's own text.
func InSetting(name, value string) []string { return inNamed(name, value, hasSecretForm) }

// InIdentifier is like InSetting for a value that is expected to look random, such as a hash. Only well-known key formats count.
func InIdentifier(name, value string) []string { return inNamed(name, value, issuedForm.MatchString) }

func inNamed(name, value string, looksSecret func(string) bool) []string {
	secrets := append(InURL(value), inJSON(value)...)
	for _, pair := range pairInText.FindAllStringSubmatch(value, -1) {
		if IsName(pair[1]) || strings.EqualFold(name, "cookie") {
			secrets = append(secrets, pair[2])
		}
	}
	if namesASecret(name) || looksSecret(value) {
		secrets = append(secrets, InHeader(value)...)
	}
	return secrets
}

// InResult returns the values in a server's JSON whose keys name a secret. It only takes long values with a digit, to skip "auth": "none".
func InResult(text string) []string {
	const shortest = 12
	return slices.DeleteFunc(inJSON(text), func(value string) bool { return len(value) < shortest || !strings.ContainsAny(value, digits) })
}

// InEnv returns the secrets in K=V pairs.
func InEnv(pairs []string) (secrets []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		secrets = append(secrets, InSetting(name, value)...)
	}
	return secrets
}

// Inherited returns the secrets in the inherited environment, which the user did not pass explicitly. It looks at names and URLs,
// and only takes long values, to skip settings such as SORT_KEY=name.
func Inherited(environment []string) (secrets []string) {
	const shortest = 12
	for _, pair := range environment {
		name, value, _ := strings.Cut(pair, "=")
		if len(value) >= shortest && !strings.HasPrefix(value, "/") && namesASecret(name) {
			secrets = append(secrets, InHeader(value)...)
		}
		secrets = append(secrets, InURL(value)...)
	}
	return slices.DeleteFunc(secrets, func(value string) bool { return len(value) < shortest })
}

// Typed returns the value of every environment or header flag in the arguments, whether or not it is a secret.
// These values are only masked where a command line is shown, so the server's own text is not altered.
func Typed(args []string) (values []string) {
	for i, arg := range args {
		if words := strings.Fields(arg); len(words) > 1 { // a whole command line may be one argument
			values = append(values, Typed(words)...)
		}
		flag, value, inline := strings.Cut(arg, "=")
		if !inline && i+1 < len(args) {
			value = args[i+1]
		}
		if _, setting, found := strings.Cut(value, "="); found && (flag == "-e" || flag == "--env") {
			values = append(values, setting)
		}
		if header := headerLine.FindStringSubmatch(value); header != nil && isHeaderFlag(flag) {
			values = append(values, header[2])
		}
	}
	return values
}

func isHeaderFlag(name string) bool { return name == "-H" || strings.HasSuffix(name, "-header") }

var ordinaryValue = regexp.MustCompile(`^(\d{1,5}|[a-z]{1,12}([-_,./][a-z]{1,12})?|[A-Z]{1,8}|` +
	`https?://[a-z0-9.:-]+(/([a-z]{1,12}|v?\d{1,2}))*/?)$`)

// IsOrdinary reports whether a value is evidently a plain setting: a small number, one or two short words, a path that exists, or a
// URL with a plain path. It is for values that would be shown or saved, where a secret in an unknown format must not slip through.
func IsOrdinary(value string) bool {
	_, err := os.Stat(value)
	return err == nil || ordinaryValue.MatchString(value)
}
