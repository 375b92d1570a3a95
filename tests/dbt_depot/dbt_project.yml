name: depot
profile: depot
