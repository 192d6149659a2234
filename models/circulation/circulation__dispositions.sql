{{ tieout.dispositions(
    received=ref('circulation__received'),
    committed=ref('circulation__committed'),
    quarantined=ref('circulation__quarantined'),
    dropped=ref('circulation__dropped'),
    key='event_id', batch='batch_id', masked='is_masked', reason='drop_reason'
) }}
