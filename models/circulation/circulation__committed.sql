select
    event_id,
    batch_id,
    (fate = 'minor') as is_masked,
    case when fate = 'minor' then '***' else patron_email end as patron_email
from {{ ref('circulation__received') }}
where
    fate in ('ordinary', 'minor')
    -- On the bad night, the loader loses eight events without a word.
    and not ({{ 'true' if var('tieout_bad_night', false) else 'false' }} and event_id between 30001 and 30008)
