{{ tieout.matches(ref('settlement__payouts')) }}
