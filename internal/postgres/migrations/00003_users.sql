-- +goose Up

-- A user belongs to no workspace, and is instead a tenant of its own: its rows
-- show only in a transaction that names the user's id where a workspace's goes.
CREATE TABLE users (
    id         uuid PRIMARY KEY,
    -- In lower case.
    email      text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);
CALL isolate('users', 'SELECT, INSERT, DELETE', 'id');

-- A user has one account at a provider, so an address that the provider gives to someone else opens nothing.
CREATE TABLE identities (
    user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    issuer  text NOT NULL,
    subject text NOT NULL,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);
CALL isolate('identities', 'SELECT, INSERT', 'user_id');

-- One-time links and browser sessions.
CREATE TABLE sign_ins (
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    hash       bytea PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('link', 'session')),
    expires_at timestamptz NOT NULL
);
CALL isolate('sign_ins', 'SELECT, INSERT, DELETE', 'user_id');

CREATE TABLE user_keys (
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    scopes     text[] NOT NULL,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);
CALL isolate('user_keys', 'SELECT, INSERT, UPDATE (revoked_at)', 'user_id');

CREATE TABLE memberships (
    workspace_id uuid NOT NULL REFERENCES workspaces,
    user_id      uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    role         text NOT NULL CHECK (role IN ('owner', 'admin', 'editor', 'viewer')),
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, user_id)
);
CREATE INDEX memberships_user ON memberships (user_id);
CALL isolate('memberships', 'SELECT, INSERT, UPDATE (role), DELETE');

-- A key that another credential minted acts for the same user, if any. Its
-- ancestors are the ids of the keys or the grant that it descends from.
ALTER TABLE api_keys
    ADD COLUMN user_id uuid,
    ADD COLUMN ancestors uuid[] NOT NULL DEFAULT '{}',
    ADD FOREIGN KEY (workspace_id, user_id) REFERENCES memberships ON DELETE CASCADE;

-- A grant is one consent, and the family of tokens that follow from it.
CREATE TABLE oauth_grants (
    workspace_id   uuid NOT NULL,
    id             uuid NOT NULL,
    user_id        uuid NOT NULL,
    client_id      text NOT NULL,
    client_name    text NOT NULL,
    redirect_uri   text NOT NULL,
    code_challenge text NOT NULL,
    mount          text NOT NULL,
    scopes         text[] NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    revoked_at     timestamptz,
    PRIMARY KEY (workspace_id, id),
    FOREIGN KEY (workspace_id, user_id) REFERENCES memberships ON DELETE CASCADE
);
CREATE INDEX oauth_grants_user ON oauth_grants (user_id);
CALL isolate('oauth_grants', 'SELECT, INSERT, UPDATE (revoked_at)');

-- A used code or refresh token stays until it expires, so that its replay is recognised.
CREATE TABLE oauth_tokens (
    workspace_id uuid NOT NULL,
    grant_id     uuid NOT NULL,
    hash         bytea NOT NULL,
    kind         text NOT NULL CHECK (kind IN ('code', 'access', 'refresh')),
    scopes       text[] NOT NULL,
    expires_at   timestamptz NOT NULL,
    used_at      timestamptz,
    PRIMARY KEY (hash, workspace_id),
    FOREIGN KEY (workspace_id, grant_id) REFERENCES oauth_grants ON DELETE CASCADE
);
CREATE INDEX oauth_tokens_grant ON oauth_tokens (workspace_id, grant_id);
CREATE INDEX oauth_tokens_expiry ON oauth_tokens (expires_at);
CALL isolate('oauth_tokens', 'SELECT, INSERT, UPDATE (used_at)');

CREATE FUNCTION all_users() RETURNS TABLE (id uuid, email text) LANGUAGE sql STABLE
AS 'SELECT id, email FROM users';
CALL expose('all_users()');

CREATE FUNCTION user_by_email(address text) RETURNS TABLE (id uuid, email text) LANGUAGE sql STABLE
AS 'SELECT id, email FROM users WHERE email = address';
CALL expose('user_by_email(text)');

CREATE FUNCTION user_by_identity(provider text, account text) RETURNS TABLE (id uuid, email text) LANGUAGE sql STABLE
AS 'SELECT u.id, u.email FROM identities i JOIN users u ON u.id = i.user_id WHERE i.issuer = provider AND i.subject = account';
CALL expose('user_by_identity(text, text)');

CREATE FUNCTION user_by_sign_in(secret_hash bytea, wanted text) RETURNS TABLE (id uuid, email text) LANGUAGE sql STABLE
AS 'SELECT u.id, u.email FROM sign_ins s JOIN users u ON u.id = s.user_id
    WHERE s.hash = secret_hash AND s.kind = wanted AND s.expires_at > now()';
