{{ tieout.entries(source('settlement', 'bank')) }}
