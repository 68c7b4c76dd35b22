-- Each label with its names in order, for lt_name_at. Both arrays are null if it has had one name.
CREATE OR REPLACE VIEW lt_named_labels AS
SELECT l.repo_id, l.id, l.name, l.color, CASE WHEN NOT l.moved THEN l.deleted_at END AS deleted_at, l.existed_at,
       (SELECT array_agg(c.old_name ORDER BY c.at, c.id) || l.name::text FROM lt_label_changes c
        WHERE c.repo_id = l.repo_id AND c.label_id = l.id AND c.kind = 'renamed' HAVING count(*) > 0) AS names,
       (SELECT array_agg(c.at ORDER BY c.at, c.id) FROM lt_label_changes c
        WHERE c.repo_id = l.repo_id AND c.label_id = l.id AND c.kind = 'renamed') AS renamed_at
FROM lt_labels l;
