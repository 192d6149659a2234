{{ tieout.normalize(
    source('search_index', 'store'),
    columns={
        'path': {},
        'title': {},
        'etag': {},
        'pages': {'type': 'integer'},
        'modified_at': {'type': 'timestamp'},
    }
) }}