CALL expose('user_by_sign_in(bytea, text)');

CREATE FUNCTION workspaces_of(member uuid) RETURNS TABLE (id uuid, name text, sample boolean, role text) LANGUAGE sql STABLE
AS 'SELECT w.id, w.name, w.sample, m.role FROM memberships m JOIN workspaces w ON w.id = m.workspace_id WHERE m.user_id = member';
CALL expose('workspaces_of(uuid)');

CREATE FUNCTION current_members() RETURNS TABLE (id uuid, email text, role text, joined_at timestamptz) LANGUAGE sql STABLE
AS $$SELECT u.id, u.email, m.role, m.created_at FROM memberships m JOIN users u ON u.id = m.user_id
     WHERE m.workspace_id = nullif(current_setting('elis.workspace', true), '')::uuid$$;
CALL expose('current_members()');

CREATE FUNCTION oauth_token_workspace(token_hash bytea) RETURNS TABLE (workspace_id uuid) LANGUAGE sql STABLE
AS 'SELECT workspace_id FROM oauth_tokens WHERE hash = token_hash';
CALL expose('oauth_token_workspace(bytea)');

-- Ancestors are read at each use and not marked when one is revoked, so a key
-- that is minted while its parent is being revoked cannot slip through.
CREATE FUNCTION any_revoked(workspace uuid, ancestors uuid[]) RETURNS boolean LANGUAGE sql STABLE
AS 'SELECT EXISTS (
        SELECT FROM api_keys WHERE workspace_id = workspace AND id = ANY($2) AND revoked_at IS NOT NULL
        UNION ALL SELECT FROM oauth_grants WHERE workspace_id = workspace AND id = ANY($2) AND revoked_at IS NOT NULL
        UNION ALL SELECT FROM user_keys WHERE id = ANY($2) AND revoked_at IS NOT NULL)';
CALL expose('any_revoked(uuid, uuid[])');

DROP FUNCTION resolve_key;

-- resolve_bearer gives a row for each workspace in which a secret may act. It runs
-- on every call, and is PL/pgSQL so that each connection plans it once.
-- +goose StatementBegin
CREATE FUNCTION resolve_bearer(secret_hash bytea)
RETURNS TABLE (workspace uuid, workspace_name text, is_sample boolean, member uuid, member_role text, lineage uuid[], granted text[], audience text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT w.id, w.name, w.sample, k.user_id, coalesce(m.role, ''), k.ancestors || k.id, k.scopes, ''
    FROM api_keys k JOIN workspaces w ON w.id = k.workspace_id LEFT JOIN memberships m USING (workspace_id, user_id)
    WHERE k.hash = secret_hash AND k.revoked_at IS NULL AND (k.ancestors = '{}' OR NOT any_revoked(k.workspace_id, k.ancestors));
    IF FOUND THEN RETURN; END IF;

    RETURN QUERY
    SELECT w.id, w.name, w.sample, g.user_id, m.role, ARRAY[g.id], t.scopes, g.mount
    FROM oauth_tokens t JOIN oauth_grants g ON (g.workspace_id, g.id) = (t.workspace_id, t.grant_id)
    JOIN memberships m ON (m.workspace_id, m.user_id) = (g.workspace_id, g.user_id) JOIN workspaces w ON w.id = g.workspace_id
    WHERE t.hash = secret_hash AND t.kind = 'access' AND t.expires_at > now() AND g.revoked_at IS NULL;
    IF FOUND THEN RETURN; END IF;

    RETURN QUERY
    SELECT w.id, w.name, w.sample, k.user_id, m.role, ARRAY[k.id], k.scopes, ''
    FROM user_keys k JOIN memberships m USING (user_id) JOIN workspaces w ON w.id = m.workspace_id
    WHERE k.hash = secret_hash AND k.revoked_at IS NULL ORDER BY w.name;
END $$;
-- +goose StatementEnd
CALL expose('resolve_bearer(bytea)');

-- A grant stays while a key descends from it: revoking the grant is what ends that key, and keeps it ended.
-- +goose StatementBegin
CREATE FUNCTION delete_expired_credentials() RETURNS void LANGUAGE sql AS $$
    DELETE FROM sign_ins WHERE expires_at < now();
    DELETE FROM oauth_tokens WHERE expires_at < now();
    DELETE FROM oauth_grants g
    WHERE NOT EXISTS (SELECT FROM oauth_tokens t WHERE (t.workspace_id, t.grant_id) = (g.workspace_id, g.id))
      AND NOT EXISTS (SELECT FROM api_keys k WHERE k.workspace_id = g.workspace_id AND k.revoked_at IS NULL AND g.id = ANY(k.ancestors));
$$;
-- +goose StatementEnd
CALL expose('delete_expired_credentials()');
