{{ tieout.summary(ref('search_index__compared')) }}
