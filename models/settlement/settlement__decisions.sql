{{ tieout.decisions(ref('settlement__sales')) }}
