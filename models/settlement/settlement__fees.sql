{{ tieout.fees(ref('settlement__processor'), rates=ref('fee_rates')) }}
