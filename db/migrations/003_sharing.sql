-- Saved views: a page and its address, under a title.

CREATE SEQUENCE view_ids;
CREATE TABLE saved_views (
    view_id INTEGER NOT NULL DEFAULT nextval('view_ids'),
    title VARCHAR NOT NULL,
    note VARCHAR NOT NULL,
    page VARCHAR NOT NULL,
    query VARCHAR NOT NULL,      -- as in the address; never changed
    run_ids INTEGER[] NOT NULL,  -- the runs it shows, which cannot be deleted while it exists
    created TIMESTAMP NOT NULL DEFAULT current_timestamp
);
