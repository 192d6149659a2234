{{ tieout.normalize(
    source('search_index', 'index'),
    columns={
        'path': {'from': 'doc_id'},
        'title': {},
        'etag': {'from': 'source_etag'},
        'chunks': {'type': 'integer'},
        'stage_version': {'type': 'integer'},
    }
) }}
