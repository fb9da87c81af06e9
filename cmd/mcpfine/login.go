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
		return fmt.Errorf("expected the server's URL, for example: %s https://example.com/mcp", command.CommandPath())
	}
	return nil
}

func (a *app) loginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "login URL",
		Short: "Log in to a remote server with OAuth",
		Long: `Opens the server's login page, or prints its URL, and stores the tokens in a file that only you can
read. Later commands send the tokens to that server only, and refresh them outside of any timing.

A client secret is read from MCPFINE_CLIENT_SECRET. It is only ever sent to the authorization server
that it was first used with.`,
		Example: `  mcpfine login https://example.com/mcp
  mcpfine login --client-id my-app --port 8976 https://example.com/mcp
  mcpfine login --client-id ci --client-credentials https://example.com/mcp`,
		Args: oneURL,
	}
	var options mcpfine.LoginOptions
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.ClientID, "client-id", "", "`ID` of a registered client (default: mcpfine registers itself)")
	flags.BoolVar(&options.ClientCredentials, "client-credentials", false, "log in as the client itself, without a browser, for CI")
	flags.StringVar(&options.Issuer, "issuer", "", "send the client ID and secret only to the authorization server at this `URL`")
	flags.StringSliceVar(&options.Scopes, "scope", nil, "request this `SCOPE` (default: the scopes that the server names)")
	flags.IntVar(&options.Port, "port", 0, "`PORT` for the redirect to http://127.0.0.1:PORT/callback (default: any free port)")
	noBrowser := flags.Bool("no-browser", false, "print the URL of the login page without opening it")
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
			a.say("", "The server sent no refresh token, so you will have to log in again when the access token expires.")
		}
		a.say("", "Logged in. Next: mcpfine tokens URL")
		return nil
	}
	return command
}

// openInBrowser ignores failure, because the URL has been printed too. The browser belongs to the user, and is left running.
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
		Short:   "Delete the tokens that login stored",
		Example: "  mcpfine logout https://example.com/mcp",
		Args:    oneURL,
		RunE: func(_ *cobra.Command, args []string) error {
			found, err := mcpfine.Logout(args[0])
			if found {
				a.say("", "Logged out. The tokens were deleted from this machine, but only the server can revoke them.")
			} else if err == nil {
				a.say("", "You were not logged in to that URL.")
			}
			return err
		},
	}
}
