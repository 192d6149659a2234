# Rows of the books that are, or only look like, entries of the journal. Invented and model-labelled.
# A row is [day of March, amount, name, reference, memo]. `journal` is what must still be proposed, for the bank account.
# `decided` are write-offs, each of a row of the books and one of the bank.
- name: the journal's own words, at the month's end
  books: [[31, -30, "", JE-77, MONTHLY SERVICE FEE Journal Entry]]
  bank: [[2, -30, MONTHLY SERVICE FEE]]
- name: a direct debit in the journal's own words
  books: [[31, -81.2, "", "", DD NORTHGATE INSURANCE 55812]]
  bank: [[4, -81.2, DD NORTHGATE INSURANCE 55812]]
- name: a line that names nobody, in its own words
  books: [[31, 64, BRANCH DEPOSIT]]
  bank: [[4, 64, BRANCH DEPOSIT]]
- name: the journal's reference alone
  books: [[31, -44, "", the journal's reference alone/B1]]
  bank: [[4, -44, KESTREL PARKING]]
- name: a bookkeeper's words for a fee
  books: [[31, -12, "", "", To record March bank charges per statement]]
  bank: [[9, -12, ACCOUNT MAINTENANCE FEE]]
- name: a fee paid to the bank by name
  books: [[31, -13, First Meridian Bank, "", Service charge]]
  bank: [[9, -13, MONTHLY FEE]]
- name: fees as one line, paid to a bank whose name does not say so
  books: [[31, -37.5, Larchmont, "", Bank charges]]
  bank: [[9, -25, WIRE FEE], [30, -12.5, MONTHLY SERVICE CHARGE]]
- name: a wrong row reversed and entered again
  books: [[2, -452, Fenwick Garage], [31, 452, Fenwick Garage, "", Wrong amount], [31, -425, Fenwick Garage]]
  bank: [[3, -425, FENWICK GARAGE]]
  decided: [[1, 1]]
- name: interest
  books: [[31, 1.07, "", JE-5, Interest income]]
  bank: [[1, 1.07, INTEREST PAID]]
- name: an unknown receipt put to suspense
  books: [[31, 250, "", JE-6, Unidentified receipt to suspense]]
  bank: [[12, 250, FPI QX TRADING]]
- name: equal fees, each posted
  books: [[31, -15, "", JE-8, Wire fee], [31, -15, "", JE-8, Wire fee]]
  bank: [[3, -15, WIRE FEE], [11, -15, WIRE FEE], [19, -15, WIRE FEE]]
  journal: [-15]
- name: fees as one line
  books: [[31, -47.5, Bank charges]]
  bank: [[3, -15, WIRE FEE], [11, -2.5, ATM FEE], [19, -30, SERVICE CHARGE], [20, -99, LARKSPUR GYM]]
  journal: [-99]
- name: some of the equal fees as one line
  books: [[31, -32, Bank charges]]
  bank: [[3, -16, WIRE FEE], [11, -16, WIRE FEE], [19, -16, WIRE FEE]]
  journal: [-16]
- name: the whole journal as one line
  books: [[31, -130.93, "", JE-9, Bank reconciliation March], [2, 910, Wren Couriers, INV-7310]]
  bank: [[3, 895, WREN COURIERS 7310], [19, -30, SERVICE CHARGE], [20, 1.07, INTEREST], [21, -87, TIDEWATER POWER]]
  decided: [[2, 1]]
- name: many fees as one line
  books: [[31, -105, Bank fees]]
  bank: [[1, -1, FEE], [2, -2, FEE], [3, -3, FEE], [4, -4, FEE], [5, -5, FEE], [6, -6, FEE], [7, -7, FEE], [8, -8, FEE],
         [9, -9, FEE], [10, -10, FEE], [11, -11, FEE], [12, -12, FEE], [13, -13, FEE], [14, -14, FEE], [15, 2, INTEREST]]
  journal: [2]
- name: a difference under the customer's name
  books: [[2, 1310, Pennant Haulage, "", INV-4102], [2, -15, Pennant Haulage, "", Wire fee]]
  bank: [[5, 1295, WIRE PENNANT HAULAGE INV4102]]
  decided: [[1, 1]]
- name: a difference in the journal's own words
  books: [[2, 720, Osprey Tiles Ltd, INV-5100, Invoice paid], [2, -18, "", INV-5100, Osprey Tiles Ltd Invoice paid]]
  bank: [[5, 702, OSPREY TILES 5100]]
  decided: [[1, 1]]
- name: equal differences go to their own customers
  books: [[2, 500, Alder Print, INV-6001], [3, 600, Birch Signs, INV-6002], [31, -17, Birch Signs, "", Short paid]]
  bank: [[5, 483, ALDER PRINT 6001], [6, 583, BIRCH SIGNS 6002]]
  decided: [[1, 1], [2, 2]]
  journal: [-17]
  about: Alder Print
- name: a duplicate reversed in a bookkeeper's words
  books: [[2, -210, Cobalt Freight, BILL-8841], [2, -210, Cobalt Freight, BILL-8841], [31, 210, "", JE-3, Reverse duplicate posting]]
  bank: [[3, -210, COBALT FREIGHT 8841]]
- name: an entry that was posted twice
  books: [[31, -33, "", JE-4, SERVICE CHARGE], [31, -33, "", JE-4, SERVICE CHARGE]]
  bank: [[9, -33, SERVICE CHARGE]]
  journal: [33]

- name: another party's payment of the fee's amount
  books: [[31, -35, Hollis Florists]]
  bank: [[9, -35, MONTHLY SERVICE FEE]]
  journal: [-35]
- name: another party's fee
  books: [[31, -36, Juniper Gym, "", Monthly service fee]]
  bank: [[9, -36, MONTHLY SERVICE FEE]]
  journal: [-36]
- name: another party in the only text
  books: [[31, -37, "", "", Maple Legal fees]]
  bank: [[9, -37, SERVICE CHARGE]]
  journal: [-37]
- name: another party's journal entry
  books: [[31, -38, Nettle Cleaning, JE-12, Journal Entry]]
  bank: [[9, -38, SERVICE CHARGE]]
  journal: [-38]
- name: another party's payment of the fees' sum
  books: [[31, -41, Ivory Couriers, "", Delivery charges]]
  bank: [[9, -30, SERVICE CHARGE], [10, -11, WIRE FEE]]
  journal: [-30, -11]
- name: fees that add up in two ways
  books: [[31, -10, Bank charges]]
  bank: [[1, -1, FEE], [2, -9, FEE], [3, -4, FEE], [4, -6, FEE]]
  journal: [-1, -9, -4, -6]
- name: the customer's next invoice, of the difference's amount
  books: [[2, 400, Rowan Bakery, INV-7001], [30, 50, Rowan Bakery, INV-7002]]
  bank: [[5, 450, ROWAN BAKERY 7001]]
  decided: [[1, 1]]
  journal: [50]
- name: another party's payment of the difference's amount
  books: [[2, 830, Sorrel Dental, INV-7101], [20, -19, Teasel Taxis, "", Booking fee]]
  bank: [[5, 811, SORREL DENTAL 7101]]
  decided: [[1, 1]]
  journal: [-19]
