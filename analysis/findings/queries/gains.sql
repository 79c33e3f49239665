-- One row: of the verdicts that lift $new above $old, those that are mended breaks, and those that show nothing.
WITH sides AS (
    FROM history.verdicts
    WHERE list_contains($runs, run_id) AND result_id IN ($new, $old) AND setting NOT IN ('simulated', 'adaptive')
),
-- Leaving out a call mends a rule with `before`, but only if the calls that kept the rule are still made.
pairs AS (
    SELECT
        old.outcome AS was, new.outcome AS now,
        list_contains($conditional, rule)
            AND coalesce(avg((now = 'kept')::INT) FILTER (was = 'kept') OVER (PARTITION BY rule), 0) > 0.5 AS may_drop_out
    FROM (FROM sides WHERE result_id = $new) AS new
    JOIN (FROM sides WHERE result_id = $old) AS old USING (rule, setting, task, variant, example_id, turn, sample)
)
SELECT
    count(*) FILTER (was = 'broken' AND now = 'kept') AS mended,
    count(*) FILTER (
        (was = 'unknown' AND now IN ('kept', 'not_applicable'))
        OR (was = 'broken' AND now = 'not_applicable' AND NOT may_drop_out)
    ) AS unchecked
FROM pairs
