name: flights

vars:
  # The US Department of Transportation counts a flight as late from 15 minutes.
  late_minutes: 15
  airports: [EWR, JFK, LGA]

defaults:
  models/marts:
    tags: [reporting]
    checks: [{row_count: {min: 1}}]
