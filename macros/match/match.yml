macros:
  - name: match
    description: Matches two sides' amounts by rules that run in order over what is still open. No row is used twice.
    arguments:
      - {name: left, type: relation, description: "Side A, as a ref() or a source()."}
      - {name: right, type: relation, description: Side B.}
      - {name: id, type: any, description: "The column that identifies a row, or one for each side as `{'left': ..., 'right': ...}`."}
      - {name: amount, type: any, description: The signed amount.}
      - {name: currency, type: any, description: The amount's currency. Different currencies never match.}
      - {name: date, type: any, description: The day by which rows meet and age.}
      - {name: rules, type: any, description: "The rules in order, or `'bank'`."}
      - {name: text, type: any, description: "Each side's columns that say who paid or was paid, the name first."}
      - {name: other_text, type: any, description: "Each side's further columns of words, in which a name may stand. The results always carry them."}
      - {name: show, type: any, description: "Columns for the results to carry. By default, those of `text` and `reference`."}
      - {name: balance, type: any, description: "A side's running balance, which is checked as its control."}
      - {name: opening, type: "optional[dict[str, any]]", description: "By side, the balance before the first row."}
      - {name: closing, type: "optional[dict[str, any]]", description: "By side, the balance on the day `as_of`."}
      - {name: carried, type: "optional[relation]", description: The closing of the month before.}
      - {name: by, type: any, description: "Columns that must agree under every rule, such as the account."}
      - {name: base_amount, type: any, description: The amount in the account's own currency.}
      - {name: base_currency, type: any, description: That currency.}
      - {name: where, type: "optional[dict[str, str]]", description: "By side, a SQL condition for the rows that take part."}
      - {name: negate, type: "optional[str]", description: "The side whose signs are the other way round, or `both`."}
      - {name: known_on, type: any, description: "The day from which a row was known, if that may be after its date."}
      - {name: as_of, type: "optional[str]", description: The last day that counts. By default the var `tieout_as_of`.}
      - {name: due, type: "optional[str]", description: How long an item may stay open.}
      - {name: reference, type: any, description: The columns by which short settlements and duplicates are recognised.}
      - {name: holidays, type: "optional[relation]", description: A seed of days that are no business days.}
      - {name: decisions, type: "optional[relation]", description: "A seed of manual matches, write-offs and forced unmatches."}
  - name: bank_rules
    description: "The list that `rules='bank'` stands for, to copy or extend."
    arguments: []
