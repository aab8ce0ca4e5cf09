package localstack

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

// postgresAccount is who Postgres runs as when Elis is root, which Postgres
// refuses to be. It must be a named account, because initdb looks its name up.
// One made for Elis is better than "nobody", which other services may share.
var postgresAccount = sync.OnceValues(func() (*syscall.Credential, error) {
	for _, name := range []string{"elis", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseInt(u.Uid, 10, 64) // signed: nobody is -2 on macOS
		gid, gidErr := strconv.ParseInt(u.Gid, 10, 64)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New(`postgres cannot run as root, and there is no user "elis" or "nobody"; create one, or run as an ordinary user`)
})

// handOver makes a cluster directory private and, given an account, that
// account's. Copying a directory commonly loses both properties.
func handOver(dir string, account *syscall.Credential) error {
	if err := os.Chmod(dir, 0o700); err != nil || account == nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || ownerOf(info) == int(account.Uid) {
		return err
	}
	// A Root keeps links inside the cluster from leading out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	chown := func(path string) error { return root.Lchown(path, int(account.Uid), int(account.Gid)) }
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return chown(path)
	})
	if err != nil {
		return err
	}
	return chown(".") // last, so that an interrupted walk is repeated
}
