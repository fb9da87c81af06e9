package hosts

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// The environment variables that hosts pass to a server. Unix and Windows share each list, since an unset name is harmless.
const (
	// basicVariables are the variables that the TypeScript SDK's client passes to every server.
	basicVariables = "HOME LOGNAME PATH SHELL TERM USER " +
		"APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"
	codexVariables = "HOME LOGNAME PATH SHELL TERM USER __CF_USER_TEXT_ENCODING LANG LC_ALL TMPDIR TZ " +
		"PATHEXT COMSPEC SYSTEMROOT SYSTEMDRIVE USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH " +
		"PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA LOCALAPPDATA APPDATA TEMP TMP POWERSHELL PWSH"
)

func among(names string) func(name, value string) bool {
	listed := strings.Fields(names)
	return func(name, _ string) bool { return slices.Contains(listed, strings.ToUpper(name)) }
}

// Gemini CLI withholds a variable if its value looks like a secret, or if its name contains a certain word or is on a list.
var (
	geminiSecretValue = lazy.Regexp(`(?i)-----BEGIN (\w+ PRIVATE KEY|CERTIFICATE)|(https?|ftp|smtp)://[^:\s/]+:[^@\s]+@|` +
		`(gh[pousr]|github_pat)_\w{36}|AIzaSy[\w-]{33}|AKIA[a-z0-9]{16}|eyJ[\w-]*\.[\w-]*\.[\w-]*|` +
		`[sr]k_(live|test)_[a-z0-9]{24}|xox[abpr]-.`)
	geminiSecretWord = lazy.Regexp(`(?i)TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT`)
	geminiSecretName = among("CLIENT_ID DB_URI CONNECTION_STRING AWS_DEFAULT_REGION AZURE_CLIENT_ID AZURE_TENANT_ID " +
		"SLACK_WEBHOOK_URL TWILIO_ACCOUNT_SID DATABASE_URL GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_ACCOUNT FIREBASE_PROJECT_ID")
)

func geminiPasses(name, value string) bool {
	switch {
	case strings.HasPrefix(name, "GEMINI_CLI_"):
		return true
	case geminiSecretValue().MatchString(value):
		return false
	case strings.HasPrefix(name, "GIT_CONFIG_"):
		return true
	}
	return !geminiSecretName(name, value) && !geminiSecretWord().MatchString(name)
}
