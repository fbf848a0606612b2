-- How thick a class is, in working pixels, and for a thin one the working size that suits it, as
-- WxH. Both are NULL in earlier runs.
ALTER TABLE class_summaries ADD COLUMN thickness DOUBLE;
ALTER TABLE class_summaries ADD COLUMN suggested_size VARCHAR;
CREATE OR REPLACE VIEW results.classes AS FROM main.class_summaries;
