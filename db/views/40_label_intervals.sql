-- Each stretch for which a label was on a target. Its clock runs only while the target is open.
CREATE OR REPLACE VIEW label_intervals AS
SELECT repo_full_name::varchar(255), target_type::varchar(5), target_number, label_name::varchar,
       started_at, actor_github_id::varchar AS started_by_github_id, actor_login::varchar AS started_by_login,
       ended_at, ended_by_github_id::varchar, ended_by_login::varchar, end_reason,
       ended_at IS NULL AND upper_inf(closed_during) IS NOT TRUE AS running,
       lt_open_seconds(closed_during, started_at, coalesce(ended_at, now())) AS seconds,
       CASE WHEN closed_during IS NULL THEN ended_at
            WHEN ended_at IS NOT NULL OR upper_inf(closed_during)
            THEN coalesce(upper(lt_open_periods(closed_during, started_at, ended_at)), started_at) END AS stopped_at,
       closed_at AS target_closed_at,
       CASE WHEN end_state = 'provisional' THEN end_state ELSE state END AS state,
       earliest_start IS NOT NULL OR earliest_end IS NOT NULL AS estimated,
       CASE WHEN state <> 'unconfirmed' THEN row_id END AS start_row_id, end_row_id, label_id, color, platform, confidential,
       earliest_start, earliest_end, with_opening, closed_during AS target_closed_during, repo_id, target_id
FROM lt_stored_spans WHERE NOT continues;
