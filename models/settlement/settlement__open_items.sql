{{ tieout.open_items(ref('settlement__sales')) }}
