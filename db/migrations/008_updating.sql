-- Splits, declared groups, segmentations without classes, and imports that update a data set.

ALTER TABLE datasets ADD COLUMN group_by VARCHAR;     -- the pattern that names a photo's sequence
ALTER TABLE datasets ADD COLUMN white_level INTEGER;  -- the value of white in its 16-bit photos

ALTER TABLE photos ADD COLUMN white_level INTEGER;  -- the one that a 16-bit file was read with
-- photo_group joins near-copies and declared groups; this is the least digest among near-copies alone.
ALTER TABLE photos ADD COLUMN copy_group VARCHAR;
-- Whether the picture came from an export's copy of the file that has this digest.
ALTER TABLE photos ADD COLUMN from_export BOOLEAN DEFAULT false;

ALTER TABLE dataset_photos ADD COLUMN origin VARCHAR;    -- the folder or file that was imported
ALTER TABLE dataset_photos ADD COLUMN file VARCHAR;      -- where the photo's file was
ALTER TABLE dataset_photos ADD COLUMN split VARCHAR;     -- train, val or test; also a tag
ALTER TABLE dataset_photos ADD COLUMN sequence VARCHAR;  -- its video, patient or site

-- NULL for a mask of classes. Segmentations without classes number their annotators from 1.
ALTER TABLE masks ADD COLUMN annotator INTEGER;
ALTER TABLE masks ADD COLUMN withdrawn BOOLEAN DEFAULT false;

UPDATE photos SET copy_group = photo_group WHERE grouped;
UPDATE dataset_photos SET origin = datasets.origin, file = datasets.origin || '/' || path
FROM datasets WHERE datasets.dataset_id = dataset_photos.dataset_id;

-- Photos that an import took out of a data set. They stay for the runs that pinned them.
CREATE TABLE former_photos (
    dataset_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, path VARCHAR NOT NULL
);

-- Photos that a user put in one group. Deleting a join's rows undoes it.
CREATE SEQUENCE join_ids;
CREATE TABLE joined_photos (
    join_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);

-- Removals whose files have yet to be erased. path is NULL for a whole data set.
CREATE TABLE pending_removals (dataset VARCHAR NOT NULL, path VARCHAR);
INSERT INTO pending_removals (dataset)
SELECT name FROM datasets SEMI JOIN dataset_photos USING (dataset_id) WHERE removed;

CREATE VIEW current_annotations AS
SELECT latest.*, datasets.name AS dataset, datasets.kind, datasets.origin
FROM (
    FROM masks QUALIFY mask_id = max(mask_id) OVER (PARTITION BY dataset_id, photo_id, annotator)
) AS latest
JOIN datasets USING (dataset_id)
WHERE NOT datasets.removed AND NOT withdrawn;

CREATE OR REPLACE VIEW current_masks AS
SELECT * EXCLUDE (annotator, withdrawn) FROM current_annotations WHERE annotator IS NULL;

CREATE VIEW current_segmentations AS
SELECT * EXCLUDE (withdrawn) FROM current_annotations WHERE annotator IS NOT NULL;

-- The same rows as before, in words that DuckDB 1.4 can bind too.
CREATE OR REPLACE VIEW results.masks AS
SELECT current_masks.dataset, photo_id, photo, class, share
FROM current_masks
JOIN mask_shares USING (mask_id)
JOIN photo_names USING (dataset_id, photo_id)
WHERE list_contains(looked_for, class) AND current_masks.kind <> 'segmenter'
ORDER BY current_masks.dataset, photo, photo_id, class;

-- Photos with one name here are in one group, whichever data sets they are in.
CREATE VIEW declared_groups AS
SELECT photo_id, 'sequence ' || sequence AS name FROM dataset_photos WHERE sequence IS NOT NULL
UNION
SELECT photo_id, 'join ' || join_id FROM joined_photos;
