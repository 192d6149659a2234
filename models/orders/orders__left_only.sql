{{ tieout.left_only(ref('orders__compared')) }}
