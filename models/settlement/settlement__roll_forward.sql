{{ tieout.roll_forward(ref('settlement__sales')) }}
