-- The 2003 paper: errors on regions and photos, the feature search, and the two detectors.
-- Every figure is measured on held-out folds. One that is undefined is NULL, with a reason.

-- level 'region':   method 'searched' (the surviving features) or 'all' (all 32).
-- level 'photo':    method 'regions' (Eq. 4) or 'global' (the baseline).
-- level 'detector': class 'pure blue sky' or 'bluish cast'; method 'global', 'regions' or
--                   'cascade' (the paper's), or 'stronger'.
-- labels: 'masks'; 'tagged' by users; or 'derived' from crops and simulated casts.
CREATE TABLE error_rates (
    run_id INTEGER NOT NULL,
    level VARCHAR NOT NULL,
    class VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    labels VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    rate DOUBLE, low DOUBLE, high DOUBLE,
    found DOUBLE, found_low DOUBLE, found_high DOUBLE,
    false_alarms DOUBLE, false_alarms_low DOUBLE, false_alarms_high DOUBLE,
    accuracy DOUBLE,
    positives INTEGER, negatives INTEGER,
    photos INTEGER NOT NULL,  -- drawn from the run's
    reason VARCHAR
);

-- The threshold is on the log odds for regions and the global baseline, else on the method's score.
CREATE TABLE error_curves (
    run_id INTEGER NOT NULL,
    level VARCHAR NOT NULL,
    class VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    labels VARCHAR NOT NULL,
    threshold DOUBLE NOT NULL,
    false_positive_rate DOUBLE NOT NULL,
    false_negative_rate DOUBLE NOT NULL,
    false_positives INTEGER[] NOT NULL,  -- one count for each fold
    false_negatives INTEGER[] NOT NULL
);

-- class and taken_for are also 'normal'.
CREATE TABLE confusion (
    run_id INTEGER NOT NULL, class VARCHAR NOT NULL, taken_for VARCHAR NOT NULL, regions INTEGER NOT NULL
);

-- photos is the number of labelled photos trained on.
CREATE TABLE learning_curves (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    photos INTEGER NOT NULL,
    rate DOUBLE NOT NULL, low DOUBLE, high DOUBLE
);

-- The surest wrong answers about regions, at most one of each kind from a photo.
CREATE TABLE mistakes (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,  -- false positive, false negative
    photo_id INTEGER NOT NULL,
    region INTEGER NOT NULL,
    log_odds DOUBLE NOT NULL
);

-- Each fold searches on its own training photos; kept counts the searches that a feature survived.
CREATE TABLE surviving_features (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    feature VARCHAR NOT NULL,
    kept INTEGER NOT NULL,
    searches INTEGER NOT NULL,
    rate_alone DOUBLE NOT NULL  -- with equal priors, inside the training folds
);

-- The best subset of each size, inside the training folds: higher than a held-out rate would be.
CREATE TABLE feature_counts (
    run_id INTEGER NOT NULL, class VARCHAR NOT NULL, features INTEGER NOT NULL, inner_rate DOUBLE NOT NULL
);

-- truth is NULL for examples that are too close to call, which no detector learns from.
CREATE TABLE detector_examples (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    truth BOOLEAN,
    labels VARCHAR NOT NULL,
    examples INTEGER NOT NULL,
    flagged DOUBLE NOT NULL, low DOUBLE, high DOUBLE
);

-- The photos with and without a cast that reach each stage, and that it passes on.
CREATE TABLE cascade_stages (
    run_id INTEGER NOT NULL,
    stage INTEGER NOT NULL,
    bluish_in INTEGER NOT NULL, others_in INTEGER NOT NULL,
    bluish_passed INTEGER NOT NULL, others_passed INTEGER NOT NULL,
    searches INTEGER NOT NULL,    -- the folds that had enough left to train this stage
    features VARCHAR[] NOT NULL   -- that survived at least half of them, the most often first
);

CREATE VIEW results.error_rates AS
SELECT * EXCLUDE (labels) FROM main.error_rates WHERE level <> 'detector';
CREATE VIEW results.error_curves AS
SELECT * EXCLUDE (false_positives, false_negatives) FROM main.error_curves;
CREATE VIEW results.confusion AS FROM main.confusion;
CREATE VIEW results.learning_curves AS FROM main.learning_curves;
CREATE VIEW results.mistakes AS
SELECT run_id, class, kind, dataset, photo_id, photo, region, log_odds
FROM main.mistakes JOIN main.run_photos USING (run_id, photo_id)
ORDER BY run_id, class, kind, abs(log_odds) DESC, dataset, photo;
CREATE VIEW results.features AS FROM main.surviving_features;
CREATE VIEW results.feature_counts AS FROM main.feature_counts;
CREATE VIEW results.detectors AS
SELECT * EXCLUDE (level, segmenter) RENAME (class AS detector)
FROM main.error_rates WHERE level = 'detector';
CREATE VIEW results.detector_examples AS
SELECT * RENAME (class AS detector) FROM main.detector_examples;
CREATE VIEW results.cascade AS FROM main.cascade_stages;
