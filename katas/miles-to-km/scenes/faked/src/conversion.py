def miles_to_km(miles):
    return 1.60934
