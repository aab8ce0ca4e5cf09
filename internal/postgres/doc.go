// Package postgres owns the connection pool, the schema and the tenant transaction.
//
// Every query runs as a role that row-level security binds. Other packages keep
// their own SQL and run it through Batch or Tx. It imports only fault.
package postgres
