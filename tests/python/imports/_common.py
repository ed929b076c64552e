from collections import *
from math import *
