-- Runs, what they pin, and the study's results. A figure that is undefined is NULL, with a reason.

CREATE SEQUENCE run_ids;
CREATE TABLE runs (
    run_id INTEGER NOT NULL DEFAULT nextval('run_ids'),
    name VARCHAR NOT NULL,
    note VARCHAR NOT NULL DEFAULT '',
    status VARCHAR NOT NULL DEFAULT 'queued',  -- queued, running, done, cancelled, failed
    message VARCHAR,                           -- why it failed
    settings VARCHAR NOT NULL,                 -- JSON
    versions VARCHAR NOT NULL,                 -- JSON
    generated BOOLEAN NOT NULL,                -- on the demo's scenes
    datasets VARCHAR[] NOT NULL,
    photos INTEGER NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT current_timestamp,
    seconds DOUBLE NOT NULL DEFAULT 0
);

CREATE TABLE run_photos (
    run_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    photo VARCHAR NOT NULL,
    dataset VARCHAR NOT NULL,
    orientation VARCHAR NOT NULL,  -- landscape, portrait, square
    tags VARCHAR[] NOT NULL,
    photo_group INTEGER NOT NULL,  -- numbered from 0 within the run
    fold INTEGER NOT NULL
);

-- The mask that speaks for each class of a photo.
CREATE TABLE run_masks (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, class VARCHAR NOT NULL, mask_id INTEGER NOT NULL
);

-- The label map of each imported segmenter.
CREATE TABLE run_maps (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, segmenter VARCHAR NOT NULL, mask_id INTEGER NOT NULL
);

-- One row for each photo in a class's sample and each segmenter, 'human' included.
CREATE TABLE photo_scores (
    run_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    fit DOUBLE NOT NULL,
    iou DOUBLE NOT NULL,
    matched INTEGER NOT NULL,
    regions INTEGER NOT NULL
);

-- The human mask of each photo in a class's sample, on the grid, row by row.
CREATE TABLE photo_coverages (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, class VARCHAR NOT NULL, coverage FLOAT[] NOT NULL
);

CREATE TABLE class_summaries (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    photos INTEGER NOT NULL,
    position_score DOUBLE,
    reason VARCHAR
);

-- class is also 'general' (all regions) and 'normal' (those that match no studied class).
CREATE TABLE bases (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    samples INTEGER NOT NULL,
    mean DOUBLE[],
    reason VARCHAR
);

-- Signs agree with the human basis of the class. Components beyond the rank have no row.
CREATE TABLE eigenregions (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    component INTEGER NOT NULL,
    variance_share DOUBLE NOT NULL,
    vector DOUBLE[] NOT NULL
);

-- Every ordered pair. low and high are the bootstrap spread, for the reference 'human' alone.
CREATE TABLE distances (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    reference VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    distance DOUBLE, low DOUBLE, high DOUBLE,
    frechet DOUBLE,
    reason VARCHAR
);

CREATE TABLE scores (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    fit DOUBLE, low DOUBLE, high DOUBLE,
    verdict VARCHAR,  -- best, tied (with the best) or behind; NULL for 'human'
    gap DOUBLE, gap_low DOUBLE, gap_high DOUBLE,  -- the best fit less this one, paired by photo
    iou DOUBLE,
    missed DOUBLE,
    regions_per_photo DOUBLE,      -- matched ones
    all_regions_per_photo DOUBLE,
    ms_per_photo DOUBLE,
    photos INTEGER NOT NULL,
    reason VARCHAR
);

-- class is also 'normal'. disjoint is the mean distance between two samples that share no photo.
CREATE TABLE subsets (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    size INTEGER NOT NULL,
    mean DOUBLE NOT NULL, min DOUBLE NOT NULL, max DOUBLE NOT NULL,
    disjoint DOUBLE
);

CREATE TABLE rates (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,     -- also 'best' and 'human'
    eigenregions VARCHAR NOT NULL,  -- none, general, specific
    classifier VARCHAR NOT NULL,
    rate DOUBLE, low DOUBLE, high DOUBLE,
    pixel_rate DOUBLE, pixel_iou DOUBLE,
    true_positives BIGINT, false_negatives BIGINT, false_positives BIGINT, true_negatives BIGINT,
    chosen VARCHAR,  -- for 'best': what the training folds chose
    reason VARCHAR
);

-- Each photo's part in a row of rates.
CREATE TABLE photo_rates (
    run_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    eigenregions VARCHAR NOT NULL,
    classifier VARCHAR NOT NULL,
    true_positives INTEGER NOT NULL, false_negatives INTEGER NOT NULL,
    false_positives INTEGER NOT NULL, true_negatives INTEGER NOT NULL,
    wrong_share FLOAT NOT NULL,   -- of the photo's known pixels
    regions_of VARCHAR NOT NULL,  -- the segmenter; for 'best', the one that the photo's fold chose
    mistaken INTEGER[] NOT NULL   -- the numbers of the false negatives and false positives
);

CREATE VIEW results.runs AS
SELECT run_id, name, note, status, generated, datasets, photos, created, seconds, settings, versions
FROM main.runs ORDER BY run_id;
CREATE VIEW results.classes AS FROM main.class_summaries;
CREATE VIEW results.bases AS FROM main.bases;
CREATE VIEW results.eigenregions AS FROM main.eigenregions;
CREATE VIEW results.reconstruction AS
SELECT run_id, class, segmenter, component AS components,
       least(1, sum(variance_share) OVER (PARTITION BY run_id, class, segmenter ORDER BY component)) AS rate
FROM main.eigenregions ORDER BY run_id, class, segmenter, components;
CREATE VIEW results.distances AS FROM main.distances;
CREATE VIEW results.scores AS FROM main.scores;
CREATE VIEW results.subsets AS FROM main.subsets;
CREATE VIEW results.rates AS FROM main.rates;
CREATE VIEW results.photo_scores AS
SELECT run_id, class, segmenter, dataset, photo_id, photo, fit, iou, matched, regions
FROM main.photo_scores JOIN main.run_photos USING (run_id, photo_id)
WHERE run_id IN (SELECT run_id FROM main.runs WHERE status = 'done')
ORDER BY run_id, class, segmenter, dataset, photo, photo_id;
