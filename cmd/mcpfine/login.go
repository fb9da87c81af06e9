package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
)

func oneURL(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give the server's URL, as in: %s https://example.com/mcp", command.CommandPath())
	}
	return nil
}

func (a *app) loginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "login URL",
		Short: "Log in to a remote server with OAuth, for every later command",
		Long: `Opens the server's log-in page, or prints its address, and stores the tokens where only you can
read them. They go to that server alone, and are refreshed between timings. A client's secret is read
from MCPFINE_CLIENT_SECRET, and stays with the issuer that it first went to.`,
		Example: `  mcpfine login https://example.com/mcp
  mcpfine login --client-id my-app --port 8976 https://example.com/mcp
  mcpfine login --client-id ci --client-credentials https://example.com/mcp`,
		Args: oneURL,
	}
	var options mcpfine.LoginOptions
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.ClientID, "client-id", "", "the `ID` of a registered client (default: mcpfine registers itself)")
	flags.BoolVar(&options.ClientCredentials, "client-credentials", false, "log in as that client, with no browser, as CI must")
	flags.StringVar(&options.Issuer, "issuer", "", "send the client's id and secret to no authorization server but this `URL`")
	flags.StringSliceVar(&options.Scopes, "scope", nil, "ask for this `SCOPE` (default: those that the server names)")
	flags.IntVar(&options.Port, "port", 0, "the `PORT` of the redirect to http://127.0.0.1:PORT/callback (default: a free one)")
	noBrowser := flags.Bool("no-browser", false, "only print the address of the page")
	ca := flags.String("ca", "", "also trust the certificates in the PEM `FILE`")
	command.RunE = func(command *cobra.Command, args []string) error {
		if options.ClientID != "" {
			options.ClientSecret = os.Getenv("MCPFINE_CLIENT_SECRET")
		}
		options.Visit = func(page string) {
			a.say("Log in at ", page)
			if !*noBrowser {
				openInBrowser(page)
			}
		}
		renewable, err := mcpfine.Login(command.Context(), args[0], *ca, options)
		switch {
		case command.Context().Err() != nil:
			return interrupted
		case err != nil:
			return err
		case !renewable:
			a.say("", "The server gave no refresh token, so the log-in ends when its token does.")
		}
		a.say("", "Logged in. Next: mcpfine tokens URL")
		return nil
	}
	return command
}

// openInBrowser may fail, since the address has been printed. The browser is the user's, and is left running.
func openInBrowser(page string) {
	var opener []string
	switch {
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		opener = []string{"xdg-open"}
	default:
		return
	}
	_ = exec.Command(opener[0], append(opener[1:], page)...).Start()
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "logout URL",
		Short:   "Remove the tokens that login stored",
		Example: "  mcpfine logout https://example.com/mcp",
		Args:    oneURL,
		RunE: func(_ *cobra.Command, args []string) error {
			found, err := mcpfine.Logout(args[0])
			if found {
				a.say("", "Logged out. The tokens are removed from this machine; only the server can revoke them.")
			} else if err == nil {
				a.say("", "There was no log-in for that URL.")
			}
			return err
		},
	}
}
