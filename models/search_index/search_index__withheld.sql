{{ tieout.withheld(ref('search_index__repair_plan')) }}
