select
    event_id,
    batch_id,
    fate as drop_reason
from {{ ref('circulation__received') }}
where fate = 'test terminal'
