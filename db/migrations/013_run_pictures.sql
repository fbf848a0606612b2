-- The picture that a run read, where the photo's file has since been read in another way: at a new
-- white level, or as the original of an export's copy.
CREATE TABLE run_pictures (
    run_id INTEGER NOT NULL, photo_id INTEGER NOT NULL, picture VARCHAR NOT NULL
);

-- Each run's picture of each of its photos. NULL once the photo is erased.
CREATE VIEW pinned_pictures AS
SELECT run_id, photo_id, digest, coalesce(run_pictures.picture, photos.picture) AS picture
FROM run_photos JOIN photos USING (photo_id) LEFT JOIN run_pictures USING (run_id, photo_id);
