// Package localstack installs, runs and supervises the Postgres and Temporal
// that Elis uses when none are supplied. It is for one machine.
//
// It owns these entries of the data directory:
//
//	postgres/data/   the cluster and its socket
//	temporal/        the SQLite database and the ports last used
//	logs/            postgres.log and temporal.log, each with one older part
//	run/             the directory's lock, and each child's lease and pid
//
// The programs live in a cache shared by all data directories, which
// ELIS_CACHE_DIR overrides.
//
// It imports no other package of Elis, and knows nothing of the schema or the
// workflows.
package localstack
