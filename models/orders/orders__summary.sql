{{ tieout.summary(ref('orders__compared')) }}
