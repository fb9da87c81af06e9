package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// secretWord stands in the name of a secret, as in SECRET_KEY_BASE or GITHUB_TOKEN_2.
	secretWord = regexp.MustCompile(`(?i)secret|passw|passphrase|credential|apikey|(^|[_.-])(key|token|auth|pat|pass|salt|pin)($|[_.-])|` +
		`session[_-]?id|conn(ection)?[_-]?str`)
	// settingWord ends or starts the name of something that only concerns a secret, as in KEY_FILE or MAX_TOKENS.
	settingWord = regexp.MustCompile(`(?i)[_.-](file|path|dir|sock|url|uri|endpoint|type|mode|method|name|limit|ttl|enabled)$|` +
		`^(max|min|num)[_-]`)
	// issuedForm is how services write the keys that they issue.
	issuedForm = regexp.MustCompile(`^(sk|pk|rk)[-_]\S{8}|` +
		`^(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|ntn_|secret_|hf_|npm_|pypi-|AKIA|ASIA|AIza)\S{8}|` +
		`^eyJ[\w-]+\.[\w-]+|-----BEGIN |^(?i:bearer|basic|token) \S+$`)
	longRun = regexp.MustCompile(`[A-Za-z0-9]{16,}|^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	// pairInText is how a connection string or a cookie holds a value.
	pairInText = regexp.MustCompile(`([\w-]+)=([^;&\s]+)`)
)

// namesASecret is wider than IsName, since a variable or a header is seldom named so by chance.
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

// InSetting returns the secrets in a variable or a header: all of it if its name or its form is a secret's,
// and otherwise any that it holds. An ordinary value such as "production" is none, since masking it would change a server's words.
func InSetting(name, value string) []string { return inNamed(name, value, hasSecretForm) }

// InIdentifier is InSetting for a value that is meant to look random, so that only an issued key's form counts.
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

// InResult returns what a server's JSON names as secrets. It takes long values alone, since "auth": "none" is none.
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

// Inherited returns the secrets in an environment that nobody pointed at. It goes by names and takes long
// values alone, since SORT_KEY=name is none.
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

// Typed returns every value of an environment or header flag among the arguments, secret or not.
// They are masked where a command line is repeated, which changes nothing that a server said.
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
