-- For each suite, the result that stands for a candidate: the newest, whatever became of it.
-- Old replies must never answer for new ones. So the snapshot with the latest reply comes first, and
-- scoring again does not make a result new.
SELECT DISTINCT ON (suite) *
FROM history.runs
WHERE result_id IN $result_ids
ORDER BY
    suite,
    max(coalesce(last_reply_at, if(trigger = 'score', NULL, started_at)))
        OVER (PARTITION BY suite, snapshot) DESC,
    -- Results with the same replies stand together, so that their newest scores are taken.
    max(if(trigger = 'score', last_reply_at, greatest(started_at, last_reply_at))) OVER (
        PARTITION BY suite, snapshot, data_hash, request_params, samples, cells, example_limit,
            first_reply_at, last_reply_at
    ) DESC,
    started_at DESC,
    result_id DESC
