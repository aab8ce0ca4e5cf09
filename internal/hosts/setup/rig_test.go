package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/hosts/client"
	"github.com/elis-mcp/elis/internal/hosts/connection"
)

// keyServer answers the routes that setup calls. `make test-hosts` runs setup against the real server.
type keyServer struct {
	*httptest.Server
	mu     sync.Mutex
	minted int
	keys   map[string]client.Identity
}

func newKeyServer(t *testing.T) *keyServer {
	s := &keyServer{keys: map[string]client.Identity{}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *keyServer) mint(workspace, scope string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.minted++
	key := fmt.Sprintf("eli_sk_%s_%d", scope[:5], s.minted)
	s.keys[key] = client.Identity{Workspace: workspace, Scopes: []string{scope}}
	return key
}

func (s *keyServer) revokeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.keys)
}

func (s *keyServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	id, known := s.keys[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	s.mu.Unlock()
	switch {
	case r.URL.Path == "/readyz":
	case !known:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/api/v1/me":
		_ = json.NewEncoder(w).Encode(id)
	case r.URL.Path == "/api/v1/keys":
		var body struct{ Scopes []string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		_, _ = fmt.Fprintf(w, `{"key":%q}`, s.mint(id.Workspace, body.Scopes[0]))
	}
}

// rig is a developer's machine with a local server.
type rig struct {
	Command
	t       *testing.T
	root    string
	local   *keyServer
	out     strings.Builder
	env     map[string]string
	signIns int
}

func newRig(t *testing.T) *rig {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := &rig{t: t, root: root, local: newKeyServer(t), env: map[string]string{}}
	r.Machine = Machine{
		Home: r.path("home"), Project: r.path("project"), Program: r.path("bin/elis"),
		Connections: r.path("home/.config/elis/connections.json"), Getenv: func(name string) string { return r.env[name] },
	}
	r.In, r.Out = strings.NewReader(""), &r.out
	r.LocalServer = func() (LocalServer, error) {
		return LocalServer{r.local.URL, func(_ context.Context, workspace, _, scope string) (string, error) {
			return r.local.mint(cmp.Or(workspace, "default"), scope), nil
		}}, nil
	}
	r.SignIn = func(context.Context, string, func(string) error) (string, error) { return "", errors.New("no browser") }
	r.write("project/README.md", "A project.\n")
	r.write("bin/elis", "#!/bin/sh\n")
	require.NoError(t, os.Chmod(r.Program, 0o700))
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.root, name) }

func (r *rig) write(name, text string) {
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o700))
	require.NoError(r.t, os.WriteFile(r.path(name), []byte(text), 0o600))
}

func (r *rig) read(name string) string {
	b, err := os.ReadFile(r.path(name))
	require.NoError(r.t, err)
	return string(b)
}

// files is every file's content, by its path under the root.
func (r *rig) files() map[string]string {
	all := map[string]string{}
	require.NoError(r.t, fs.WalkDir(os.DirFS(r.root), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			all[name] = r.read(name)
		}
		return err
	}))
	return all
}

// connect runs with --yes and returns what was printed.
func (r *rig) connect(request Request) string {
	r.out.Reset()
	request.Yes = true
	require.NoError(r.t, r.Connect(r.t.Context(), request))
	return r.out.String()
}

func (r *rig) remove(host string) string {
	r.out.Reset()
	require.NoError(r.t, r.Remove(Request{Host: host, Yes: true}))
	return r.out.String()
}

func (r *rig) connections() connection.List {
	list, err := connection.Load(r.Connections)
	require.NoError(r.t, err)
	return list
}
