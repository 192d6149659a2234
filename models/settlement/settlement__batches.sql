{{ tieout.payouts(ref('settlement__processor')) }}
