"""Finding a photo for the playground."""

from typing import Any

from db.connection import Cursor
from db.rows import records


def playground_photos(
    cursor: Cursor, class_name: str, search: str, also: str, limit: int
) -> list[dict[str, Any]]:
    """Return some photos of the workspace with `search` in their name, and the class marked.

    An empty class stands for any photo. The photo whose id reads `also` is among them, with or
    without the class.
    """
    query = """
        SELECT * FROM (
            SELECT photo_id, arg_min(photo, dataset) AS photo, min(dataset) AS dataset, picture,
                   bool_and(kind = 'generated') AS generated
            FROM photo_names JOIN photos USING (photo_id)
            WHERE picture IS NOT NULL AND kind <> 'segmenter' AND contains(lower(photo), lower($2))
              AND ($1 = '' OR photo_id::VARCHAR = $3 OR photo_id IN (
                  SELECT photo_id FROM current_masks JOIN mask_shares USING (mask_id)
                  WHERE class = $1 AND share >= 0.01 AND kind <> 'segmenter'
              ))
            GROUP BY photo_id, picture
            ORDER BY photo_id::VARCHAR = $3 DESC, generated, picture, photo_id LIMIT $4
        ) ORDER BY generated, dataset, photo, photo_id
    """
    return records(cursor, query, [class_name, search, also, limit])
