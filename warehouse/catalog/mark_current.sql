-- Marks the current result of each model on each suite.
ALTER TABLE history.runs ADD COLUMN IF NOT EXISTS is_current BOOLEAN;

WITH scored AS (
    FROM history.runs WHERE valid_cells > 0
),
-- Scoring old replies again does not bring an edited suite's old data back.
newest_data AS (
    SELECT suite, first(data_hash ORDER BY trigger = 'score', started_at DESC, result_id DESC) AS data_hash
    FROM scored GROUP BY suite
),
best AS (
    SELECT first(result_id ORDER BY whole DESC, last_reply_at DESC, started_at DESC, result_id DESC)
    FROM scored JOIN newest_data USING (suite, data_hash)
    GROUP BY model, suite
)
UPDATE history.runs SET is_current = result_id IN (FROM best);
