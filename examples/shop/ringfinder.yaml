tables:
  - path: signups.csv
  - path: logins.csv
  - path: orders.csv
  - path: transfers.csv
