-- What the latest audit of each data set found, and what the owner decided about its masks.

CREATE TABLE audits (
    dataset_id INTEGER NOT NULL,
    photos INTEGER NOT NULL,
    skill DOUBLE,     -- Cohen's kappa between the masks and the model's held-out predictions
    message VARCHAR,  -- why the masks were not ranked
    notes VARCHAR[] NOT NULL,
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);

CREATE TABLE audit_masks (
    mask_id INTEGER NOT NULL,
    score DOUBLE NOT NULL,
    reason VARCHAR NOT NULL,
    place BLOB NOT NULL  -- 32x24 bits
);

-- Photos that show the same thing, on whichever side of a split they are.
CREATE TABLE audit_pairs (photo_id INTEGER NOT NULL, other_id INTEGER NOT NULL, kind VARCHAR NOT NULL);

-- A choice is about one revision, so a mask that is imported again with a change starts afresh.
CREATE TABLE mask_choices (
    mask_id INTEGER NOT NULL,
    choice VARCHAR NOT NULL,  -- 'fine' or 'left out'
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);

CREATE VIEW left_out_masks AS SELECT mask_id FROM mask_choices WHERE choice = 'left out';

CREATE VIEW results.suspects AS
SELECT current_masks.dataset, photo, score, reason, score >= 0.5 AS suspect, choice, photo_id, mask_id
FROM audit_masks
JOIN current_masks USING (mask_id)
JOIN photo_names USING (dataset_id, photo_id)
LEFT JOIN mask_choices USING (mask_id)
ORDER BY score DESC, current_masks.dataset, photo, photo_id;
