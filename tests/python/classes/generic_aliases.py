Grid = list[list[int]]
Number = int | float


class Stack(list[int]):
    pass


print(Grid, dict[str, tuple[int, ...]], Number | None, None | Grid, int | int, Grid.__args__)
print(Grid("ab"), Stack.__mro__[1], Grid == list[list[int]], Number == float | int, len({Grid, Grid}))
print([isinstance(value, Number | None) for value in (1, 1.0, None, "")])


class Text(str):
    pass


def kinds(value):
    return type(value).__name__, isinstance(value, (int, str)), isinstance(value, float), isinstance(value, list)


for value in (1, 1 << 70, True, 1.5, float("nan"), Text(), Stack(), None, int):
    print(kinds(value))
