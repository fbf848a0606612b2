-- Tunings, imported segmenters' predictions, and representative subsets.

-- Scores are on the training photos unless they say test. gain is tuned less default fit.
CREATE SEQUENCE tuning_ids;
CREATE TABLE tunings (
    tuning_id INTEGER NOT NULL DEFAULT nextval('tuning_ids'),
    class VARCHAR NOT NULL,
    start VARCHAR NOT NULL,   -- the setting that the search began from
    winner VARCHAR NOT NULL,
    objective VARCHAR NOT NULL,  -- fit or distance
    training_photos INTEGER NOT NULL,
    test_photos INTEGER NOT NULL,
    start_test_fit DOUBLE, winner_test_fit DOUBLE,
    gain DOUBLE, low DOUBLE, high DOUBLE,
    start_test_distance DOUBLE, winner_test_distance DOUBLE,
    reason VARCHAR,
    datasets VARCHAR[] NOT NULL,
    generated BOOLEAN NOT NULL,
    settings VARCHAR NOT NULL,  -- JSON
    seconds DOUBLE NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);

CREATE TABLE trials (
    tuning_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    segmenter VARCHAR NOT NULL,
    fit DOUBLE NOT NULL,
    distance DOUBLE,
    missed DOUBLE NOT NULL
);

-- Label maps that name a class, against the masks at their full size. iou and boundary_f are means
-- over the photos in the class's sample; pooled_iou is over the known pixels of all photos.
CREATE TABLE predictions (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    iou DOUBLE, low DOUBLE, high DOUBLE,
    verdict VARCHAR,  -- by iou: best, tied or behind
    pooled_iou DOUBLE,
    boundary_f DOUBLE,
    photos INTEGER NOT NULL,
    false_alarms DOUBLE,  -- the share of photos_without on which the class is predicted
    photos_without INTEGER NOT NULL,
    reason VARCHAR
);

CREATE TABLE photo_predictions (
    run_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    segmenter VARCHAR NOT NULL,
    share DOUBLE NOT NULL,        -- of the frame, in the mask
    false_share DOUBLE NOT NULL,  -- of the frame, predicted and known not to be the class
    iou DOUBLE,                   -- NULL outside the class's sample
    boundary_f DOUBLE
);

-- against: 'whole', the class's sample, from which the photos were picked; 'outside', one half of
-- the sample, with the photos picked from the other half.
CREATE TABLE picks (
    run_id INTEGER NOT NULL,
    class VARCHAR NOT NULL,
    size INTEGER NOT NULL,
    against VARCHAR NOT NULL,
    distance DOUBLE, random_mean DOUBLE, random_best DOUBLE,
    reason VARCHAR
);

CREATE TABLE picked_photos (
    run_id INTEGER NOT NULL, class VARCHAR NOT NULL, size INTEGER NOT NULL, photo_id INTEGER NOT NULL
);

CREATE VIEW results.tunings AS FROM main.tunings ORDER BY tuning_id;
CREATE VIEW results.trials AS FROM main.trials ORDER BY tuning_id, trial;
CREATE VIEW results.predictions AS FROM main.predictions;
CREATE VIEW results.photo_predictions AS
SELECT run_id, class, segmenter, dataset, photo_id, photo, share, false_share, iou, boundary_f
FROM main.photo_predictions JOIN main.run_photos USING (run_id, photo_id)
WHERE run_id IN (SELECT run_id FROM main.runs WHERE status = 'done')
ORDER BY run_id, class, segmenter, dataset, photo, photo_id;
CREATE VIEW results.picks AS FROM main.picks ORDER BY run_id, class, size, against DESC;
CREATE VIEW results.picked_photos AS
SELECT run_id, class, size, dataset, photo_id, photo, digest
FROM main.picked_photos JOIN main.run_photos USING (run_id, photo_id) JOIN main.photos USING (photo_id)
ORDER BY run_id, class, size, dataset, photo, photo_id;
