-- +goose Up

-- +goose StatementBegin
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'elis_app') THEN
        BEGIN
            CREATE ROLE elis_app NOLOGIN;
        EXCEPTION WHEN duplicate_object OR unique_violation THEN
            NULL; -- roles belong to the cluster, and another database made it first
        END;
    END IF;
    IF NOT pg_has_role('elis_app', 'SET') THEN
        GRANT elis_app TO CURRENT_USER;
    END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO elis_app', current_schema());
EXCEPTION WHEN insufficient_privilege THEN
    RAISE 'user % cannot set up the application role; as a superuser, run: CREATE ROLE elis_app NOLOGIN; GRANT elis_app TO %', current_user, quote_ident(current_user);
END $$;
-- +goose StatementEnd

-- isolate binds the application role to the current workspace's rows of a table.
-- The owner's policy serves migrations and the named cross-tenant functions.
-- +goose StatementBegin
CREATE PROCEDURE isolate(tenant_table regclass, privileges text, tenant_column name DEFAULT 'workspace_id')
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', tenant_table);
    EXECUTE format($p$CREATE POLICY tenant ON %s TO elis_app USING (%I = nullif(current_setting('elis.workspace', true), '')::uuid)$p$,
        tenant_table, tenant_column);
    EXECUTE format('CREATE POLICY owner ON %s TO CURRENT_USER USING (true)', tenant_table);
    EXECUTE format('GRANT %s ON %s TO elis_app', privileges, tenant_table);
END $$;
-- +goose StatementEnd

-- expose lets the application role, and no other, call a cross-tenant function.
-- +goose StatementBegin
CREATE PROCEDURE expose(cross_tenant regprocedure) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER FUNCTION %s SECURITY DEFINER SET search_path = %I, pg_temp', cross_tenant, current_schema());
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', cross_tenant);
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO elis_app', cross_tenant);
END $$;
-- +goose StatementEnd

CREATE TABLE workspaces (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    -- A sample workspace's plans are made up, and reach neither the ledger nor learning.
    sample     boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX workspaces_name ON workspaces (lower(name));
CALL isolate('workspaces', 'SELECT, INSERT', 'id');

CREATE TABLE api_keys (
    workspace_id uuid NOT NULL REFERENCES workspaces,
    id           uuid NOT NULL,
    hash         bytea NOT NULL,
    name         text NOT NULL,
    scopes       text[] NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    revoked_at   timestamptz,
    PRIMARY KEY (workspace_id, id)
);
CREATE INDEX api_keys_hash ON api_keys (hash);
CALL isolate('api_keys', 'SELECT, INSERT, UPDATE (revoked_at)');

CREATE FUNCTION all_workspaces() RETURNS TABLE (id uuid, name text, sample boolean) LANGUAGE sql STABLE
AS 'SELECT id, name, sample FROM workspaces';
CALL expose('all_workspaces()');

CREATE FUNCTION resolve_key(key_hash bytea)
RETURNS TABLE (workspace_id uuid, workspace_name text, sample boolean, key_id uuid, scopes text[]) LANGUAGE sql STABLE
AS 'SELECT w.id, w.name, w.sample, k.id, k.scopes FROM api_keys k JOIN workspaces w ON w.id = k.workspace_id
    WHERE k.hash = key_hash AND k.revoked_at IS NULL';
CALL expose('resolve_key(bytea)');
