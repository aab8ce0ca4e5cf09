//go:build hosts && linux

package hosts

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/elis-mcp/elis/internal/hosts/client"
)

const tokenLifetime = 3 * time.Second

// server is `elis serve` with its local stack, behind a proxy that counts what passes.
type server struct {
	URL     string
	dataDir string
	proxy   *httptest.Server
	process *exec.Cmd
	exited  chan struct{}

	usagePosts, refreshes atomic.Int64
	// bearer, if set, is added to requests, for a client that cannot send a header.
	bearer atomic.Pointer[string]
}

func startServer() (*server, error) {
	unused := httptest.NewServer(nil)
	unused.Close()
	backend := &url.URL{Scheme: "http", Host: unused.Listener.Addr().String()}
	s := &server{dataDir: filepath.Join(scratch, "data"), exited: make(chan struct{})}
	s.proxy = httptest.NewServer(&httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(backend)
			r.Out.Host = r.In.Host
			s.observe(r.Out)
		},
	})
	s.URL = s.proxy.URL

	out, err := os.Create(filepath.Join(scratch, "serve.log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = out.Close() }()
	s.process = exec.CommandContext(context.Background(), program(), "serve", "--listen", backend.Host)
	// The caller's own settings could point at a database or a server that is in use.
	for _, v := range os.Environ() {
		if strings.HasPrefix(v, "ELIS_CACHE_DIR=") || !strings.HasPrefix(v, "ELIS_") && !strings.HasPrefix(v, "TOKEN_SAVER_") {
			s.process.Env = append(s.process.Env, v)
		}
	}
	s.process.Env = append(s.process.Env,
		"ELIS_DATA_DIR="+s.dataDir, "ELIS_PUBLIC_URL="+s.URL, "ELIS_ACCESS_TOKEN_TTL="+tokenLifetime.String())
	s.process.Stdout, s.process.Stderr = out, out
	s.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.process.Wait()
		close(s.exited)
	}()

	for (client.Client{URL: s.URL}).Ready(context.Background()) != nil {
		select {
		case <-s.exited:
			return nil, fmt.Errorf("elis serve ended:\n%s", s.log())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return s, nil
}

func (s *server) observe(r *http.Request) {
	if key := s.bearer.Load(); key != nil {
		r.Header.Set("Authorization", "Bearer "+*key)
	}
	if strings.HasSuffix(r.URL.Path, "/usage") {
		s.usagePosts.Add(1)
	}
	if r.Body == nil {
		return
	}
	// The body is read first, because net/http closes it once a reply starts, and the
	// proxy then drops a connection on which it was still reading it.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if bytes.Contains(body, []byte("grant_type=refresh_token")) {
		s.refreshes.Add(1)
	}
}

func (s *server) log() string {
	b, _ := os.ReadFile(filepath.Join(scratch, "serve.log"))
	return string(b)
}

func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	<-s.exited
	s.proxy.Close()
}
