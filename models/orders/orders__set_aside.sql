{{ tieout.set_aside(ref('orders__compared')) }}
