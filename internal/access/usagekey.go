package access

import (
	"context"

	"github.com/google/uuid"

	"github.com/elis-mcp/elis/internal/fault"
)

const (
	maxMintedKeys = 1000
	maxLineage    = 16
)

// MintUsageKey gives a caller a key that can only post usage, for the same user and workspace.
// Revoking the caller's credential revokes the key too, so a stolen credential leaves nothing behind.
// An OAuth token that merely expires does not.
func (s *Store) MintUsageKey(ctx context.Context, parent Caller, name string) (Key, error) {
	if denial := parent.Denial("minting a usage key", TokenSaver, UsageWrite); denial != nil {
		return Key{}, denial
	}
	if len(parent.lineage) == 0 || len(parent.lineage) >= maxLineage {
		return Key{}, fault.New(CapabilityDenied, "this credential is too far from an operator's key or a sign-in to mint another key; use one of those")
	}
	prefix, user := serviceKeyPrefix, uuid.NullUUID{UUID: parent.User, Valid: parent.User != uuid.Nil}
	if user.Valid {
		prefix = userKeyPrefix
	}
	k, err := newKey(prefix, name, []Scope{UsageWrite})
	if err != nil {
		return k, err
	}
	tooMany := fault.New(fault.Conflict, "this credential has minted %d live keys, which is the limit; revoke some with `elis key revoke`", maxMintedKeys)
	return k, s.change(ctx, parent.Workspace.ID, tooMany, `
		INSERT INTO api_keys (workspace_id, id, hash, name, scopes, created_at, user_id, ancestors)
		SELECT $1, $2, $3, $4, $5, $6, $7, $8::uuid[]
		WHERE (SELECT count(*) FROM api_keys WHERE ancestors[1] = ($8::uuid[])[1] AND revoked_at IS NULL) < $9`,
		parent.Workspace.ID, k.ID, HashSecret(k.Secret), k.Name, k.Scopes, k.CreatedAt, user, parent.lineage, maxMintedKeys)
}
