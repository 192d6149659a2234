{{ tieout.summary(ref('settlement__sales')) }}
