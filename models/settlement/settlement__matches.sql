{{ tieout.matches(ref('settlement__sales')) }}
