{{ tieout.entries(source('settlement', 'adyen')) }}
