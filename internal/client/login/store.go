package login

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
)

// stored is one log-in, as its file has it.
type stored struct {
	URL          string `json:"url"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret,omitzero"`
	// These say how to refresh. They are empty for client credentials, which are simply presented again.
	TokenURL  string           `json:"token_url,omitzero"`
	AuthStyle oauth2.AuthStyle `json:"auth_style,omitzero"`

	// The credentials go to this issuer alone, and the tokens to this resource. The second release stored no issuer,
	// and for client credentials no resource.
	Issuer      string `json:"issuer,omitzero"`
	ResourceURL string `json:"resource,omitzero"`
	// Scopes were asked for, and WantedScopes are those that the server has said to be lacking.
	Scopes       []string `json:"scopes,omitempty"`
	WantedScopes []string `json:"wanted_scopes,omitempty"`

	Token  *oauth2.Token `json:"token"`
	Issued time.Time     `json:"issued"`
}

func (s *stored) secrets() []string {
	if s.Token == nil {
		return []string{s.ClientSecret}
	}
	return []string{s.ClientSecret, s.Token.AccessToken, s.Token.RefreshToken}
}

// fileOf binds a log-in to one endpoint. It is not in the cache, which CI systems copy and share.
func fileOf(address string) (string, error) {
	endpoint, err := url.Parse(address)
	if err != nil {
		return "", errors.New("the URL is not of the form https://host/path")
	}
	dir := os.Getenv("MCPFINE_LOGINS")
	if dir == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("%w; set MCPFINE_LOGINS to a folder for log-ins", err)
		}
		dir = filepath.Join(config, "mcpfine", "logins")
	}
	host := strings.ToLower(endpoint.Host)
	if endpoint.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	name := fmt.Sprintf("%s://%s%s?%s", endpoint.Scheme, host, strings.TrimSuffix(endpoint.EscapedPath(), "/"), endpoint.RawQuery)
	return filepath.Join(dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(name)))), nil
}

func read(path string) (*stored, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var s stored
	if json.Unmarshal(text, &s) != nil || s.Token == nil { // the error might quote a token
		return nil, errors.New("the stored log-in is damaged; run 'mcpfine login URL' again")
	}
	return &s, nil
}

// write goes through a temporary file, which only its owner can read.
func (s *stored) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(json.MarshalWrite(draft, s), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// Logout removes the log-in for a URL, and reports whether there was one.
func Logout(address string) (bool, error) {
	path, err := fileOf(address)
	if err != nil {
		return false, err
	}
	_ = os.Remove(path + ".lock")
	err = os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
