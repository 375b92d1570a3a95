description: One row for each scheduled departure.
columns:
  flight_date:
    description: The day of the scheduled departure, in New York.
  carrier:
    description: The airline's two-letter code.
    checks:
      - relationships: {to: raw.airlines, field: carrier}
  origin:
    description: The code of the airport that it leaves from.
  destination:
    description: The code of the airport that it is bound for.
    checks:
      - relationships: {to: staging.airports, field: code}
  distance_miles:
    checks:
      - range: {min: 1, max: 5000}
  departure_delay:
    description: In minutes, and negative if it left early.
  arrival_delay:
    description: In minutes. A flight that was cancelled or diverted has none.
    checks:
      - not_null: {where: NOT cancelled, allow: 1%, name: few_are_diverted}
checks:
  - unique: [flight_date, carrier, flight_number, origin]
  - expression: {expression: arrival_delay IS NULL, where: cancelled, name: cancelled_never_arrive}
