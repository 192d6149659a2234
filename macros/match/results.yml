macros:
  - name: matches
    description: One row for each member of a match, with its rule and the match's difference.
    arguments:
      - &matched {name: matched, type: relation, description: The ref() of a model made by match.}
  - name: open_items
    description: One row for each row that is not matched, with its status and age.
    arguments: [*matched]
  - name: write_offs
    description: One row for each match whose amounts differ.
    arguments: [*matched]
  - name: exchange_differences
    description: One row for each match whose sides converted at different rates.
    arguments: [*matched]
  - name: decisions
    description: One row for each row that a decision names, and whether the decision applies.
    arguments: [*matched]
  - name: roll_forward
    description: For each side and currency, the opening items, the new and the cleared, and the closing ones.
    arguments:
      - *matched
      - {name: since, type: "optional[str]", description: The period's first day. By default that of the month.}
  - name: suggestions
    description: Up to three ranked candidates for each open row of the right side, each with its reason and difference.
    arguments: [*matched]
