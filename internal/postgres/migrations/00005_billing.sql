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
    ADD CHECK (movement IN ('reserve', 'release', 'charge', 'lower', 'hold', 'approve', 'cover', 'bill', 'collect')),
    ADD CHECK (account IN ('customer', 'reserved', 'fees', 'held', 'allowance', 'due', 'card')),
    ADD CHECK ((plan_id IS NULL) = (movement = 'collect')),
    ADD CHECK ((ref <> '') = (movement IN ('lower', 'collect')));
