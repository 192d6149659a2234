{{ tieout.breaks(
    ref('search_index__compared'),
    accepted=ref('search_index__accepted'), migrations=ref('migration_windows'),
    changed_at='modified_at', cutoff='1 hour'
) }}
