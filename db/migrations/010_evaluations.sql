-- Evaluations: models' maps scored against a truth, photo by photo. One never changes once stored.

CREATE SEQUENCE evaluation_ids;
CREATE TABLE evaluations (
    evaluation_id INTEGER NOT NULL DEFAULT nextval('evaluation_ids'),
    name VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,  -- classes or regions
    truth VARCHAR NOT NULL,
    segmenters VARCHAR[] NOT NULL,
    photos INTEGER NOT NULL,
    generated BOOLEAN NOT NULL,  -- on the demo's scenes
    notes VARCHAR[] NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);

-- A photo is in the workspace (photo_id), or on disk (file, with its size and time), or not at hand.
CREATE TABLE evaluation_photos (
    evaluation_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    photo VARCHAR NOT NULL,
    tags VARCHAR[] NOT NULL,
    photo_group INTEGER NOT NULL,
    photo_id INTEGER,
    file VARCHAR,
    file_state VARCHAR,
    picture VARCHAR NOT NULL,    -- its masks and maps, as they were scored
    mask_ids INTEGER[] NOT NULL  -- the stored masks among them
);

-- The picture goes with any stored mask that it holds a copy of.
CREATE VIEW evaluation_pictures AS
SELECT evaluation_id, position, picture FROM evaluation_photos
ANTI JOIN (
    SELECT evaluation_id, position
    FROM (SELECT evaluation_id, position, unnest(mask_ids) AS mask_id FROM evaluation_photos)
    JOIN masks USING (mask_id) JOIN datasets USING (dataset_id) JOIN photos USING (photo_id)
    WHERE removed OR masks.picture IS NULL OR photos.picture IS NULL
) USING (evaluation_id, position);

-- A row for each class that the mask or the map holds. hit, missed and invented count pixels.
CREATE TABLE evaluation_classes (
    evaluation_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    segmenter VARCHAR NOT NULL,
    class VARCHAR NOT NULL,
    hit INTEGER NOT NULL, missed INTEGER NOT NULL, invented INTEGER NOT NULL,
    boundary_f DOUBLE,
    errors BLOB NOT NULL  -- the coverages of the missed and the invented pixels, as float16
);

CREATE TABLE evaluation_confusion (
    evaluation_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    segmenter VARCHAR NOT NULL,
    class VARCHAR NOT NULL,
    predicted VARCHAR NOT NULL,
    pixels INTEGER NOT NULL
);

CREATE TABLE evaluation_regions (
    evaluation_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    segmenter VARCHAR NOT NULL,
    covering DOUBLE NOT NULL, pri DOUBLE NOT NULL, vi DOUBLE NOT NULL,
    boundary_recall DOUBLE NOT NULL, asa DOUBLE NOT NULL,
    regions INTEGER NOT NULL,
    pixels BIGINT NOT NULL  -- that were labelled, summed over the annotators
);

CREATE TABLE evaluation_problems (
    evaluation_id INTEGER NOT NULL,
    segmenter VARCHAR,  -- NULL for the truth
    photo VARCHAR,
    kind VARCHAR NOT NULL,
    message VARCHAR NOT NULL
);

-- class is also 'mean'.
CREATE TABLE evaluation_scores (
    evaluation_id INTEGER NOT NULL,
    segmenter VARCHAR NOT NULL,
    class VARCHAR NOT NULL,
    pooled_iou DOUBLE, low DOUBLE, high DOUBLE,
    verdict VARCHAR,
    gap DOUBLE, gap_low DOUBLE, gap_high DOUBLE,
    dice DOUBLE, precision DOUBLE, recall DOUBLE, boundary_f DOUBLE,
    photos INTEGER NOT NULL,
    photos_with INTEGER NOT NULL,
    reason VARCHAR
);

CREATE TABLE evaluation_region_scores (
    evaluation_id INTEGER NOT NULL,
    segmenter VARCHAR NOT NULL,
    measure VARCHAR NOT NULL,
    value DOUBLE, low DOUBLE, high DOUBLE,
    verdict VARCHAR,
    gap DOUBLE, gap_low DOUBLE, gap_high DOUBLE,
    regions_per_photo DOUBLE,
    photos INTEGER NOT NULL,
    reason VARCHAR
);

CREATE VIEW results.evaluations AS FROM main.evaluations ORDER BY evaluation_id;
CREATE VIEW results.evaluation_scores AS FROM main.evaluation_scores;
CREATE VIEW results.evaluation_region_scores AS FROM main.evaluation_region_scores;
CREATE VIEW results.evaluation_photos AS
SELECT evaluation_id, segmenter, photo, photo_id, class, hit, missed, invented,
       hit / (hit::BIGINT + missed + invented) AS iou, boundary_f
FROM main.evaluation_classes JOIN main.evaluation_photos USING (evaluation_id, position)
ORDER BY evaluation_id, segmenter, position, class;

-- The Evaluate page shows a run's predictions.
UPDATE saved_views
SET page = 'evaluate', query = regexp_replace(query, '(^|&)run=([0-9]+)', '\1evaluation=run-\2&run=\2')
WHERE page = 'predictions';

-- iou is that of a prediction. The overlap of the regions that match the mask is matched_iou.
ALTER TABLE scores RENAME COLUMN iou TO matched_iou;
ALTER TABLE photo_scores RENAME COLUMN iou TO matched_iou;
CREATE OR REPLACE VIEW results.scores AS FROM main.scores;
CREATE OR REPLACE VIEW results.photo_scores AS
SELECT run_id, class, segmenter, dataset, photo_id, photo, fit, matched_iou, matched, regions
FROM main.photo_scores JOIN main.run_photos USING (run_id, photo_id)
WHERE run_id IN (SELECT run_id FROM main.runs WHERE status = 'done')
ORDER BY run_id, class, segmenter, dataset, photo, photo_id;
UPDATE saved_views SET query = regexp_replace(query, '(^|&)measure=iou(&|$)', '\1measure=matched_iou\2')
WHERE page IN ('compare', 'breakdown');
