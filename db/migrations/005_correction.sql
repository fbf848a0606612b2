-- The error that each correction method leaves. Only the latest assessment of a source is kept.

CREATE TABLE correction_errors (
    source VARCHAR NOT NULL,       -- 'simulated' casts of the workspace's photos, or given 'pairs'
    photo VARCHAR NOT NULL,
    generated BOOLEAN NOT NULL,    -- one of the demo's scenes
    classes VARCHAR[] NOT NULL,    -- what the right photo shows
    cast_name VARCHAR NOT NULL,    -- 'untouched', 'bluish', ...; 'given' for pairs
    method VARCHAR NOT NULL,
    error DOUBLE NOT NULL,         -- mean CIEDE2000 to the right photo
    number INTEGER NOT NULL        -- tells apart photos of one name
);

-- low and high bound the 95% interval of the mean over photos; NULL for a single photo.
CREATE VIEW results.corrections AS
WITH by_photo AS (
    SELECT source, class, coalesce(cast_name, 'all') AS cast_name, method, avg(error) AS error
    FROM correction_errors, (SELECT unnest(list_append(classes, 'all photos')) AS class)
    GROUP BY source, class, method, number, ROLLUP (cast_name)
)
SELECT source, class, cast_name, method, count(*) AS photos, avg(error) AS error,
       CASE WHEN count(*) > 1 THEN greatest(avg(error) - 1.96 * stddev_samp(error) / sqrt(count(*)), 0) END AS low,
       avg(error) + 1.96 * stddev_samp(error) / sqrt(count(*)) AS high
FROM by_photo
WHERE source = 'simulated' OR cast_name = 'all'
GROUP BY source, class, cast_name, method
ORDER BY source, class <> 'all photos', class, cast_name, error, method;
