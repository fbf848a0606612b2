-- Photos, masks and where they came from. Ids come from sequences and are never reused.

CREATE SCHEMA results;  -- the documented views

CREATE SEQUENCE dataset_ids;
CREATE TABLE datasets (
    dataset_id INTEGER NOT NULL DEFAULT nextval('dataset_ids'),
    name VARCHAR NOT NULL,
    -- 'imported'; 'generated': the demo; 'labelled': one labeller's work in the dashboard;
    -- 'segmenter': label maps that are ranked as a segmenter, and never taken for the truth.
    kind VARCHAR NOT NULL,
    format VARCHAR,
    origin VARCHAR,  -- the folder or file that it was first imported from
    created TIMESTAMP NOT NULL DEFAULT current_timestamp,
    removed BOOLEAN NOT NULL DEFAULT false
);

CREATE SEQUENCE photo_ids;
CREATE TABLE photos (
    photo_id INTEGER NOT NULL DEFAULT nextval('photo_ids'),
    digest VARCHAR NOT NULL,       -- SHA-256 of the original file
    picture VARCHAR,               -- the stored copy; NULL once erased
    width INTEGER NOT NULL,        -- of the upright original
    height INTEGER NOT NULL,
    exif_orientation TINYINT NOT NULL DEFAULT 1,
    signature BLOB,                -- what near-copies are recognised by
    photo_group VARCHAR NOT NULL,  -- the least digest among the photo and its near-copies
    grouped BOOLEAN NOT NULL DEFAULT false,  -- whether photo_group is settled
    held_out BOOLEAN               -- in the test share; NULL until grouped, then never changed
);

CREATE TABLE dataset_photos (
    dataset_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    path VARCHAR NOT NULL,  -- inside the data set
    name VARCHAR NOT NULL   -- the file's stem
);

CREATE TABLE tags (photo_id INTEGER NOT NULL, tag VARCHAR NOT NULL);

CREATE SEQUENCE legend_ids;
CREATE TABLE legends (
    legend_id INTEGER NOT NULL DEFAULT nextval('legend_ids'),
    legend VARCHAR NOT NULL  -- JSON; never changed
);

-- Append-only: a photo's mask from a data set is its row with the greatest mask_id.
CREATE SEQUENCE mask_ids;
CREATE TABLE masks (
    mask_id INTEGER NOT NULL DEFAULT nextval('mask_ids'),
    dataset_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL,
    picture VARCHAR,  -- the raw values at full size; NULL once erased
    legend_id INTEGER NOT NULL,
    looked_for VARCHAR[] NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);

-- One row for each class that is looked for or marked.
CREATE TABLE mask_shares (mask_id INTEGER NOT NULL, class VARCHAR NOT NULL, share DOUBLE NOT NULL);

CREATE VIEW current_masks AS
SELECT masks.*, datasets.name AS dataset, datasets.kind, datasets.origin
FROM masks JOIN datasets USING (dataset_id)
WHERE NOT datasets.removed
QUALIFY mask_id = max(mask_id) OVER (PARTITION BY dataset_id, photo_id);

-- One name for each photo in each of its data sets.
CREATE VIEW photo_names AS
SELECT dataset_id, datasets.name AS dataset, kind, photo_id, arg_min(dataset_photos.name, path) AS photo
FROM dataset_photos JOIN datasets USING (dataset_id)
WHERE NOT datasets.removed
GROUP BY ALL;

CREATE VIEW results.masks AS
SELECT current_masks.dataset, photo_id, photo, class, share
FROM current_masks
JOIN mask_shares USING (mask_id)
JOIN photo_names USING (dataset_id, photo_id)
WHERE list_contains(looked_for, class) AND current_masks.kind <> 'segmenter'
ORDER BY dataset, photo, photo_id, class;
