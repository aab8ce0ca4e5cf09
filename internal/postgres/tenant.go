package postgres

import (
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Switch makes the rest of a batch act for another tenant, for the rare write that must be atomic across two.
func Switch(b *pgx.Batch, tenant uuid.UUID) {
	b.Queue("SELECT set_config('elis.workspace', $1, true)", tenant.String())
}
