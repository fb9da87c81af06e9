package secret

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)(keys?|token|secrets?|passw(or)?ds?|pass|pwd|credentials?|` +
		`auth|authorization|bearer|cookie|sig|signature|pat|jwt|dsn)$`)
	// innocentName matches names such as --compat and PWD, which only happen to end like the name of a secret.
	innocentName = regexp.MustCompile(`(?i)(compat|bypass|no-?auth|oauth|design|^(old)?pwd|progresstoken)$`)
	jsonMember   = regexp.MustCompile(`"([\w-]+)"\s*:\s*"((?:[^"\\]|\\.)+)"`)
	headerLine   = regexp.MustCompile(`^([\w-]+): *(\S.*)$`)
	// Some hosted servers put the key in the path: a long segment of letters with digits.
	keyLike = regexp.MustCompile(`^[\w=.~-]{20,}$`)
)

// IsName reports whether a flag, variable or key is named like a secret.
func IsName(name string) bool {
	return secretName.MatchString(name) && !innocentName.MatchString(name)
}

// InHeader returns a header's value, and the credential after a scheme such as Bearer.
func InHeader(value string) []string {
	if _, credential, found := strings.Cut(value, " "); found {
		return []string{value, strings.TrimSpace(credential)}
	}
	return []string{value}
}

// InArgs returns the values of flags and assignments with names such as --api-key, and the
// secrets in header and environment flags, URLs and JSON.
func InArgs(args []string) (values []string) {
	for i, arg := range args {
		values = append(values, InURL(arg)...)
		values = append(values, inJSON(arg)...)
		name, value, inline := strings.Cut(arg, "=")
		valueFollows := i+1 < len(args) && !strings.HasPrefix(args[i+1], "--")
		if !inline && strings.HasPrefix(arg, "-") && valueFollows {
			value = args[i+1]
		}
		values = append(values, inFlag(name, value)...)
		if words := strings.Fields(arg); len(words) > 1 { // a command line inside one argument
			for j, word := range words {
				words[j] = strings.Trim(word, `"'`)
			}
			values = append(values, InArgs(words)...)
		}
	}
	return values
}

func inJSON(text string) (values []string) {
	for _, member := range jsonMember.FindAllStringSubmatch(text, -1) {
		name, value := member[1], member[2]
		if IsName(name) && name != "key" { // a plain "key" is usually the key of a record
			values = append(values, InHeader(value)...)
		}
	}
	return values
}

// inFlag returns the secrets in the value of one flag or assignment.
func inFlag(name, value string) []string {
	header := headerLine.FindStringSubmatch(value)
	switch {
	case value == "":
		return nil
	case isHeaderFlag(name) && header != nil:
		return InSetting(header[1], header[2])
	case name == "-e" || name == "--env":
		return InEnv([]string{value})
	case IsName(name) && !strings.ContainsAny(name, " /"):
		return InHeader(value)
	}
	return InURL(value)
}

// InURL returns a URL's password, its user name if there is no password, and any keys in its query and path.
func InURL(text string) (values []string) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return nil
	}
	if password, given := address.User.Password(); given {
		basicAuth := base64.StdEncoding.EncodeToString([]byte(address.User.Username() + ":" + password))
		values = append(values, password, basicAuth)
	} else if address.User != nil {
		values = append(values, address.User.Username())
	}
	looksRandom := func(text string) bool { return keyLike.MatchString(text) && strings.ContainsAny(text, "0123456789") }
	for pair := range strings.SplitSeq(address.RawQuery, "&") {
		if name, raw, _ := strings.Cut(pair, "="); IsName(name) || looksRandom(raw) {
			decoded, _ := url.QueryUnescape(raw)
			values = append(values, raw, decoded)
		}
	}
	for segment := range strings.SplitSeq(address.Path, "/") {
		if looksRandom(segment) {
			values = append(values, segment)
		}
	}
	return values
}
