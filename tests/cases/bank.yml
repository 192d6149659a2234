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
  matches: {L1 L2: reversed by reference, L3 B1: repeated reference, L4 L5: reversed by name}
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
- name: firms that share their first words
  books:
    - [3, -310, First National Insurance]
    - [3, -311, Great Western Bank]
    - [3, -312, Pacific Coast Roofing]
    - [3, -313, North Shore Marine Supply]
    - [3, -314, University of Tarn at Eastby]
    - [3, -315, Wren Ltd]
    - [3, -316, Green Lanes Cafe]
    - [3, -317, Mid Valley Dairy]
    - [3, -318, Mary Ann Teasel]
    - [9, -100, Silver Creek Nursery]
    - [9, -219, Silver Creek Nursery]
    - [3, -320, Summit Ridge Insurance]
    - [3, -321, Golden State Water]
  bank:
    - [4, -310, FIRST NATIONAL LEASING]
    - [4, -311, DD GREAT WESTERN RAILWAY 88123]
    - [4, -312, PACIFIC COAST BANK PAYMENT]
    - [4, -313, NORTH SHORE MARINE ENGINES]
    - [4, -314, UNIVERSITY OF TARN AT WESTBY]
    - [4, -315, WREN LEASING LTD]
    - [4, -316, GREEN LANE MOTORS]
    - [4, -317, MID VALLEY CREDIT UNION]
    - [4, -318, MARY ANN COLTSFOOT]
    - [10, -319, SILVER CREEK QUARRY]
    - [4, -320, SUMMIT RIDGE INN]
    - [4, -321, GOLDEN STATE CASH AND CARRY]
  first: {L1 B1: do not confirm}
- name: both firms are in the books
  books: [[3, -310, Union Square Florist], [3, -310, Union Square Garage], [3, -44, Union Square Florist]]
  bank: [[4, -310, UNION SQUARE GARAGE], [4, -44, UNION SQUARE GARAGE]]
  matches: {L2 B1: name}
- name: a name that is cut short, or followed by something else
  books:
    - [3, -1, Upper Thames Insurance]
    - [3, -2, Upper Thames Insurance]
    - [3, -3, Upper Thames Insurance]
    - [3, -4, Upper Thames Insurance]
    - [3, -5, Upper Thames Insurance]
    - [3, -6, Copper Kettle Services]
    - [3, -7, Blue Heron - ladders]
    - [3, -8, Red Kite Printworks]
    - [3, -9, Tansy Hardware Inc.]
    - [3, -10, Sorrel Timber]
    - [3, -11, Marlin]
    - [3, -12, Old Town Bank]
  bank:
    - [4, -1, UPPER THAMES]
    - [4, -2, UPPER THAMES INSURANCE READING]
    - [4, -3, UPPER THAMES REF POLICY 77]
    - [4, -4, "UPPER THAMES DES:PREMIUM ID:90210 INDN:OUR FIRM"]
    - [4, -5, "UPPER THAMES, HENLEY"]
    - [4, -6, COPPER KETTLE SVCS]
    - [4, -7, SQ *BLUE HERON SALEM]
    - [4, -8, RED KITE DENVER CO]
    - [4, -9, TANSY HARDWARE DENVER CO]
    - [4, -10, SORREL TIMBER DENVER CO]
    - [4, -11, MARLIN SOFTWARE LTD]
    - [4, -12, OLD TOWN BANK LOAN]
  matches: {L1 B1: name, L2 B2: name, L3 B3: name, L4 B4: name, L5 B5: name, L6 B6: name, L7 B7: name, L8 B8: name,
    L9 B9: name, L10 B10: name, L11 B11: name, L12 B12: name}
