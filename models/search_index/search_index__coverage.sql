{{ tieout.coverage(ref('search_index__compared')) }}
