def miles_to_km(miles):
    return 0
