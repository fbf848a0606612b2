-- A large run's scores, predictions and rates by data set, tag or orientation, kept as a JSON list
-- of rows. They follow from the per-photo tables, and are computed anew where they are missing.
CREATE TABLE breakdowns (
    run_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    split_by VARCHAR NOT NULL,
    content VARCHAR NOT NULL
);
