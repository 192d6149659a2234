{{ tieout.audit_trail(ref('weekly_sales__ledger')) }}
