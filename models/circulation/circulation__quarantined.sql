select
    event_id,
    batch_id
from {{ ref('circulation__received') }}
where fate = 'unknown item'