- name: the number of a shop, a till or a card
  books:
    - [9, -640, Acme Tools, "1101", Check]
    - [9, -641, Acme Tools, "1102"]
    - [9, -642, Acme Tools, "1103"]
    - [9, -643, Acme Tools, "1104", Check]
    - [9, -644, "", "1105"]
    - [9, -645, Acme Tools, "1106", Check]
    - [9, 646, Acme Tools, "1107"]
    - [9, -647, Acme Tools, "", Card 1108]
    - [9, -648, Acme Tools, "1109", Check]
    - [9, -649, Acme Tools, "1110"]
    - [9, -650, Acme Tools, "1001111", Check]
  bank:
    - [10, -640, "POS DIY BARN #1101"]
    - [10, -641, FUEL STOP 1102 DAYTON]
    - [10, -642, ATM WITHDRAWAL TERMINAL 1103]
    - [10, -643, CHECK CARD 1104 NOODLE BAR]
    - [10, -644, CARD 1105 PURCHASE]
    - [10, -645, PARKWAY GARAGE REF 1106]
    - [10, 646, "POS REFUND DIY BARN #1107"]
    - [10, -647, CARD 1108 NOODLE BAR]
    - [10, -648, ONLINE TRANSFER TO 1109]
    - [10, -649, TRANSFER TO CHK 1110]
    - [10, -650, POS NOODLE BAR TERM 1001111]
  first: {L1 B1: another name}
- name: a number that is the reference, whatever else the text says
  books:
    - [2, -51, Acme Tools, "1201", Check]
    - [2, -52, Acme Tools, "1202", Check]
    - [2, 53, Acme Tools, INV-1203]
    - [2, -54, Rates, "1204"]
    - [2, -55, Electricity, "88231234"]
    - [2, -56, Acme Tools, "1206"]
    - [2, -57, Acme Tools, "1207"]
    - [2, -58, Acme Tools, "1208"]
  bank:
    - [9, -51, CHEQUE PRESENTED SERIAL 1201]
    - [9, -52, ACH ACME TOOLS 1202]
    - [9, 53, JKM HOLDINGS 1203]
    - [9, -54, BOROUGH COUNCIL INVOICE 1204]
    - [9, -55, DD VOLTA ENERGY 88231234]
    - [9, -56, ASSEGNO 1206]
    - [9, -57, ASSEGNO 1207]
    - [9, -58, ASSEGNO 1208]
  matches: {L1 B1: reference, L2 B2: reference, L3 B3: reference, L4 B4: reference, L5 B5: reference, L6 B6: reference,
    L7 B7: reference, L8 B8: reference}
- name: a nameless line that was paid in another way
  books:
    - [5, -200, Joe Parker, "2048", Window cleaning]
    - [5, -201, Joe Parker, "2049"]
    - [5, -202, Joe Parker, "2050"]
    - [5, -203, Joe Parker, "2051"]
    - [5, -204, Joe Parker]
    - [5, -205, Joe Parker, "", Wire]
    - [5, -206, "", "", ATM]
    - [20, -30, Joe Parker, "2052"]
    - [20, -70, Ida Moss, "2053"]
  bank:
    - [7, -200, ATM WITHDRAWAL]
    - [7, -201, POS PURCHASE]
    - [7, -202, DIRECT DEBIT]
    - [7, -203, WIRE OUT]
    - [7, -204, CASH WITHDRAWAL 07MAR]
    - [7, -205, DEBIT CARD PURCHASE]
    - [7, -206, NOODLE BAR]
    - [21, -100, ATM WITHDRAWAL]
  first: {L1 B1: do not confirm}
- name: a nameless line that may have been paid in the same way
  books:
    - [5, -60, Petty cash]
    - [6, -61, Joe Parker, "2060"]
    - [7, -62, Joe Parker]
    - [8, -63, Joe Parker, "2061", BACS]
    - [9, 64, Joe Parker, "", Check received]
  bank: [[9, -60, ATM WITHDRAWAL], [9, -61, CHEQUE], [9, -62, POS PURCHASE], [9, -63, BACS], [9, 64, ATM DEPOSIT]]
  matches: {L1 B1: no name at the bank, L2 B2: no name at the bank, L3 B3: no name at the bank,
    L4 B4: no name at the bank, L5 B5: no name at the bank}
