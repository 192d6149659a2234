{{ tieout.right_only(ref('orders__compared')) }}
