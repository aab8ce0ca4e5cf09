package localstack

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// maxSocketPath is the lower of the limits of macOS and Linux, in bytes.
const maxSocketPath = 103

// plainPath matches what every client reads alike in a URL. A comma, for one,
// separates hosts however it is escaped.
var plainPath = regexp.MustCompile(`^[\w/.-]+$`)

// socketHost returns the directory in which clients find the cluster's socket:
// the cluster itself if its path is usable, or else a private directory with a
// link to the socket, which release removes.
func socketHost(cluster string) (host string, release func() error, err error) {
	socket := filepath.Join(cluster, socketName)
	if len(socket) <= maxSocketPath && plainPath.MatchString(socket) {
		return cluster, func() error { return nil }, nil
	}

	// Not TMPDIR, which may be just as unusable and differs between shells.
	digest := sha256.Sum256([]byte(cluster))
	host = fmt.Sprintf("/tmp/elis-%d-%x", os.Geteuid(), digest[:8])
	if os.Mkdir(host, 0o700) != nil && !isPrivateDir(host) {
		// The name is predictable, so another user may have taken it.
		if host, err = os.MkdirTemp("/tmp", "elis-"); err != nil {
			return "", nil, err
		}
	}
	link := filepath.Join(host, socketName)
	if err := removeIfPresent(link); err != nil {
		return "", nil, err
	}
	return host, func() error { return os.RemoveAll(host) }, os.Symlink(socket, link)
}

func isPrivateDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && info.Mode().Perm() == 0o700 && ownerOf(info) == os.Geteuid()
}
