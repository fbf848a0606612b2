-- Ids for what was found by name or by being the latest: assessments, labellers' data sets, and the
-- data sets of runs and tunings.

-- One measurement of the correction methods. It never changes once stored.
CREATE SEQUENCE assessment_ids;
CREATE TABLE assessments (
    assessment_id INTEGER NOT NULL DEFAULT nextval('assessment_ids'),
    source VARCHAR NOT NULL,
    created TIMESTAMP DEFAULT current_timestamp  -- NULL if it is older than this table
);
INSERT INTO assessments (source, created)
SELECT DISTINCT source, NULL FROM correction_errors ORDER BY source;

CREATE TABLE assessment_errors AS
SELECT assessment_id, correction_errors.* EXCLUDE (source)
FROM correction_errors JOIN assessments USING (source);
DROP VIEW results.corrections;
DROP TABLE correction_errors;

CREATE VIEW latest_assessments AS
SELECT max(assessment_id) AS assessment_id, source FROM assessments GROUP BY source;

CREATE VIEW correction_errors AS
SELECT source, assessment_errors.* EXCLUDE (assessment_id)
FROM assessment_errors JOIN latest_assessments USING (assessment_id);

-- low and high bound the 95% interval of the mean over photos, as engine/stats/intervals.py gives it
-- for scores with no upper bound; NULL under 10 photos. t is Student's quantile, by Fisher's series.
CREATE VIEW assessment_means AS
WITH by_photo AS (
    SELECT assessment_id, class, coalesce(cast_name, 'all') AS cast_name, method, avg(error) AS error
    FROM assessment_errors, (SELECT unnest(list_append(classes, 'all photos')) AS class)
    GROUP BY assessment_id, class, method, number, ROLLUP (cast_name)
), moments AS (
    SELECT assessment_id, class, cast_name, method, count(*) AS n, avg(error) AS mean,
           var_samp(error) / n AS variance,
           CASE WHEN variance > 1e-18 THEN skewness(error) * sqrt(variance) * (n - 2) / n / sqrt(n - 1) ELSE 0 END AS observed,
           CASE WHEN mean > 0 THEN 2 * variance / mean ELSE 0 END AS assumed,
           1.959964 + 2.372272 / (n - 1) + 2.822499 / (n - 1) ** 2 + 2.555850 / (n - 1) ** 3 AS t
    FROM by_photo GROUP BY assessment_id, class, cast_name, method
), centres AS (
    SELECT *, t ** 2 / 2 * CASE WHEN observed < 0 THEN -observed ELSE -assumed END AS down,
           t ** 2 / 2 * greatest(assumed, observed) AS up
    FROM moments
)
SELECT assessment_id, source, class, cast_name, method, n AS photos, mean AS error,
       CASE WHEN n >= 10 THEN greatest(mean - down - sqrt(down ** 2 + t ** 2 * variance), 0) END AS low,
       CASE WHEN n >= 10 THEN mean + up + sqrt(up ** 2 + t ** 2 * variance) END AS high
FROM centres JOIN assessments USING (assessment_id)
WHERE source = 'simulated' OR cast_name = 'all';

CREATE VIEW results.corrections AS
SELECT * EXCLUDE (assessment_id) FROM assessment_means SEMI JOIN latest_assessments USING (assessment_id)
ORDER BY source, class <> 'all photos', class, cast_name, error, method;

UPDATE saved_views SET query = query || '&assessment=' || assessment_id FROM assessments
WHERE page = 'corrections' AND list_contains(string_split(query, '&'), 'source=' || source);

-- The people who label in the dashboard.
CREATE TABLE labellers (
    name VARCHAR NOT NULL,  -- as they type it; empty for labelling without a name
    dataset_id INTEGER,     -- NULL until their first stroke
    classes VARCHAR[]       -- those that they chose last
);
-- A data set that was renamed no longer says whose it is, so its labeller takes its name.
INSERT INTO labellers (name, dataset_id)
SELECT regexp_replace(name, '^labels( by |$)', '') AS labeller, dataset_id
FROM datasets WHERE kind = 'labelled' AND NOT removed
QUALIFY row_number() OVER (PARTITION BY labeller ORDER BY name = labeller, dataset_id) = 1;

-- The data set, or imported segmenter, that each name in a run's or a tuning's settings stood for.
CREATE TABLE run_datasets (run_id INTEGER NOT NULL, name VARCHAR NOT NULL, dataset_id INTEGER NOT NULL);
CREATE TABLE tuning_datasets (tuning_id INTEGER NOT NULL, name VARCHAR NOT NULL, dataset_id INTEGER NOT NULL);

-- Of the data sets that a run could have meant: one that holds all its photos of that name, or that
-- was removed under that name; failing those, one that has the name.
INSERT INTO run_datasets
WITH named AS (SELECT run_id, created, unnest(datasets) AS name FROM runs),
pinned AS (SELECT run_id, dataset AS name, count(*) AS photos FROM run_photos GROUP BY ALL),
held AS (
    SELECT run_id, dataset AS name, dataset_id, count(DISTINCT photo_id) AS photos
    FROM run_photos JOIN dataset_photos USING (photo_id) GROUP BY ALL
),
candidates AS (
    SELECT named.run_id, named.name, datasets.dataset_id, datasets.name = named.name AS same_name,
           coalesce(held.photos = pinned.photos, false) OR (same_name AND removed) AS fits
    FROM named
    JOIN datasets ON kind <> 'segmenter' AND datasets.created <= named.created
    LEFT JOIN pinned ON (pinned.run_id, pinned.name) = (named.run_id, named.name)
    LEFT JOIN held
      ON (held.run_id, held.name, held.dataset_id) = (named.run_id, named.name, datasets.dataset_id)
)
SELECT run_id, name, dataset_id FROM candidates WHERE fits OR same_name
QUALIFY row_number() OVER (
    PARTITION BY run_id, name
    ORDER BY fits DESC, same_name DESC, CASE WHEN same_name THEN -dataset_id ELSE dataset_id END
) = 1;

INSERT INTO run_datasets
SELECT run_id, segmenter, min(dataset_id) FROM run_maps JOIN masks USING (mask_id) GROUP BY ALL;

-- A tuning pins no photos: a data set that still has the name, else the one that a run meant by it.
INSERT INTO tuning_datasets
WITH named AS (SELECT tuning_id, created, unnest(datasets) AS name FROM tunings)
SELECT tuning_id, named.name, arg_max(dataset_id, (datasets.name = named.name, dataset_id))
FROM named JOIN datasets ON datasets.created <= named.created
WHERE datasets.name = named.name
   OR dataset_id IN (SELECT dataset_id FROM run_datasets WHERE run_datasets.name = named.name)
GROUP BY tuning_id, named.name;
