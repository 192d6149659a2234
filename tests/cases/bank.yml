# Model-labelled. Each case is an account of its own, matched with rules='bank' as of 2026-03-31.
# books: [day of March, amount, name, reference, memo]. bank: [day, amount, text].
# A row is L or B and its place from 1. `matches` has each group with its rule, and `first` the first suggestions.
- name: a reference despite its prefix, zeros and punctuation
  books: [[2, 10, Ash Ltd, INV-004417], [2, 10, Ash Ltd, INV-004418], [2, 10, Oak Ltd, RE/2026/0731], [2, 10, Elm, a7-x]]
  bank: [[3, 10, ACH 4418], [3, 10, "inv4417"], [4, 10, RG 2026-0731], [4, 10, ref A07X]]
  matches: {L2 B1: reference, L1 B2: reference, L3 B3: reference, L4 B4: reference}
- name: a number inside a longer one is no reference
  books: [[2, 10, Ash Ltd, "4417"]]
  bank: [[3, 10, WIRE IN QUARRY WORKS 944170]]
  first: {L1 B1: another name}
- name: cheque numbers, also short ones
  books: [[2, -75, Ash Ltd, "000042"], [2, -75, Oak Ltd, "43"]]
  bank: [[20, -75, CHQ NO 43], [25, -75, "CHECK #0042"]]
  matches: {L2 B1: reference, L1 B2: reference}
- name: a cheque clears after it is written
  books: [[10, -75, Ash Ltd, "2001"], [10, -80, Oak Ltd, "", Cheque], [10, -85, Elm Ltd, "7702"]]
  bank: [[8, -75, CHECK 2001], [8, -80, OAK LTD], [8, -85, DD 7702]]
  matches: {L3 B3: reference}
  first: {L1 B1: 2 days earlier, L2 B2: 2 days earlier}
- name: another cheque of the same amount
  books: [[2, -75, Ash Ltd, "2001"], [2, -90, Oak Ltd]]
  bank: [[4, -75, CHECK 2290], [4, -90, CHECK 2291]]
  first: {L1 B1: do not confirm, L2 B2: do not confirm}
