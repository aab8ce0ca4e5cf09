package localstack

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	micromambaVersion = "2.9.0-0"
	micromambaRelease = "https://github.com/mamba-org/micromamba-releases/releases/download/" + micromambaVersion
	// maxDownload, in bytes, is several times micromamba's size. A longer body
	// is cut short and so fails its checksum.
	maxDownload     = 128 << 20
	downloadTimeout = 10 * time.Minute
)

// condaPlatforms maps GOOS/GOARCH to conda's name for it.
var condaPlatforms = map[string]string{
	"linux/amd64":  "linux-64",
	"linux/arm64":  "linux-aarch64",
	"darwin/amd64": "osx-64",
	"darwin/arm64": "osx-arm64",
}

// packageManager finds a program that installs conda packages, or downloads one.
func (in installer) packageManager(ctx context.Context) (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	platform, ok := condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return "", fmt.Errorf("no micromamba is known for %s/%s; supply your own Postgres and Temporal", runtime.GOOS, runtime.GOARCH)
	}
	url := in.releaseURL + "/micromamba-" + platform
	path := filepath.Join(in.cache, "micromamba")
	in.say("Downloading %s.", url)
	if err := downloadProgram(ctx, url, path); err != nil {
		return "", fmt.Errorf("download micromamba: %w; try again, or put micromamba, mamba or conda on PATH", err)
	}
	return path, nil
}

// downloadProgram writes nothing unless the program matches its published checksum.
func downloadProgram(ctx context.Context, url, path string) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	published, err := fetch(ctx, url+".sha256")
	if err != nil {
		return err
	}
	program, err := fetch(ctx, url)
	if err != nil {
		return err
	}
	digest := sha256.Sum256(program)
	got, want := hex.EncodeToString(digest[:]), strings.TrimSpace(string(published))
	if !strings.EqualFold(got, want) {
		return fmt.Errorf("%s has the checksum %s, not the published %.64q", url, got, want)
	}
	return renameio.WriteFile(path, program, 0o755)
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", url, resp.Status)
	}
	return io.ReadAll(io.LimitReader(resp.Body, maxDownload))
}
