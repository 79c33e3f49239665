-- One row for each instruction in force at each answer in a chat.
SELECT cell_id, cluster, unnest(verdicts, recursive := true)
FROM stg_chat_answers
