-- Each photo's part in pixel_rate and pixel_iou: its true positives, false negatives, false positives
-- and true negatives, in working pixels. NULL in runs that are older than these columns.
ALTER TABLE photo_rates ADD COLUMN pixel_hits INTEGER;
ALTER TABLE photo_rates ADD COLUMN pixel_misses INTEGER;
ALTER TABLE photo_rates ADD COLUMN pixel_alarms INTEGER;
ALTER TABLE photo_rates ADD COLUMN pixel_rejections INTEGER;

-- Labels keep a photo after its data set is removed. One of the demo's must not then pass for real.
CREATE TABLE removed_scenes AS
SELECT DISTINCT photo_id FROM run_photos JOIN runs USING (run_id) WHERE generated;

CREATE VIEW generated_photos AS
SELECT photo_id FROM photo_names WHERE kind = 'generated'
UNION
SELECT photo_id FROM removed_scenes ANTI JOIN (FROM photo_names WHERE kind = 'imported') USING (photo_id);
