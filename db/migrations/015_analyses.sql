-- A hash of all that an analysis read. A later run with the same key takes its rows.
-- Runs that are older than this table have no keys.
CREATE TABLE analysis_keys (
    run_id INTEGER NOT NULL, analysis VARCHAR NOT NULL, key VARCHAR NOT NULL
);

-- The runs that compute every analysis, whatever earlier runs hold.
CREATE TABLE fresh_runs (run_id INTEGER NOT NULL);
