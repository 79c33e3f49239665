-- A row for each row that was planned, answered or scored, with what the rules test.
with joined as (
    select
        task, setting, variant, example_id, turn, sample,
        concat_ws('/', task, setting, variant) as cell,
        coalesce(planned.schema_matches, true) as schema_matches,
        planned.schema_matches is not null
            and answers.status is not null
            and scores.cluster is not null
            and answers.reply_id is not distinct from scores.reply_id as as_planned,
        scores.cluster is not null as scored,
        answers.status not in ('ok', 'refused') as unanswered,
        answers.served_model,
        answers.error,
        scores.loose,
        list_concat([scores.strict], list_transform(scores.parts, lambda part: part.value)) as figures,
        case when scores.parts[1].component = 'pif' then len(scores.verdicts) end as instructions
    from planned
    full join answers using (task, setting, variant, example_id, turn, sample)
    full join scores using (task, setting, variant, example_id, turn, sample)
),

-- A loose score may be NULL only where the whole cell has none.
with_loose as (
    select * replace (
        case when count(loose) over (partition by cell) > 0 then list_append(figures, loose) else figures end
            as figures
    )
    from joined
)

select
    task, setting, variant, cell, schema_matches, as_planned, served_model, error,
    coalesce(unanswered, false) as unanswered,
    to_json([cell, example_id, turn::text, sample::text])::text as key,
    count(distinct sample) filter (scored) over (partition by cell, example_id, turn) as samples,
    -- The row's figure that lies furthest out, or NULL if one is NULL. A missing row is another rule's concern.
    case
        when not scored then 0
        when list_count(figures) < len(figures) then null
        when list_min(figures) < 0 then list_min(figures)
        else list_max(figures)
    end as extreme,
    coalesce(instructions - lag(instructions) over (partition by cell, example_id, sample order by turn), 0)
        as instructions_added,
    count(distinct served_model) over (partition by cell) as served_models,
    count(*) filter (unanswered) over (partition by cell) / count(*) over (partition by cell) as unanswered_share
from with_loose
