-- +goose Up

-- While a plan is open its workflow owns it, and state here may lag. Once it is
-- closed, this row is the plan.
CREATE TABLE plans (
    workspace_id    uuid NOT NULL REFERENCES workspaces,
    id              text NOT NULL,
    -- Empty for a plan that belongs to the whole workspace.
    owner           text NOT NULL,
    goal            text NOT NULL,
    terms           json NOT NULL,
    stage           text NOT NULL,
    -- The stage, or 'aborted'.
    status          text NOT NULL DEFAULT 'quoted',
    seq             integer NOT NULL DEFAULT 0,
    state           json NOT NULL,
    overhead_micros bigint NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    closing         json,
    answer          json,
    PRIMARY KEY (workspace_id, id)
);
CREATE INDEX plans_open ON plans (workspace_id, owner) WHERE stage <> 'closed';
CALL isolate('plans', 'SELECT, INSERT, UPDATE');

-- All that users wrote: goals, tasks, reports and answers, as JSON under its hash.
-- Every insert already locks its plan's row, so a foreign key would only do that twice on each call.
CREATE TABLE plan_texts (
    workspace_id uuid NOT NULL,
    plan_id      text NOT NULL,
    hash         text NOT NULL,
    body         bytea NOT NULL,
    PRIMARY KEY (workspace_id, plan_id, hash)
);
CALL isolate('plan_texts', 'SELECT, INSERT, DELETE');

-- Each movement is two entries that sum to zero. The key allows one movement of
-- each kind for a plan, and the grants allow no change to one.
CREATE TABLE ledger_entries (
    workspace_id uuid NOT NULL,
    plan_id      text NOT NULL,
    movement     text NOT NULL CHECK (movement IN ('reserve', 'release', 'charge')),
    account      text NOT NULL CHECK (account IN ('customer', 'reserved', 'fees')),
    micros       bigint NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, plan_id, movement, account),
    FOREIGN KEY (workspace_id, plan_id) REFERENCES plans
);
CALL isolate('ledger_entries', 'SELECT, INSERT');

CREATE FUNCTION open_plans(started_before timestamptz) RETURNS TABLE (workspace_id uuid, id text) LANGUAGE sql STABLE
AS $$SELECT workspace_id, id FROM plans WHERE stage <> 'closed' AND created_at < started_before$$;
CALL expose('open_plans(timestamptz)');
