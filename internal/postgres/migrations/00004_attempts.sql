-- +goose Up

-- One row for each attempt of a settled plan. It holds no users' text.
CREATE TABLE attempts (
    workspace_id       uuid NOT NULL,
    plan_id            text NOT NULL,
    position           integer NOT NULL,
    at                 timestamptz NOT NULL,
    owner              text NOT NULL,
    task               integer NOT NULL,
    plan_tasks         integer NOT NULL,
    kind               text,
    complexity         text,
    risk               text,
    checked            boolean,
    depth              integer NOT NULL,
    last               boolean NOT NULL,
    tier               text NOT NULL,
    model              text NOT NULL,
    as_suggested       boolean,
    status             text NOT NULL,
    source             text NOT NULL,
    input_tokens       bigint NOT NULL,
    output_tokens      bigint NOT NULL,
    cache_read_tokens  bigint,
    cache_write_tokens bigint,
    priced             boolean NOT NULL,
    cost_micros        bigint NOT NULL,
    baseline_micros    bigint NOT NULL,
    overhead_micros    bigint NOT NULL,
    PRIMARY KEY (workspace_id, plan_id, position),
    FOREIGN KEY (workspace_id, plan_id) REFERENCES plans
);
CREATE INDEX attempts_to_learn_from ON attempts (workspace_id, model, at DESC) WHERE status IN ('ok', 'failed');
CREATE INDEX attempts_by_time ON attempts (workspace_id, at);
CALL isolate('attempts', 'SELECT, INSERT, DELETE');

CREATE INDEX plans_by_time ON plans (workspace_id, created_at DESC);
