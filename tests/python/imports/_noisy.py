print("loading", __name__)
value = 7
_hidden = 8
