{{ tieout.write_offs(ref('settlement__sales')) }}