- name: one party and amount, and another number
  books:
    - [2, -651, Pike Roofing, "2270", Cheque]
    - [2, 652, Alder Metals, INV-7001]
    - [2, 653, Rent Flat 3]
    - [2, 654, Birch Metals, INV-8801234]
    - [2, 655, Unit 12]
  bank:
    - [4, -651, CHECK 2271 PIKE ROOFING]
    - [4, 652, ALDER METALS INV-7002]
    - [4, 653, RENT FLAT 4]
    - [4, 654, BIRCH METALS INV 88]
    - [4, 655, UNIT 12]
  matches: {L4 B4: name, L5 B5: name}
  first: {L1 B1: the same amount, L2 B2: the same amount, L3 B3: the same amount}
- name: names with a digit
  books: [[2, -661, Ivy Print], [2, -662, 3M, "", Expense], [2, -663, O2], [2, -664, 3M, "", Expense]]
  bank: [[4, -661, O2], [4, -662, DD K2], [4, -663, DD O2], [4, -664, 3M COMPANY]]
  matches: {L3 B3: name, L4 B4: name}
  first: {L2 B2: another name}
- name: a direct debit that was booked later in other words
  books: [[31, -186.4, Electricity], [31, -39, Basalt Glaziers, "", Adjustment]]
  bank: [[26, -186.4, DD PYLON ENERGY], [9, -39, BASALT UPHOLSTERY]]
  first: {L1 B1: booked 5 days later, L2 B2: booked 22 days later}
- name: a fee that was booked later in other words
  books: [[31, -9.1, Account maintenance March], [31, -9.2, Yarrow Florists]]
  bank: [[26, -9.1, WIRE FEE], [26, -9.2, WIRE FEE]]
  first: {L1 B1: booked 5 days later}
- name: transfers that name different accounts
  books:
    - [12, -7000, "", "", Transfer to payroll account 5520]
    - [12, -7001, Transfer to savings 5521]
    - [12, 7002, Transfer from 5522]
    - [12, -7003, Transfer to 5523 from 1111]
    - [12, -7004, Savings, T-9, Acct ending in 5524]
    - [20, -1000, Transfer to savings 5525]
    - [20, -2500, Transfer to savings 5525]
    - [12, -7005, Savings 5526, "", Transfer]
    - [12, -7006, Move to 5527]
  bank:
    - [12, -7000, ONLINE TRANSFER TO 9981]
    - [12, -7001, TRANSFER TO SAVINGS XXXXXX9981]
    - [12, 7002, ONLINE TRANSFER FROM SAV ...9981 REF 40]
    - [12, -7003, TRANSFER FROM 1111 TO 9981]
    - [12, -7004, TFR TO SAVINGS 20-45-77 12349981]
    - [20, -3500, TRANSFER TO SAVINGS 9981]
    - [12, -7005, TRANSFER SAVINGS 9981]
    - [12, -7006, ONLINE TRANSFER TO 9981]
  first: {L1 B1: but another account, L2 B2: but another account}
- name: transfers that name one account, or leave it unsaid
  books:
    - [12, -81, "", "", Transfer to payroll account 6620]
    - [13, -82, Transfer to reserve 6621]
    - [14, -83, Transfer to reserve]
    - [15, -84, Transfer to reserve March 2026]
    - [16, -85, Transfer to Larkspur invoice 6624]
    - [17, -86, Transfer to payroll 6625]
  bank:
    - [17, -81, ONLINE TRANSFER TO SAV 6620]
    - [17, -82, TRANSFER TO 12346621]
    - [17, -83, TRANSFER TO RESERVE 9982]
    - [17, -84, TRANSFER TO RESERVE 9982]
    - [17, -85, TRANSFER TO LARKSPUR 77001234]
    - [17, -86, ONLINE TRANSFER REF 9982]
  matches: {L1 B1: reference, L2 B2: no name at the bank, L3 B3: name, L4 B4: name, L5 B5: name,
    L6 B6: no name at the bank}
- name: money that leaves the bank and returns
  books: [[2, 100, Quince Ltd, INV-7310]]
  bank:
    - [13, -9000, WIRE OUT VANCE CONSULTING]
    - [29, 9000, WIRE IN VANCE CONSULTING]
    - [3, 60, QUINCE INV-7310]
    - [4, 40, QUINCE INV-7310]
    - [5, -500, QUINCE INV-7310]
    - [6, 500, QUINCE INV-7310 RETURNED]
  matches: {L1 B3 B4: parts of one reference}