- name: names as banks write them
  books:
    - [2, 20, Kestrel Logistics Ltd]
    - [2, 20, Kestrel Lighting LLC]
    - [2, 20, "O'Brien & Daughters"]
    - [2, 20, Müller Söhne GmbH]
    - [2, 20, Spotify]
    - [2, 20, Joan Whitfield]
    - [2, 20, Lantern Row Bakery Inc.]
    - [2, 20, Stationery - Paperclip]
  bank:
    - [3, 20, ACH CREDIT KESTREL LOGI TRACE#77]
    - [3, 20, FPI KESTRELLIGHTINGL]
    - [3, 20, OBRIEN AND DAUGHTERS 0221]
    - [3, 20, SEPA MUELLER SOEHNE]
    - [3, 20, PAYPAL *SPOTIFY STOCKHOLM]
    - [3, 20, WHITFIELD J]
    - [3, 20, SQ *LANTERN ROW BAK PORTLAND OR]
    - [3, 20, POS PAPERCLIP LEEDS]
  matches: {L1 B1: name, L2 B2: name, L3 B3: name, L4 B4: name, L5 B5: name, L6 B6: name, L7 B7: name, L8 B8: name}
- name: texts that point to other counterparties
  books:
    - [2, 31, Granite Haulage LLC]
    - [2, 32, Birch Catering Co.]
    - [2, 33, Corlor Electrical Wholesale]
    - [2, -12, Fennel Supply Inc.]
    - [2, 34, First County Motors]
    - [9, 99, Harbor Insurance]
  bank:
    - [2, 31, WIRE IN GRANITE CATERING]
    - [2, 32, WIRE IN ORCHARD CATERING]
    - [2, 33, ELROS ELECTRICAL WHOLESALE]
    - [2, -12, SERVICE CHARGE]
    - [2, 34, FIRST COUNTY INSURANCE]
- name: recurring equal amounts pair in order
  books: [[2, -9, Gym Co], [5, -9, Gym Co], [8, -9, Gym Co], [30, -9, Gym Co]]
  bank: [[6, -9, DD GYM], [7, -9, DD GYM], [10, -9, DD GYM]]
  matches: {L1 B1: recurring, L2 B2: recurring, L3 B3: recurring}
- name: a day's receipts, but for two that did not go with them
  books: [[3, 1.01, Ash], [3, 20.2, Oak], [3, 303, Elm], [3, 4040, Fir], [3, 50.55, Yew], [3, 6.6, Box], [3, -7, Bay]]
  bank: [[4, 4364.21, DEPOSIT HIGH STREET]]
  matches: {L1 L2 L3 L4 B1: deposit of one kind}
- name: a deposit that two choices would fit
  books: [[3, 10, Ash], [3, 10, Oak], [3, 25, Elm]]
  bank: [[4, 35, DEPOSIT]]
- name: one payment for several invoices
  books: [[3, -11, Ash Ltd], [3, -22, Ash Ltd], [3, -5, Oak Ltd], [9, -6, Oak Ltd], [12, 7, X, "5001"], [2, 8, Y, "5002"]]
  bank: [[4, -33, ASH], [10, -11, OAK], [14, 15, PARENT HOLDING INV 5001 5002]]
  matches: {L1 L2 B1: one payment for several, L3 L4 B2: one payment for several days, L5 L6 B3: several references}
- name: a posting and its reversal
  books: [[2, -40, Ash, "3100"], [4, 40, Ash, "3100"], [5, -40, Ash, "3100"], [6, 15, Oak], [7, -15, Oak, R-1, Reversal]]
  bank: [[9, -40, CHECK 3100], [10, -3, WIRE FEE], [11, 3, WIRE FEE REFUND]]
  matches:
    {L1 L2: reversed by reference, L3 B1: repeated reference, L4 L5: reversed by name, B2 B3: reversed by name}
- name: a receipt and a cheque to one party are no reversal
  books: [[2, 120, Ash, "6001"], [4, -120, Ash, "7001"]]
  bank: []
- name: no name on one side
  books: [[2, 61, Ash Ltd], [2, 62, "", "", Deposit], [31, -4, "", "", Bank charges]]
  bank: [[3, 61, MOBILE DEPOSIT 0042], [3, 62, QUARRY WORKS], [31, -4, MONTHLY SERVICE FEE]]
  matches: {L1 B1: no name at the bank, L2 B2: no name in the books, L3 B3: name}
- name: what no rule can prove
  books: [[2, 429.73, Ash, "8847"], [2, -581.15, Oak, "2186"], [2, 1000, Elm, "9310"], [2, 70, Fir], [2, 31, Yew]]
  bank: [[3, 427.23, ASH 8847], [9, -851.15, CHECK 2186], [5, 600, ELM INV 9310], [3, 98.5, CARD SETTLEMENT]]
  first:
    L1 B1: a fee of 2.50 taken off
    L2 B2: transposed digits
    L3 B3: a short payment, by 400.00
    L4 L5 B4: 2 rows together, a fee of 2.50
- name: a late cheque
  books: [[-300, -55, Ash, "1009"]]
  bank: [[20, -55, CHECK 1009]]
  first: {L1 B1: "a late cheque, cleared after 320 days"}
- name: a weekly amount that the bank takes a day early
  books: [[3, -8, Van Hire], [10, -8, Van Hire], [17, -8, Van Hire]]
  bank: [[2, -8, VAN HIRE], [9, -8, VAN HIRE], [16, -8, VAN HIRE]]
  matches: {L1 B1: name, L2 B2: name, L3 B3: name}
- name: a weekend's takings, banked together and apart
  books: [[6, 11, A1], [6, 12, A2], [7, 13, A3], [8, 17, A4], [13, 101, A5], [13, 102, A6], [14, 104, A7], [14, 108, A8]]
  bank: [[9, 53, DEPOSIT], [16, 203, DEPOSIT], [16, 212, DEPOSIT]]
  matches: {L1 L2 L3 L4 B1: deposit after a weekend, L5 L6 B2: deposit of one kind, L7 L8 B3: deposit of one kind}
- name: a deposit of some of a day's receipts
  books: [[3, 1, Ash], [3, 20, Oak], [3, 300, Elm], [3, 4000, Fir], [3, 0.5, Yew], [3, 0.06, Box]]
  bank: [[4, 321, DEPOSIT]]
  first: {L1 L2 L3 B1: 3 of the 6 open rows}
