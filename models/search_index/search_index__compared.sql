{{ tieout.compare(
    ref('search_index__a'), ref('search_index__b'),
    key='path',
    ignore=['pages', 'modified_at', 'chunks', 'stage_version'],
    checks={'a chunk for each page': 'b.chunks = a.pages', 'current stage version': 'b.stage_version = 3'}
) }}
