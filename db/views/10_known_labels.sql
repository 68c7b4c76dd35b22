-- Each label. One that gave way to a namesake in a move was not deleted.
CREATE OR REPLACE VIEW lt_known_labels AS
SELECT l.repo_id, l.id, l.name, l.color, CASE WHEN NOT l.moved THEN l.deleted_at END AS deleted_at, l.existed_at,
       EXISTS (SELECT FROM lt_label_changes c WHERE c.repo_id = l.repo_id AND c.label_id = l.id AND c.kind = 'renamed') AS renamed
FROM lt_labels l;
