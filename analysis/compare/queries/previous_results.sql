-- A model's results on a suite that could be its `previous`, the latest first.
-- Scoring again makes none new, but the newest scores of the same replies are taken: `scored_id` names them.
WITH sound AS (
    SELECT runs.*, gated
    FROM history.runs JOIN internal.descriptions USING (result_id)
    WHERE model = $model AND suite = $suite AND status = 'complete'
        AND result_id NOT IN (SELECT result_id FROM history.figures WHERE is_headline AND suspect)
),
rescored AS (
    SELECT
        snapshot, data_hash, request_params, samples, cells, first_reply_at, last_reply_at, example_limit,
        arg_max(result_id, started_at) AS result_id, max(started_at) AS scored_at
    FROM sound WHERE trigger = 'score' GROUP BY ALL
)
SELECT
    run.run_id, run.result_id, gated, coalesce(run.deviations, '') AS deviations, run.example_limit,
    coalesce(rescored.result_id, run.result_id) AS scored_id
FROM sound AS run
LEFT JOIN rescored ON scored_at > started_at
    AND (run.snapshot, run.request_params, run.samples, run.cells, run.first_reply_at, run.last_reply_at)
        = (rescored.snapshot, rescored.request_params, rescored.samples, rescored.cells, rescored.first_reply_at,
            rescored.last_reply_at)
    AND run.data_hash = rescored.data_hash AND run.example_limit IS NOT DISTINCT FROM rescored.example_limit
WHERE trigger <> 'score' AND started_at < $before
ORDER BY started_at DESC, run.result_id DESC
