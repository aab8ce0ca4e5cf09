package localstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	postgresName = "postgres"
	databaseName = "elis"
	superuser    = "elis"
	// postgresPort only names the socket; nothing listens on TCP.
	postgresPort = "5432"
	socketName   = ".s.PGSQL." + postgresPort
	// clusterFD follows the lease among a Postgres program's extra files.
	clusterFD = leaseFD + 1
	// fastShutdown ends open sessions and writes a checkpoint.
	fastShutdown = syscall.SIGINT
)

// postgres is the [service] that runs one cluster.
type postgres struct {
	prefix  string
	cluster string
	account *syscall.Credential // nil unless Elis is root
	config  *pgconn.Config
}

func (s *Stack) startPostgres(ctx context.Context, dir dataDir, prefix string, log *slog.Logger) (err error) {
	pg := &postgres{prefix: prefix, cluster: dir.path(postgresName, "data")}
	if os.Geteuid() == 0 {
		if pg.account, err = postgresAccount(); err != nil {
			return err
		}
	}
	parent := filepath.Dir(pg.cluster)
	if err := errors.Join(os.MkdirAll(parent, clusterParentMode), os.Chmod(parent, clusterParentMode)); err != nil {
		return err
	}

	host, release, err := socketHost(pg.cluster)
	if err != nil {
		return fmt.Errorf("link to the postgres socket: %w", err)
	}
	s.onClose(release)
	s.DatabaseURL = databaseURL(host)
	if pg.config, err = pgconn.ParseConfig(s.DatabaseURL); err != nil {
		return err
	}
	pg.config.RuntimeParams = nil // a bad PGOPTIONS must not look like a server that never answers

	c, err := startChild(ctx, postgresName, pg, dir, log)
	if err != nil {
		return err
	}
	s.adopt(c)
	return nil
}

// databaseURL spells out the port and sslmode, which clients would otherwise
// take from PG* variables.
func databaseURL(host string) string {
	query := url.Values{"host": {host}, "port": {postgresPort}, "sslmode": {"disable"}}
	u := url.URL{Scheme: "postgres", User: url.User(superuser), Path: "/" + databaseName, RawQuery: query.Encode()}
	return u.String()
}

func (pg *postgres) launch(ctx context.Context, lease *os.File, out *logFile) (*process, error) {
	if missing(pg.cluster) {
		if err := pg.createCluster(ctx, lease, out); err != nil {
			return nil, pg.explain(err)
		}
	}
	cluster, err := pg.open(pg.cluster)
	if err != nil {
		return nil, err
	}
	defer func() { _ = cluster.Close() }()

	// The lease proves these stale. Postgres would believe them if their pid
	// were a zombie's or had been reused.
	for _, name := range []string{"postmaster.pid", socketName + ".lock"} {
		if err := removeIfPresent(filepath.Join(pg.cluster, name)); err != nil {
			return nil, err
		}
	}
	p, err := spawn(pg.command(lease, cluster, out, "postgres",
		"-p", postgresPort,
		"-c", "listen_addresses=",
		// Relative to the cluster, whose full path may not fit a socket address.
		"-c", "unix_socket_directories=.",
		"-c", "unix_socket_permissions=0700",
	), fastShutdown)
	return p, pg.explain(err)
}

func (pg *postgres) open(cluster string) (*os.File, error) {
	if err := handOver(cluster, pg.account); err != nil {
		return nil, err
	}
	return os.Open(cluster)
}

// command prepares a Postgres program to work on an open cluster directory.
func (pg *postgres) command(lease, cluster *os.File, out *logFile, program string, args ...string) *exec.Cmd {
	cmd := command(filepath.Join(pg.prefix, "bin", program), args...)
	cmd.Env = append(cmd.Env, "PGDATA="+inheritedPath(cluster.Name(), clusterFD))
	cmd.ExtraFiles = []*os.File{lease, cluster}
	cmd.Stdout, cmd.Stderr = out, out
	cmd.SysProcAttr.Credential = pg.account
	return cmd
}

// explain adds the likely cause when root's unprivileged account is refused.
func (pg *postgres) explain(err error) error {
	if pg.account == nil || !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return fmt.Errorf("%w; postgres runs as uid %d, so %s must be a directory that every user can reach", err, pg.account.Uid, cacheVariable)
}

func (pg *postgres) await(ctx context.Context, _ int) error {
	return poll(ctx, func() error {
		conn, err := pgconn.ConnectConfig(ctx, pg.config)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	})
}

func (*postgres) shutdown() (syscall.Signal, time.Duration) {
	return fastShutdown, 10 * time.Second
}
