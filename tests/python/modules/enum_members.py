import copy
import operator
from dataclasses import dataclass
from enum import Enum, EnumMeta, IntEnum, StrEnum, auto, unique


def attempt(action):
    try:
        print(repr(action()))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        print(type(error).__name__, error)


class Color(Enum):
    "Some colours."

    RED = 1
    GREEN = auto()
    BLUE = 10
    CYAN = auto()
    CRIMSON = 1

    def following(self):
        members = list(type(self))
        return members[(members.index(self) + 1) % len(members)]

    @property
    def short(self):
        return self.name[0]

    @classmethod
    def _missing_(cls, value):
        return cls.__members__.get(value) if isinstance(value, str) else None


class Level(IntEnum):
    LOW = 0
    HIGH = auto()


class Word(StrEnum):
    YES = auto()
    NO = "nay"


class Mixed(str, Enum):
    name = "n"
    value = "v"


class Planet(Enum):
    EARTH = (5.9e24, 6.4e6)
    MARS = (6.4e23, 3.4e6)

    def __init__(self, mass, radius):
        self.mass, self.radius = mass, radius


class Labelled(Enum):
    def __new__(cls, number, label):
        member = object.__new__(cls)
        member._value_, member.label = number, label
        return member

    def __str__(self):
        return self.label


class Coin(Labelled):
    PENNY = 1, "penny"
    DIME = 10, "dime"


class Odd(Enum):
    ITEMS = [1]
    NOTHING = None
    ADD = operator.add
    _hidden = 3


for kind in (Color, Level, Word, Mixed, Planet, Coin, Odd, Enum("Made", "A, B", start=5), IntEnum("Pairs", {"X": 3})):
    print(kind, len(kind), bool(kind), list(kind.__members__), next(reversed(kind)).name, type(kind) is EnumMeta)
    for it in kind:
        print(repr(it), it, f"{it:>12}|{it}", "%s" % (it,), it.name, repr(it.value), bool(it), it == it.value)
        assert kind(it.value) is kind[it.name] is getattr(kind, it.name) is kind(it) is copy.deepcopy(it)
        assert it in kind and isinstance(it, Enum) and {it: 1}[it] and type(it) is kind

print(Color.CRIMSON, Color("BLUE"), Color.CYAN.following(), Color.RED.short, Color.__doc__, Level.LOW in Color)
print(Level.HIGH + 1, "ab"[Level.HIGH], sorted(Level, reverse=True), f"{Level.HIGH:03d}", Word.NO.upper(), Planet.MARS.mass)
print(isinstance(Color, type), issubclass(Level, int), [*zip(Level, Word)], Color.__members__["RED"])


@dataclass
class Pixel:
    color: Color = Color.GREEN


for pixel in (Pixel(), Pixel(Color.RED)):
    match pixel.color:
        case Color.RED:
            print("red", pixel)
        case Color():
            print("other", pixel)

attempt(lambda: Color(7))
attempt(lambda: Color["PINK"])
attempt(lambda: Color.PINK)
attempt(lambda: Color.RED < Color.BLUE)
attempt(lambda: setattr(Color, "RED", 2))
attempt(lambda: delattr(Color, "RED"))
attempt(lambda: setattr(Color.RED, "value", 2))
attempt(lambda: unique(Color))
attempt(lambda: unique(Level))
attempt(lambda: Color("More", "PINK"))
attempt(lambda: StrEnum("Wrong", {"A": 1}))
attempt(lambda: Enum("Wrong", {"_a_": 1}))
