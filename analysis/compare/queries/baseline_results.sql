-- For each suite, the result that stands for a baseline: the current one, else the one that would be.
SELECT DISTINCT ON (suite) *
FROM history.runs
WHERE result_id IN $result_ids
ORDER BY
    suite, is_current DESC, valid_cells > 0 DESC,
    -- A prompt that was put back reuses old replies, and still comes before the one that it replaced.
    data_hash = first(data_hash) OVER (
        PARTITION BY suite ORDER BY valid_cells > 0 DESC, trigger = 'score', started_at DESC, result_id DESC
    ) DESC,
    whole DESC, last_reply_at DESC, started_at DESC, result_id DESC
