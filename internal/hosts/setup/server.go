package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/cli/browser"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/client"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

// LocalServer is the server of this machine's data directory.
type LocalServer struct {
	URL string
	// Mint creates a key with one scope. An empty workspace means the first one.
	Mint func(ctx context.Context, workspace, name, scope string) (string, error)
}

// unminted stands in for a key in the preview, since keys are made only after the user agrees.
const unminted = "(to be created)"

// target is a connection whose keys may be unminted, with the means to make them.
type target struct {
	connection.Connection
	mint func(ctx context.Context, name, scope string) (string, error)
}

// resolve decides how a host connects. What the request leaves open stays as the last run had it.
func (c Command) resolve(ctx context.Context, h hosts.Host, r Request, known connection.List) (target, error) {
	before, repeat := known.Find(h, c.Project)
	t := target{Connection: connection.Connection{Host: h, Project: c.Project, Program: c.Program, URL: r.URL}}
	key, workspace := r.Key, r.Workspace
	switch {
	case r.URL != "":
	case repeat && !before.Local && !r.Local && r.Workspace == "":
		t.URL = before.URL
	default:
		local, err := c.LocalServer()
		if err != nil {
			return t, fmt.Errorf("%w; for a server elsewhere, pass --url", err)
		}
		t.URL, t.Local = local.URL, true
		t.mint = func(ctx context.Context, name, scope string) (string, error) {
			return local.Mint(ctx, workspace, name, scope)
		}
	}
	if err := (client.Client{URL: t.URL}).Ready(ctx); err != nil {
		return t, fmt.Errorf("the server is not ready: %w", err)
	}

	// Keys are tried only on the server that issued them. This project's come first.
	earlier := known.Where(func(o connection.Connection) bool { return o.URL == t.URL || o.Local && t.Local })
	last, found := earlier.Serving(h, c.Project)
	if found {
		earlier = append(earlier, last)
	}
	oauth := key == "" && (found && last.MCPKey == "" || !found && !t.Local)
	if r.OAuth != nil {
		oauth = *r.OAuth
	}

	var err error
	if key == "" && !oauth {
		if key, err = reusable(ctx, t.URL, earlier, workspace, func(o connection.Connection) string { return o.MCPKey }); err != nil {
			return t, err
		}
	}
	switch {
	case key == unminted && !t.Local:
		return t, fmt.Errorf("there is no working key for %s; pass one with --key, or sign in with --oauth", t.URL)
	case key != unminted && key != "":
		if workspace, err = workspaceOf(ctx, client.Client{URL: t.URL, Key: key}, oauth); err != nil {
			return t, err
		}
		if !t.Local {
			t.mint = client.Client{URL: t.URL, Key: key}.CreateKey
		}
	case !t.Local:
		t.mint = func(ctx context.Context, _, _ string) (string, error) { return c.SignIn(ctx, t.URL, c.openBrowser) }
	}
	if !oauth {
		t.MCPKey = key
	}

	// The hook's key must be of the workspace that the host's plans land in.
	_, hasHook := hookSpecs[h]
	switch {
	case !hasHook:
	case key == unminted:
		t.UsageKey = unminted
	default:
		t.UsageKey, err = reusable(ctx, t.URL, earlier, workspace, func(o connection.Connection) string { return o.UsageKey })
	}
	return t, err
}

// reusable returns the newest key that still works, in this workspace if one is named, or else unminted.
func reusable(ctx context.Context, serverURL string, earlier connection.List, workspace string, keyOf func(connection.Connection) string) (string, error) {
	for _, c := range slices.Backward(earlier) {
		if keyOf(c) == "" {
			continue
		}
		id, err := client.Client{URL: serverURL, Key: keyOf(c)}.Me(ctx)
		switch {
		case fault.Is(err, fault.InvalidToken):
		case err != nil:
			return "", err
		case workspace == "" || id.In(workspace):
			return keyOf(c), nil
		}
	}
	return unminted, nil
}

func workspaceOf(ctx context.Context, server client.Client, oauth bool) (string, error) {
	id, err := server.Me(ctx)
	if err == nil && !oauth && !slices.Contains(id.Scopes, client.ScopeTokenSaver) {
		err = fmt.Errorf("the key has the scopes %v, and a host needs %s", id.Scopes, client.ScopeTokenSaver)
	}
	return cmp.Or(id.WorkspaceID, id.Workspace), err
}

// mintKeys makes the missing keys, one of each scope per server however many hosts need it.
func mintKeys(ctx context.Context, targets []target) error {
	machine, _ := os.Hostname()
	minted := map[[2]string]string{}
	for i := range targets {
		t := &targets[i]
		for _, k := range []struct {
			key         *string
			name, scope string
		}{{&t.MCPKey, "hosts", client.ScopeTokenSaver}, {&t.UsageKey, "usage hook", client.ScopeUsageWrite}} {
			if *k.key != unminted {
				continue
			}
			id := [2]string{t.URL, k.scope}
			if minted[id] == "" {
				key, err := t.mint(ctx, k.name+" on "+machine, k.scope)
				if err != nil {
					return fmt.Errorf("cannot get a %s key: %w", k.scope, err)
				}
				minted[id] = key
			}
			*k.key = minted[id]
		}
	}
	return nil
}

// openBrowser prints the address too, for a machine with no browser, and so cannot fail.
func (c Command) openBrowser(authURL string) error {
	c.printf("Sign in to give the usage hook its key. If no browser opens, go to:\n\n  %s\n", authURL)
	// The address is the server's word, and an opener would also run a local file.
	if strings.HasPrefix(authURL, "https://") || strings.HasPrefix(authURL, "http://") {
		go func() { _ = browser.OpenURL(authURL) }()
	}
	return nil
}

// baseURL accepts a server's address, or that of one of its mounts.
func baseURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("--url must be the server's address alone, such as https://elis.example.com")
	}
	base, _, _ := strings.Cut(u.String(), "/api/mcp")
	return strings.TrimRight(base, "/"), nil
}

func unencrypted(serverURL string) bool {
	u, err := url.Parse(serverURL)
	return err == nil && u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
}
