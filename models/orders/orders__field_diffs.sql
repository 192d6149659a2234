{{ tieout.field_diffs(ref('orders__compared')) }}
