{{ tieout.gaps(ref('settlement__processor')) }}
