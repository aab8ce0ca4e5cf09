-- +goose Up

-- ref tells apart movements that can happen more than once: a lowering by the fee
-- that it leaves, and a collection, which belongs to no plan, by its charge.
ALTER TABLE ledger_entries
    DROP CONSTRAINT ledger_entries_pkey,
    DROP CONSTRAINT ledger_entries_movement_check,
    DROP CONSTRAINT ledger_entries_account_check;
ALTER TABLE ledger_entries
    ALTER plan_id DROP NOT NULL,
    ADD ref text NOT NULL DEFAULT '',
    ADD CONSTRAINT ledger_entries_once UNIQUE NULLS NOT DISTINCT (workspace_id, plan_id, movement, ref, account),
    ADD CHECK (movement IN ('reserve', 'release', 'charge', 'lower', 'hold', 'waive', 'bill', 'collect')),
    ADD CHECK (account IN ('customer', 'reserved', 'fees', 'held', 'allowance', 'due', 'card')),
    ADD CHECK ((plan_id IS NULL) = (movement = 'collect')),
    ADD CHECK ((ref <> '') = (movement IN ('lower', 'collect')));
CREATE INDEX ledger_entries_owed ON ledger_entries (workspace_id, account) INCLUDE (plan_id, micros)
    WHERE account IN ('due', 'held', 'card');

-- A workspace's row is the lock under which its allowance is spent and its charges are opened.
CREATE TABLE billing_accounts (
    workspace_id   uuid PRIMARY KEY REFERENCES workspaces,
    customer       text NOT NULL DEFAULT '',
    -- The newest card that Stripe listed when asked at synced_at.
    card           text NOT NULL DEFAULT '',
    card_label     text NOT NULL DEFAULT '',
    synced_at      timestamptz NOT NULL DEFAULT '-infinity',
    had_card       boolean NOT NULL DEFAULT false,
    declined_card  text NOT NULL DEFAULT '',
    decline_reason text NOT NULL DEFAULT '',
    paid           boolean GENERATED ALWAYS AS (card NOT IN ('', declined_card)) STORED
);
CREATE INDEX billing_accounts_customer ON billing_accounts (customer);
CREATE INDEX billing_accounts_card ON billing_accounts (card);
CALL isolate('billing_accounts', 'SELECT, INSERT, UPDATE');

-- Only the plans that began under billing are billed.
CREATE TABLE billing_plans (
    workspace_id     uuid NOT NULL,
    plan_id          text NOT NULL,
    month            date NOT NULL,
    -- The monthly allowance that the plan began under, or 0 on a paid account.
    allowance_micros bigint NOT NULL,
    PRIMARY KEY (workspace_id, plan_id),
    FOREIGN KEY (workspace_id, plan_id) REFERENCES plans
);
CREATE INDEX billing_plans_free ON billing_plans (workspace_id, month) WHERE allowance_micros > 0;
CALL isolate('billing_plans', 'SELECT, INSERT');

-- A charge is stored before Stripe hears of it, and its intent before that is confirmed.
CREATE TABLE billing_charges (
    workspace_id uuid NOT NULL REFERENCES billing_accounts,
    id           uuid NOT NULL,
    cents        bigint NOT NULL CHECK (cents > 0),
    customer     text NOT NULL,
    card         text NOT NULL,
    intent       text NOT NULL DEFAULT '',
    -- Part of the idempotency keys. It rises when Stripe has saved a server error under them.
    round        integer NOT NULL DEFAULT 0,
    state        text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'paid', 'failed')),
    reason       text NOT NULL DEFAULT '',
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, id)
);
CREATE UNIQUE INDEX billing_charges_pending ON billing_charges (workspace_id) WHERE state = 'pending';
CREATE INDEX billing_charges_recent ON billing_charges (workspace_id, created_at);
CALL isolate('billing_charges', 'SELECT, INSERT, UPDATE (intent, round, state, reason)');

CREATE FUNCTION billing_workspaces_of(stripe_customer text, stripe_card text) RETURNS SETOF uuid LANGUAGE sql STABLE
AS $$SELECT workspace_id FROM billing_accounts WHERE customer = nullif(stripe_customer, '') OR card = nullif(stripe_card, '')$$;
CALL expose('billing_workspaces_of(text, text)');

CREATE FUNCTION billing_workspaces_due(least_micros bigint) RETURNS SETOF uuid LANGUAGE sql STABLE
AS $$SELECT workspace_id FROM billing_charges WHERE state = 'pending'
     UNION
     SELECT workspace_id FROM billing_accounts JOIN ledger_entries USING (workspace_id)
     WHERE paid AND account = 'due' GROUP BY workspace_id HAVING -sum(micros) >= least_micros$$;
CALL expose('billing_workspaces_due(bigint)');

CREATE FUNCTION billing_held_fees()
RETURNS TABLE (workspace_id uuid, workspace_name text, plan_id text, micros bigint, held_at timestamptz) LANGUAGE sql STABLE
AS $$SELECT w.id, w.name, e.plan_id, -sum(e.micros)::bigint, min(e.created_at)
     FROM ledger_entries e JOIN workspaces w ON w.id = e.workspace_id
     WHERE e.account = 'held' GROUP BY w.id, e.plan_id HAVING sum(e.micros) < 0$$;
CALL expose('billing_held_fees()');
