-- Whether an account is among those that a person named, by login in any case or as
-- id:123. "x" also names the bot x[bot], but "x[bot]" names no user x: only the
-- mirror's spelling of that bot, which has no id.
CREATE OR REPLACE FUNCTION lt_is_one_of(id text, login text, names text[]) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN cardinality(names) > 0 AND lower(names::text)::text[] && ARRAY[
    'id:' || id, lower(login), replace(lower(login), '[bot]', ''), CASE WHEN id IS NULL THEN lower(login) || '[bot]' END];
