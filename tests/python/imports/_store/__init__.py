print("loading", __name__)
from .prices import price

NAME = "corner shop"
