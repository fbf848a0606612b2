-- Each photo's part in pixel_rate and pixel_iou: its true positives, false negatives, false positives
-- and true negatives, in working pixels. NULL in runs that are older than these columns.
ALTER TABLE photo_rates ADD COLUMN pixel_hits INTEGER;
ALTER TABLE photo_rates ADD COLUMN pixel_misses INTEGER;
ALTER TABLE photo_rates ADD COLUMN pixel_alarms INTEGER;
ALTER TABLE photo_rates ADD COLUMN pixel_rejections INTEGER;
