{{ tieout.exchange_differences(ref('settlement__sales')) }}
