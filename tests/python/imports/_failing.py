print("starting to load")
raise ValueError("cannot load")
