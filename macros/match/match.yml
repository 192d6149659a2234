macros:
  - name: match
    description: |
      Matches two sides' amounts by rules that run in order over what is still open. No row is used twice. These options
      go by name:

      - `id`: the column that identifies a row, or one for each side as `{'left': ..., 'right': ...}`.
      - `amount`: the signed amount.
      - `currency`: the amount's currency. Different currencies never match.
      - `date`: the day by which rows meet and age.
      - `rules`: the rules in order, or `'bank'`.
      - `text`: each side's columns that say who paid or was paid, the name first.
      - `other_text`: each side's further columns of words, in which a name may stand. The results always carry them.
      - `show`: columns for the results to carry. By default, those of `text` and `reference`.
      - `balance`: a side's running balance, which is checked as its control.
      - `opening`: by side, the balance before the first row.
      - `closing`: by side, the balance on the day `as_of`.
      - `carried`: the closing of the month before.
      - `by`: columns that must agree under every rule, such as the account.
      - `base_amount`: the amount in the account's own currency.
      - `base_currency`: that currency.
      - `where`: by side, a SQL condition for the rows that take part.
      - `negate`: the side whose signs are the other way round, or `both`.
      - `known_on`: the day from which a row was known, if that may be after its date.
      - `as_of`: the last day that counts. By default the var `tieout_as_of`.
      - `due`: how long an item may stay open.
      - `reference`: the columns by which short settlements and duplicates are recognised.
      - `holidays`: a seed of days that are no business days.
      - `decisions`: a seed of manual matches, write-offs and forced unmatches.
    arguments:
      - {name: left, type: relation, description: "Side A, as a ref() or a source()."}
      - {name: right, type: relation, description: Side B.}
  - name: bank_rules
    description: "The list that `rules='bank'` stands for, to copy or extend."
    arguments: []
