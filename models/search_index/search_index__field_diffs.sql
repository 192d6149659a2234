{{ tieout.field_diffs(ref('search_index__compared')) }}
