{{ tieout.repair_plan(ref('search_index__breaks')) }}
